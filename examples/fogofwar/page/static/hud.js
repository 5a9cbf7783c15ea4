// Keeps the panels up to date with the player's view.
import {iconElement, teams} from './art.js';

export const element = id => document.getElementById(id);

export function setText(id, text) {
  if (element(id).textContent !== String(text)) element(id).textContent = text;
}

let toastTimer;

// toast shows a line for a few seconds.
export function toast(text) {
  clearTimeout(toastTimer);
  Object.assign(element('toast'), {textContent: text, hidden: false});
  toastTimer = setTimeout(() => element('toast').hidden = true, 4000);
}

// showTrouble covers the game, and puts its buttons out, until the next view.
export function showTrouble(text) {
  setText('trouble', text);
  for (const button of element('actions').children) button.classList.add('idle');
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

function showMatch(view, team) {
  const gems = of => view.sprites.reduce((sum, s) => sum + (s.kind === 'base' && s.team === of ? s.count : 0), 0);
  const blue = gems(1), red = gems(2), winner = blue > red ? 1 : red > blue ? 2 : 0, seconds = view.secondsLeft;
  setText('score1', blue);
  setText('score2', red);
  setText('clock', view.matchOver ? '0:00' : `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, '0')}`);
  element('result').hidden = !view.matchOver;
  if (!view.matchOver) return;
  element('winner').className = `team${winner}`;
  setText('winner', winner ? `${teams[winner].name} wins, ${Math.max(blue, red)} to ${Math.min(blue, red)}` : `A draw, ${blue} all`);
  setText('next', `${winner === team ? 'Well played! ' : ''}The next match starts in ${seconds} s.`);
}

function showButtons(buttons) {
  for (const shown of element('actions').children) {
    const button = buttons[shown.id];
    shown.hidden = !button;
    shown.title = button?.obstacle ?? '';
    shown.classList.toggle('idle', Boolean(button?.obstacle));
    if (button && shown.firstChild.textContent !== button.label) shown.firstChild.textContent = button.label;
  }
}

let meter = {at: 0, bytes: 0};

export function showHud(view, settings) {
  const hero = view.sprites.find(s => s.id === view.hero), items = hero.items ?? [];
  setText('trouble', '');
  setText('name', `${teams[hero.team].name} player ${view.player}`);
  element('name').className = `team${hero.team}`;
  setIcons('hearts', [1, 2, 3].map(n => n <= hero.count ? 'heart' : 'lostHeart'));
  setIcons('pockets', Array.from({length: settings.pockets}, (_, i) => items[i]));
  setIcons('gem', ['gem']);
  showMatch(view, hero.team);
  showButtons(view.buttons);

  const {Confirmed, Dropped, Rollbacks, BytesReceived} = view.stats, now = performance.now();
  const counts = {pending: view.sprites.filter(s => s.pending).length, confirmed: Confirmed, dropped: Dropped, rollbacks: Rollbacks};
  for (const [id, count] of Object.entries(counts)) setText(id, count);
  if (now - meter.at >= 1000) {
    setText('rate', (Math.max(0, BytesReceived - meter.bytes) / (now - meter.at)).toFixed(1));
    meter = {at: now, bytes: BytesReceived};
  }
}
