// Joins the game, and wires the connection, the controls and the two canvases together.
import {connect} from './connection.js';
import {paintDistrict} from './ground.js';
import {element, setText, showHud, showTrouble, toast} from './hud.js';
import {listen} from './input.js';
import {showTip} from './tips.js';
import {View} from './view.js';
import {World} from './world.js';

const settings = await (await fetch('settings')).json();
const ground = paintDistrict(settings.plan);
const screen = new View(element('view'), settings, ground);
let view, connected = false;

document.body.classList.toggle('replay', settings.isReplay);
element('latency').value = settings.latency;
element('loss').value = settings.loss * 100;

const report = listen((stick, press) => {
  const latency = element('latency').valueAsNumber, loss = element('loss').valueAsNumber;
  setText('latencyText', `${latency} ms`);
  setText('lossText', `${loss}%`);
  send({...stick, ...pressed(press), latency, loss: loss / 100});
});

const send = connect({
  mayBeSilent: settings.isReplay,
  onOpen: () => report(),
  onView: show,
  onTrouble(text) {
    connected = false;
    showTrouble(text);
  },
});

// pressed returns what to send for a press. A button that is not lit says why instead.
function pressed(id) {
  const button = connected && view.buttons[id];
  if (!button) return {};
  if (!button.obstacle) return {[id]: true, ...id === 'use' && {choice: view.choice}};
  toast(button.obstacle);
  return {};
}

function show(next) {
  const before = view;
  [view, connected] = [next, true];
  showHud(view, settings);
  showTip(view, before ?? view);
  for (const {boom, seen, knockedOut, notice} of view.events ?? []) {
    if (boom && !seen) screen.hearBoom(boom);
    if (notice) toast(notice);
    if (knockedOut?.Victim === view.player) toast(`Player ${knockedOut.By} knocked you out, and your gems are lost.`);
    else if (knockedOut) toast(`You knocked out player ${knockedOut.Victim}.`);
  }
  if (!before) requestAnimationFrame(draw);
  if (!before && settings.hasServer) watchWorld();
}

function draw(milliseconds) {
  if (connected) screen.draw(view, milliseconds / 1000);
  requestAnimationFrame(draw);
}

async function watchWorld() {
  const map = new World(element('world'), settings, ground);
  element('whole').hidden = false;
  if (view.districts > 1) setText('extent', 'All in this district');
  for (;;) {
    const wanted = connected && element('whole').open && !document.hidden;
    const world = wanted && await fetch(`world?player=${view.player}`).then(response => response.json()).catch(() => null);
    if (world) {
      map.draw(world, view.player);
      setText('share', `you get ${view.sprites.filter(s => !s.stale && !s.pending).length} of ${world.entities} entities`);
    }
    await new Promise(done => setTimeout(done, 70));
  }
}
