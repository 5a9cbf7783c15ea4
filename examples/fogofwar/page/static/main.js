// Joins the game, and wires the socket, the controls and the two canvases together.
import {paintDistrict} from './ground.js';
import {element, setText, showHud, toast} from './hud.js';
import {listen} from './input.js';
import {View} from './view.js';
import {World} from './world.js';

const settings = await (await fetch('settings')).json();
const ground = paintDistrict(settings.plan);
const screen = new View(element('view'), settings, ground);
const socket = new WebSocket(`ws://${location.host}/play`);
let view;

element('latency').value = settings.latency;
element('loss').value = settings.loss * 100;
const report = listen(controls => {
  const latency = element('latency').valueAsNumber, loss = element('loss').valueAsNumber;
  setText('latencyText', `${latency} ms`);
  setText('lossText', `${loss}%`);
  if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify({...controls, latency, loss: loss / 100}));
});

socket.onopen = () => report();
socket.onclose = ({reason}) => toast(`Disconnected: ${reason || 'the game has stopped'}. Reload to join again.`);

socket.onmessage = ({data}) => {
  const first = !view;
  view = JSON.parse(data);
  showHud(view, settings);
  for (const {boom, seen, knockedOut} of view.events ?? []) {
    if (boom && !seen) screen.hearBoom(boom);
    if (knockedOut?.Victim === view.player) toast(`Player ${knockedOut.By} knocked you out, and your gems are lost.`, 4);
    else if (knockedOut) toast(`You knocked out player ${knockedOut.Victim}.`, 4);
  }
  if (first) requestAnimationFrame(draw);
  if (first && settings.hasServer) watchWorld();
};

function draw(milliseconds) {
  screen.draw(view, milliseconds / 1000);
  if (socket.readyState === WebSocket.OPEN) requestAnimationFrame(draw);
}

async function watchWorld() {
  const map = new World(element('world'), settings, ground);
  element('whole').hidden = false;
  if (view.districts > 1) setText('extent', 'All in this district');
  while (socket.readyState === WebSocket.OPEN) {
    const wanted = element('whole').open && !document.hidden;
    const world = wanted && await fetch(`world?player=${view.player}`).then(response => response.json()).catch(() => null);
    if (world) {
      map.draw(world, view.player);
      setText('share', `you get ${view.sprites.filter(s => !s.stale && !s.pending).length} of ${world.entities} entities`);
    }
    await new Promise(done => setTimeout(done, 70));
  }
}
