const POLL_MS = 66;
const RETRY_MS = 1000;
const ROOMS_MS = 2000;
const HOLD_MS = 20000; // how often a frozen page has its moments kept

// choice is what the user asked for. A player or a layer is null until the first is chosen for them, and is never replaced.
const choice = {room: null, player: null, layer: null, entity: "", component: "", moment: 0, frozen: 0, replay: null};
const state = {frame: null, marks: null, scene: null, run: 0, walls: [], wallsVersion: "", rooms: null, trouble: "", news: "", names: new Map()};
const panes = [0, RECEIVED].map(needed => new Pane(byId(needed ? "view" : "world"), needed, at => choose(at < 0 ? "" : state.marks.nameAt(at)), draw));
const charts = {time: new Chart(byId("time"), asTime), bytes: new Chart(byId("bytes"), asBytes)};
const legend = new Legend();
let wake = () => {};

function change(changes) {
  Object.assign(choice, changes);
  state.news = "";
  render();
  wake();
}

function choose(entity) {
  byId("find").value = entity && state.marks.idOf(entity);
  change({entity});
}

// bringIntoView also undoes what would keep the entity off the map.
function bringIntoView(at) {
  const {words, floats} = state.marks;
  if (at < 0) return;
  if (!state.scene.listed[words[at + KIND]]) {
    legend.hidden.delete(state.scene.labelAt(at));
    choice.component = "";
  }
  if (words[at + FLAGS] & PLACED) {
    choice.layer = words[at + LAYER];
    for (const pane of panes) pane.reveal(floats[at + X], floats[at + Y]);
  }
  change({entity: state.marks.nameAt(at)});
}

// startOver is for another world, whose ids mean other things.
function startOver(changes) {
  Object.assign(state, {run: 0, wallsVersion: "", names: new Map()});
  byId("find").value = "";
  for (const chart of Object.values(charts)) chart.clear();
  for (const pane of panes) pane.following = true;
  change({player: null, layer: null, entity: "", moment: 0, frozen: 0, replay: null, ...changes});
}

function currentQuery() {
  const {room, player, layer, entity, moment, frozen, replay} = choice;
  return {
    room: room ?? "", run: replay?.Run ?? state.run, player: player ?? 0, layer: layer ?? 0, entity: entity || 0, moment, frozen,
    ...replay && {replay: 1}, ...byId("blocks").checked && {blocks: 1},
  };
}

const isCurrent = query => JSON.stringify(query) === JSON.stringify(currentQuery());

async function ask(address, options) {
  const response = await fetch(address, options);
  if (!response.ok) throw new Error((await response.text()).trim());
  return response;
}

async function fetchFrame(query) {
  const body = await (await ask(`?frame&${new URLSearchParams({...query, walls: state.wallsVersion})}`)).arrayBuffer();
  const marksAt = 4 + new DataView(body).getUint32(0, true), frame = JSON.parse(new TextDecoder().decode(body.slice(4, marksAt)));
  for (const list of ["Steps", "Regions", "Players", "Kinds", "Layers", "Eyes", "Blocks"]) frame[list] ??= [];
  return [{...frame, query}, new Marks(body.slice(marksAt), frame.Clustered)];
}

function accept(frame, marks) {
  if (state.run && frame.Run !== state.run) {
    startOver();
    state.news = "The server has been restarted, or the room opened again, so the chosen player and entity were cleared.";
    return;
  }
  Object.assign(state, {frame, marks, run: frame.Run, walls: frame.Walls ?? state.walls, wallsVersion: frame.WallsVersion, trouble: ""});
  choice.player ??= frame.Players[0]?.ID ?? null;
  choice.layer ??= frame.Layers[0] ?? null;
  const viewer = frame.Players.find(player => player.ID === choice.player);
  if (viewer) state.names.set(viewer.ID, labelOfPlayer(viewer));
  render();
  if (!frame.query.moment) chart(frame);
}

function chart(frame) {
  const {marks, scene} = state, time = frame.Tick / frame.TickRate;
  const timed = frame.Nodes.find(node => node.Name === byId("timed").value);
  if (timed) charts.time.add(time, timed.Ticks, timed.Phases);
  const labelOf = name => `${scene.labelAt(marks.find(name)) ?? "entity"} ${marks.idOf(name)}`;
  charts.bytes.add(time, ...bytesBy(byId("split").value, frame, labelOf));
}

function render() {
  showNotices();
  showSteps();
  const {frame, marks} = state;
  if (!frame) return;
  const answered = frame.query.entity === choice.entity && frame.query.player === (choice.player ?? 0);
  state.scene = {
    frame, marks, words: marks.words, floats: marks.floats, chosen: marks.find(choice.entity), reason: answered && frame.Entity?.Reason,
    layer: frame.query.layer, layers: frame.Layers, sources: frame.Eyes, blocks: frame.Blocks, regions: frame.Regions, nodes: frame.Nodes,
    walls: state.walls, ...legend.apply(frame, marks, byId("colour").value, choice.component),
  };
  showChoices(frame);
  summarize(frame, marks);
  showEntity(answered);
  showPlayers(frame, choice.player);
  showNodes(frame);
  draw();
}

function draw() { if (state.scene) for (const pane of panes) pane.draw(state.scene); }

const isAbsent = () => choice.player && state.frame && !state.frame.Players.some(player => player.ID === choice.player);

function showNotices() {
  const {frame, trouble, news} = state, stalled = frame?.Stalled && !choice.frozen;
  const notices = [
    trouble && `No new picture: ${trouble}.`,
    stalled && `The server is not ticking. This picture is ${Math.round(frame.Stalled)} s old.`,
    ...(frame?.Nodes ?? []).map(({Name, Failure}) => Failure && `The picture lacks the part of ${Name}: ${Failure}.`),
    frame?.Regions.some(region => region.Node < 0) && "Some regions have no worker, so their entities are missing.",
    isAbsent() && `Player ${choice.player} is not in the game at this tick. Choose another.`,
    news,
  ];
  show(byId("notices"), ...notices.filter(Boolean).map(notice => element("p", "", notice)));
  document.body.classList.toggle("stale", Boolean(trouble || stalled));
}

function showSteps() {
  const {replay, moment, frozen} = choice, steps = state.frame?.Steps ?? [];
  byId("steps").hidden = !moment;
  byId("pause").checked = moment > 0;
  if (replay) Object.assign(byId("step"), {min: replay.First, max: replay.Last, value: moment});
  else if (frozen) Object.assign(byId("step"), {min: 0, max: steps.length - 1, value: steps.findIndex(step => step.Moment === moment)});
}

function stepTo(place) {
  const {replay} = choice;
  change({moment: replay ? Math.min(Math.max(place, replay.First), replay.Last) : state.frame.Steps[place]?.Moment ?? choice.moment});
}

function showChoices(frame) {
  const players = frame.Players.map(player => [player.ID, labelOfPlayer(player)]);
  if (isAbsent()) players.unshift([choice.player, `${state.names.get(choice.player) ?? choice.player} (absent)`]);
  fill(byId("player"), players, choice.player);
  const layers = [...new Set([...frame.Layers, choice.layer ?? 0])].sort((a, b) => a - b);
  fill(byId("layer"), layers.map(layer => [layer, layer]), choice.layer ?? 0);
  byId("layers").hidden = layers.length < 2;
  const components = [...new Set([choice.component, "", ...frame.Kinds.flatMap(kind => kind.Components ?? [])])].sort();
  fill(byId("filter"), components.map(name => [name, name || "any component"]), choice.component);
  const nodes = frame.Nodes.map(node => node.Name), timed = nodes.includes(byId("timed").value) ? byId("timed").value : nodes[0];
  if (timed !== byId("timed").value) charts.time.clear();
  fill(byId("timed"), nodes.map(name => [name, name]), timed);
  byId("timed").hidden = !frame.Clustered;
}

function summarize(frame, marks) {
  const {words} = marks, {listed} = state.scene, viewer = frame.Players.find(player => player.ID === frame.query.player);
  let received = 0, shown = 0;
  marks.each(at => {
    if (words[at + FLAGS] & RECEIVED) received++;
    if (listed[words[at + KIND]]) shown++;
  });
  const total = words.length / MARK, tick = `tick ${count(frame.Tick)}`;
  const when = frame.query.replay ? `Replay at ${tick}` : frame.query.moment ? `Frozen at ${tick}` : frame.Stalled ? `Stopped at ${tick}` : `Live at ${tick}`;
  const pairs = frame.query.replay ? "" : ` · ${count(sum(frame.Players.map(player => player.Entities)))} visible pairs`;
  show(byId("status"), state.trouble ? `Last seen at ${tick}` : `${when} · ${count(frame.Players.length)} players${pairs}`);
  show(document.querySelector("#world small"), `${shown < total ? `${count(shown)} of ` : ""}${count(total)} entities`);
  show(document.querySelector("#view small"), ...viewer ? [text(labelOfPlayer(viewer)), ` · ${count(received)} entities`] : ["no player"]);
}

// showEntity describes nothing until the answer is about the entity and the player that are chosen.
function showEntity(answered) {
  const {frame, scene} = state, typed = byId("find").value.trim(), searching = typed && !/^\d+$/.test(typed);
  const names = new Map(frame.Players.map(({ID, Name}) => [ID, Name])), nameOf = id => text(names.get(id) || `Player ${id}`);
  const hint = choice.entity ? "Asking…" : typed && !searching ? `There is no entity ${typed} at this tick.` :
    "Click an entity to see why the player does or does not receive it. The faint ones are withheld.";
  show(byId("found"), ...searching ? search(scene, typed) : []);
  show(byId("details"), ...!answered ? [element("p", "quiet", hint)] : frame.Entity ? describe(scene, nameOf) : describeAbsence(scene));
}

function freeze(frozen) {
  if (choice.replay) startOver();
  else change(frozen && state.frame ? {moment: state.frame.Moment, frozen: state.frame.Moment} : {moment: 0, frozen: 0});
}

async function openReplay(file) {
  try {
    const replay = await (await ask(`?open&${new URLSearchParams({room: choice.room ?? ""})}`, {method: "POST", body: file})).json();
    startOver({replay, moment: replay.First});
  } catch (error) {
    state.news = `No replay: ${error.message}.`;
    showNotices();
  }
}

const actions = {
  entity: name => {
    choose(name);
    bringIntoView(state.marks.find(name));
  },
  player: id => change({player: Number(id)}),
  room: room => {
    startOver({room});
    listRooms();
  },
  kind: label => {
    if (!legend.hidden.delete(label)) legend.hidden.add(label);
    render();
  },
};
document.onclick = ({target}) => {
  const button = target.closest("[data-kind]");
  if (button) actions[button.dataset.kind](button.dataset.value);
};
byId("room").onchange = ({target}) => actions.room(target.value);
byId("player").onchange = ({target}) => actions.player(target.value);
byId("layer").onchange = ({target}) => change({layer: Number(target.value)});
byId("filter").onchange = ({target}) => change({component: target.value});
byId("blocks").onchange = byId("colour").onchange = () => change();
byId("timed").onchange = () => charts.time.clear();
byId("split").onchange = () => charts.bytes.clear();
byId("pause").onchange = ({target}) => freeze(target.checked);
byId("live").onclick = () => freeze(false);
byId("step").oninput = ({target}) => stepTo(target.valueAsNumber);
byId("back").onclick = () => stepTo(byId("step").valueAsNumber - 1);
byId("forward").onclick = () => stepTo(byId("step").valueAsNumber + 1);
byId("file").onchange = async ({target}) => {
  if (target.files[0]) await openReplay(target.files[0]);
  target.value = "";
};
let lookedUp = "";
byId("find").oninput = byId("find").onchange = ({target, type}) => {
  if (type === "change" && target.value === lookedUp) return; // leaving the box must not choose an id's next entity
  lookedUp = type === "input" ? target.value : "";
  change({entity: ""});
  if (state.marks) bringIntoView(state.marks.findId(target.value.trim()));
};
onresize = () => [draw(), charts.time.draw(), charts.bytes.draw()];
document.onvisibilitychange = () => wake();

function listRooms() {
  const names = [...new Set([choice.room, ...state.rooms.map(room => room.Name)])].filter(name => name !== null).sort();
  fill(byId("room"), names.map(name => [name, name]), choice.room);
  byId("rooms").hidden = false;
  showRooms(state.rooms, choice.room);
}

// followRooms ends if the inspector has no hub.
async function followRooms() {
  try {
    if (!document.hidden) {
      state.rooms = await (await ask("?rooms")).json();
      if (!state.rooms) return;
      choice.room ??= state.rooms[0]?.Name ?? null;
      listRooms();
    }
  } catch {} // the frames tell of it
  setTimeout(followRooms, ROOMS_MS);
}

// poll drops an answer to a question that the user has since changed, and returns how long to wait.
async function poll() {
  const query = currentQuery();
  try {
    const answer = await fetchFrame(query);
    if (!isCurrent(query)) return 0;
    accept(...answer);
    return query.moment && isCurrent(query) ? HOLD_MS : POLL_MS;
  } catch (error) {
    if (!isCurrent(query)) return 0;
    Object.assign(state, {trouble: error.message, wallsVersion: ""}); // it may be another server that comes back
    render();
    return RETRY_MS;
  }
}

// keepFilming has the server keep the last seconds, also while the tab is hidden, when timers would be held back.
async function keepFilming() {
  for (;;) {
    const asked = choice.moment ? null : await ask(`?film&${new URLSearchParams({room: choice.room ?? ""})}`).catch(() => null);
    if (!asked) await new Promise(resolve => setTimeout(resolve, choice.moment ? POLL_MS : RETRY_MS));
  }
}

await followRooms();
keepFilming();
for (;;) {
  const pause = document.hidden && !choice.moment ? RETRY_MS : await poll();
  await new Promise(resolve => {
    wake = resolve;
    setTimeout(resolve, pause);
  });
}
