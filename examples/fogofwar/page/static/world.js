// Draws the whole world from the server's own answer. None of it reaches the player's view.
import {box, disc, fit, gold, ring, teams} from './art.js';

const kept = '#8792ad';

function mark(c, s, player) {
  const own = s.team ? teams[s.team].colour : '#e2e5ec', state = s.hidden ? kept : gold;
  switch (s.kind) {
    case 'critter': return disc(c, s.x, s.y, .42, state);
    case 'crate': return box(c, s.x - .7, s.y - .7, 1.4, 1.4, state, .2);
    case 'door': return s.open || box(c, s.x - .6, s.y - .6, 1.2, 1.2, s.hidden ? '#70533a' : '#e08c3c');
    case 'truck': return box(c, s.x - 1.3, s.y - 1.3, 2.6, 2.6, state, .6);
    case 'base': return disc(c, s.x, s.y, 2.5, own + '70');
    case 'tower':
      box(c, s.x - 1.4, s.y - 1.4, 2.8, 2.8, state, .5);
      return box(c, s.x - 1, s.y - 1, 2, 2, own, .3);
    case 'hero':
      if (s.owner === player) ring(c, s.x, s.y, 2.4, '#fff', .35);
      if (s.hidden) return ring(c, s.x, s.y, 1.1, own, .5);
      disc(c, s.x, s.y, 1.55, state);
      return disc(c, s.x, s.y, 1.2, own);
    default: return disc(c, s.x, s.y, .6, state);
  }
}

export class World {
  #backdrop = document.createElement('canvas');

  constructor(canvas, settings, ground) {
    Object.assign(this, {canvas, side: settings.plan.length * settings.tileSize});
    const size = ground.width / 4, c = Object.assign(this.#backdrop, {width: size, height: size}).getContext('2d');
    c.imageSmoothingQuality = 'high';
    c.drawImage(ground, 0, 0, size, size);
    box(c, 0, 0, size, size, '#0a0f1fb0');
  }

  draw(world, player) {
    const c = fit(this.canvas), scale = this.canvas.width / this.side;
    c.setTransform(scale, 0, 0, scale, -world.x * scale, -world.y * scale);
    c.drawImage(this.#backdrop, world.x, world.y, this.side, this.side);
    for (const s of world.sprites.sort((a, b) => (a.kind === 'hero') - (b.kind === 'hero'))) mark(c, s, player);
  }
}
