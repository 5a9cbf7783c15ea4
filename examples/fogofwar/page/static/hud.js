// Keeps the panels up to date with the player's view.
import {iconElement, teams} from './art.js';

export const element = id => document.getElementById(id);

export function setText(id, text) {
  if (element(id).textContent !== String(text)) element(id).textContent = text;
}

let toastTimer;

// toast shows a line for some seconds, or with none for good.
export function toast(text, seconds) {
  clearTimeout(toastTimer);
  Object.assign(element('toast'), {textContent: text, hidden: false});
  if (seconds) toastTimer = setTimeout(() => element('toast').hidden = true, seconds * 1000);
}

function setIcons(id, names) {
  if (element(id).dataset.icons === String(names)) return;
  element(id).dataset.icons = names;
  element(id).replaceChildren(...names.map(name => {
    const slot = document.createElement('span');
    if (name) slot.append(iconElement(name));
    return slot;
  }));
}

function verb(hero, target) {
  if (hero.riding) return 'Get off';
  return {door: target?.open ? 'Shut' : 'Open', crate: target?.lootShown ? 'Take' : 'Open', truck: 'Board'}[target?.kind];
}

let meter = {at: 0, bytes: 0};

export function showHud(view, settings) {
  const find = id => view.sprites.find(s => s.id === id), hero = find(view.hero), items = hero.items ?? [];
  setText('name', `${teams[hero.team].name} player ${view.player}`);
  element('name').className = `team${hero.team}`;
  setIcons('hearts', [1, 2, 3].map(n => n <= hero.count ? 'heart' : 'lostHeart'));
  setIcons('pockets', Array.from({length: settings.pockets}, (_, i) => items[i]));
  setIcons('gem', ['gem']);
  for (const team of [1, 2]) {
    setText(`score${team}`, view.sprites.reduce((sum, s) => sum + (s.kind === 'base' && s.team === team ? s.count : 0), 0));
  }

  const action = verb(hero, find(view.usable));
  element('use').firstChild.textContent = action ?? 'Use';
  for (const [id, ready] of [['use', action], ['flare', items.includes('flare')], ['bomb', !view.reloading && !hero.riding]]) {
    element(id).classList.toggle('idle', !ready);
  }

  const {Confirmed, Dropped, Rollbacks, BytesReceived} = view.stats, now = performance.now();
  const counts = {pending: view.sprites.filter(s => s.pending).length, confirmed: Confirmed, dropped: Dropped, rollbacks: Rollbacks};
  for (const [id, count] of Object.entries(counts)) setText(id, count);
  if (now - meter.at >= 1000) {
    setText('rate', ((BytesReceived - meter.bytes) / (now - meter.at)).toFixed(1));
    meter = {at: now, bytes: BytesReceived};
  }
}
