// Tells a visitor what to try next. Each tip stays until they have done it, or skip it.
import {element, setText} from './hud.js';

const slider = id => element(id).valueAsNumber;

const tips = [
  {
    text: 'Raise the latency, and plant a bomb. It is there at once, and pending until the server agrees.',
    isDone: (view, before) => slider('latency') > 0 && view.stats.Confirmed > before.stats.Confirmed,
  },
  {
    text: 'Raise the loss to 80%, and run about planting bombs. Watch for rollbacks and dropped bombs.',
    isDone: (view, before) => view.stats.Dropped > before.stats.Dropped,
  },
  {
    text: 'Lower both sliders, and open a crate. Its loot is sent only to you, and only while you stand near.',
    isDone: view => view.sprites.some(s => s.lootShown),
  },
  {
    text: 'Stand in a bush. Enemies are not sent your hero at all, unless they fire a flare.',
    isDone: view => view.sprites.some(s => s.id === view.hero && s.cover),
  },
  {
    text: 'Board a truck on the ring road. You see from wherever it drives.',
    isDone: view => view.sprites.some(s => s.id === view.hero && s.riding),
  },
  {text: 'Carry gems to your flag. The team with more when the clock runs out wins.', isDone: () => false},
];

let current = 0;

function advance() {
  current = (current + 1) % tips.length;
}

element('skip').addEventListener('click', advance);

// showTip is given the newest view and the one before it.
export function showTip(view, before) {
  if (tips[current].isDone(view, before)) advance();
  setText('tip', tips[current].text);
}
