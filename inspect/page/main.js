const POLL_MS = 66;
const RETRY_MS = 1000;

const byId = id => document.getElementById(id);
const state = {frame: null, words: null, floats: null, layers: [], walls: [], wallsVersion: "", chosen: null};
const panes = [new Pane(byId("world"), 0, choose, draw), new Pane(byId("view"), RECEIVED, choose, draw)];
// The server counts the components of only some frames, so their bytes take longer to even out.
const charts = {Time: new Chart(byId("time"), asTime, 2), Bytes: new Chart(byId("bytes"), asBytes, 20)};
let asked = true; // the user changed something, so a frozen page needs one more frame

function choose(at) {
  state.chosen = at < 0 ? null : {entity: state.words[at + ID], generation: state.words[at + GENERATION]};
  byId("find").value = state.chosen?.entity ?? "";
  asked = true;
  draw();
}

// fill leaves a list alone unless it changed, so that it can stay open.
function fill(select, options) {
  const listed = JSON.stringify(options), value = select.value;
  if (listed === select.listed) return;
  select.listed = listed;
  select.replaceChildren(...options.map(([id, label]) => new Option(label, id, false, String(id) === value)));
  asked ||= select.value !== value;
}

async function fetchFrame() {
  const query = {player: Number(byId("player").value), layer: Number(byId("layer").value), ...state.chosen};
  const blocks = byId("blocks").checked ? "&blocks" : "";
  const response = await fetch(`?frame&${new URLSearchParams({...query, walls: state.wallsVersion})}${blocks}`);
  if (!response.ok) throw new Error(await response.text());
  const body = await response.arrayBuffer(), marksAt = 4 + new DataView(body).getUint32(0, true);
  return {...JSON.parse(new TextDecoder().decode(body.slice(4, marksAt))), query, marks: body.slice(marksAt)};
}

// accept keeps the picture of a frozen page, unless it is of another player or layer.
function accept(frame) {
  const old = state.frame?.query;
  state.walls = frame.Walls ?? state.walls;
  state.wallsVersion = frame.WallsVersion;
  state.blocks = frame.Blocks ?? [];
  if (!byId("pause").checked || old?.player !== frame.query.player || old?.layer !== frame.query.layer) {
    Object.assign(state, {frame, words: new Uint32Array(frame.marks), floats: new Float32Array(frame.marks)});
    for (const [name, chart] of Object.entries(charts)) chart.add(frame.Tick, frame[name] ?? []);
    summarize(frame);
  }
  showEntity(frame);
  draw();
}

function summarize(frame) {
  const {words} = state, layers = new Set(), players = frame.Players ?? [], viewer = frame.Viewer;
  let received = 0;
  for (let at = 0, last = -1; at < words.length; at += MARK) {
    if (words[at + FLAGS] & RECEIVED) received++;
    if (words[at + FLAGS] & PLACED && words[at + LAYER] !== last) layers.add(last = words[at + LAYER]);
  }
  state.layers = [...layers].sort((a, b) => a - b);
  fill(byId("layer"), state.layers.map(layer => [layer, layer]));
  byId("layers").hidden = layers.size < 2;
  fill(byId("player"), players.map(({ID, Name, Team}) => [ID, `${ID}${Team ? ` (team ${Team})` : ""}${Name ? ` · ${Name}` : ""}`]));

  showStatus(`Tick ${count(frame.Tick)} · ${count(players.length)} players · ${count(frame.Pairs)} visible pairs`, "");
  document.querySelector("#world small").textContent = `${count(words.length / MARK)} entities`;
  const link = viewer?.Connected ? `${Math.round(viewer.RoundTrip / 1e6)} ms · ${Math.round(100 * viewer.Loss)}% loss` : "not connected";
  document.querySelector("#view small").textContent = viewer ? `${count(received)} entities · ${link}` : "no player";
}

function showStatus(text, look) { Object.assign(byId("status"), {textContent: text, className: look}); }

function showEntity(frame) {
  const names = new Map(frame.Players?.map(({ID, Name}) => [ID, Name]));
  const nameOf = id => element("bdi", "", names.get(id) || `Player ${id}`);
  const hint = frame.query.entity ? "It no longer exists." : byId("find").value ? "There is no such entity." :
    "Click an entity to see why the player does or does not receive it. The faint ones are withheld.";
  const shown = element("div", "", ...frame.Entity ? describe(frame.Entity, frame.query.player, nameOf) : [element("p", "quiet", hint)]);
  if (!shown.isEqualNode(byId("details").firstChild)) byId("details").replaceChildren(shown); // so that text can be selected
}

function draw() {
  if (!state.frame) return;
  let chosen = state.chosen ? findMark(state.words, state.chosen.entity) : -1;
  if (chosen >= 0 && state.words[chosen + GENERATION] !== state.chosen.generation) chosen = -1;
  const scene = {...state, chosen, layer: state.frame.query.layer, sources: state.frame.Sources ?? []};
  for (const pane of panes) pane.draw(scene);
}

for (const id of ["player", "layer", "blocks"]) byId(id).onchange = () => asked = true;
byId("find").onchange = ({target}) => {
  const typed = target.value;
  choose(state.words ? findMark(state.words, Number(typed)) : -1);
  target.value = typed;
};
onresize = () => [draw(), charts.Time.draw(), charts.Bytes.draw()];

for (;;) {
  let pause = POLL_MS;
  if (!document.hidden && (asked || !byId("pause").checked)) {
    asked = false;
    try {
      accept(await fetchFrame());
    } catch (error) {
      showStatus(`No picture: ${error.message}`, "trouble");
      [state.wallsVersion, pause, asked] = ["", RETRY_MS, true]; // it may be another server that comes back
    }
  }
  await new Promise(resolve => setTimeout(resolve, pause));
}
