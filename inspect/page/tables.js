const MAX_ROWS = 200;

const labelOfPlayer = ({ID, Name, Team}) => `${ID}${Team ? ` (team ${Team})` : ""}${Name ? ` · ${Name}` : ""}`;

// showTable takes columns as a heading and what gives a row's cell.
function showTable(id, title, rows, columns) {
  const caption = `${title}: ${count(rows.length)}${rows.length > MAX_ROWS ? `, of which the first ${MAX_ROWS} are listed` : ""}`;
  show(byId(id), element("table", "", element("caption", "", caption),
    element("tr", "", ...columns.map(([heading]) => element("th", "", heading))),
    ...rows.slice(0, MAX_ROWS).map((row, i) => element("tr", "", ...columns.map(([, cell]) => element("td", "", cell(row, i)))))));
}

const perTick = (amount, node, format) => node.Ticks ? format(amount / node.Ticks) : "";

function showPlayers(frame, chosen) {
  const columns = [["Player", p => action("player", p.ID, p.ID === chosen ? "chosen" : "", text(labelOfPlayer(p)))]];
  if (frame.Clustered) columns.push(["At", p => frame.Nodes[p.Node].Name]);
  if (!frame.query.replay) columns.push(
    ["Entities", p => count(p.Entities)],
    ["Bytes a tick", p => perTick(p.Bytes, frame.Nodes[p.Node], asBytes)],
    ["Round trip", p => p.Connected ? `${Math.round(p.RoundTrip * 1e3)} ms` : "not connected"],
    ["Loss", p => `${Math.round(100 * p.Loss)}%`]);
  showTable("player-table", "Players", frame.Players, columns);
}

function showNodes(frame) {
  if (!frame.Clustered) return show(byId("node-table"));
  showTable("node-table", "Nodes", frame.Nodes, [
    ["Node", (node, i) => element("span", "", swatch(COLOURS[i % COLOURS.length]), node.Name)],
    ["Tick", node => node.Failure ? element("span", "no", "no answer") : count(node.Tick)],
    ["Regions", (_, i) => count(frame.Regions.filter(region => region.Node === i).length)],
    ["Simulates", node => count(node.Simulated)],
    ["Players", (_, i) => count(frame.Players.filter(player => player.Node === i).length)],
    ["Time a tick", node => perTick(node.Busy, node, asTime)],
    ["Load", node => node.Ticks ? `${Math.round(100 * node.Busy / node.Seconds)}%` : ""],
    ["To nodes a tick", node => perTick(node.NodeBytes, node, asBytes)],
  ]);
}

function showRooms(rooms, chosen) {
  showTable("room-table", "Rooms", rooms, [
    ["Room", room => action("room", room.Name, room.Name === chosen ? "chosen" : "", text(room.Name))],
    ["Tick", room => room.Stalled ? element("span", "no", "not ticking") : count(room.Tick)],
    ["Players", room => count(room.Players)],
    ["Visible pairs", room => count(room.Pairs)],
    ["Last tick", room => asTime(room.Seconds)],
  ]);
}
