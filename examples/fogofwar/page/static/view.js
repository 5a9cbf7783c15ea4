// Draws the player's view, from nothing but what the tab's client sends.
import {fit, label, ring} from './art.js';
import {annotate, painters} from './sprites.js';

const layers = Object.keys(painters);
const metresAcross = 38; // of a square with the canvas's area, on a laptop
const fogPixelsPerMetre = 3.5; // few, so that stretching them softens the edges

export class View {
  #shown = new Map(); // by id: where each sprite was last drawn
  #booms = [];
  #fog = document.createElement('canvas');
  #time = 0;

  constructor(canvas, settings, ground) {
    Object.assign(this, {canvas, settings, ground});
  }

  hearBoom({X: x, Y: y}) {
    this.#booms = [...this.#booms.slice(-8), {x, y, at: this.#time}];
  }

  draw(view, time) {
    const c = fit(this.canvas), {width, height, clientWidth, clientHeight} = this.canvas;
    const sprites = this.#glide(view.sprites, time), hero = this.#shown.get(view.hero);
    const scale = Math.max(20, Math.sqrt(clientWidth * clientHeight) / metresAcross) * width / clientWidth;
    const side = this.settings.plan.length * this.settings.tileSize, town = side * view.districts;
    const follow = (at, span) => Math.max(-3, Math.min(at - span / 2, town + 3 - span));
    const area = {width: width / scale, height: height / scale};
    Object.assign(area, {x: follow(hero.x, area.width), y: follow(hero.y, area.height)});

    c.resetTransform();
    c.clearRect(0, 0, width, height);
    c.setTransform(scale, 0, 0, scale, -area.x * scale, -area.y * scale);
    for (let y = Math.max(0, Math.floor(area.y / side)) * side; y < Math.min(town, area.y + area.height); y += side) {
      for (let x = Math.max(0, Math.floor(area.x / side)) * side; x < Math.min(town, area.x + area.width); x += side) {
        c.drawImage(this.ground, x, y, side, side);
      }
    }
    this.#drawFog(c, view.lights, area);

    const near = s => Math.abs(s.x - area.x - area.width / 2) < area.width / 2 + 5 && Math.abs(s.y - area.y - area.height / 2) < area.height / 2 + 5;
    const layer = s => s === hero ? layers.length : layers.indexOf(s.kind);
    const onScreen = [...sprites, ...this.#unseenDoors(sprites, area, town)]
      .filter(s => s.kind === 'flare' || near(s)).sort((a, b) => layer(a) - layer(b));
    const scene = this.#scene(view, hero, time);
    for (const annotating of [false, true]) {
      for (const s of onScreen) {
        c.save();
        c.translate(s.x, s.y);
        c.globalAlpha = annotating ? 1 : s.stale ? .38 : Math.min(1, .3 + (time - s.since) * 6);
        (annotating ? annotate : painters[s.kind])(c, s, scene);
        c.restore();
      }
    }
    this.#drawBooms(c, time);
    this.#pointHome(c, sprites, hero, area);
  }

  // unseenDoors returns a sprite for each doorway on the screen whose door the player has never been sent.
  #unseenDoors(sprites, area, town) {
    const {plan, tileSize} = this.settings, tile = metres => Math.floor(Math.max(0, Math.min(metres, town - 1)) / tileSize);
    const known = new Set(sprites.filter(s => s.kind === 'door').map(s => `${tile(s.x)} ${tile(s.y)}`)), unseen = [];
    for (let row = tile(area.y); row <= tile(area.y + area.height); row++) {
      for (let column = tile(area.x); column <= tile(area.x + area.width); column++) {
        if (plan[row % plan.length][column % plan.length] !== '+' || known.has(`${column} ${row}`)) continue;
        unseen.push({kind: 'unseenDoor', x: (column + .5) * tileSize, y: (row + .5) * tileSize, since: -Infinity});
      }
    }
    return unseen;
  }

  #scene(view, hero, time) {
    const {settings} = this, {plan, tileSize} = settings, flares = view.sprites.filter(s => s.kind === 'flare');
    const tile = metres => Math.floor(metres / tileSize) % plan.length;
    return {
      settings, time, player: view.player, usable: !view.buttons.use.obstacle && view.choice.target,
      inBush: s => plan[tile(s.y)]?.[tile(s.x)] === '*',
      isLit: s => (s.kind === 'hero' || s.kind === 'tower') && s.team !== hero.team &&
        flares.some(flare => Math.hypot(flare.x - s.x, flare.y - s.y) <= settings.flareRadius),
    };
  }

  // glide smooths the ticks over the display's frames, and turns sprites the way they move.
  #glide(sprites, time) {
    const share = 1 - Math.exp((this.#time - time) * this.settings.tickRate), before = this.#shown;
    this.#time = time;
    this.#shown = new Map(sprites.map(s => {
      const was = before.get(s.id) ?? {...s, heading: Math.PI / 2, since: time};
      const dx = s.x - was.x, dy = s.y - was.y, distance = Math.hypot(dx, dy), step = distance > 4 ? 1 : share;
      const turn = distance > .02 ? Math.atan2(dy, dx) - was.heading : 0;
      const heading = was.heading + Math.atan2(Math.sin(turn), Math.cos(turn)) * share;
      return [s.id, {...s, team: s.team ?? 0, x: was.x + dx * step, y: was.y + dy * step, heading, since: was.since}];
    }));
    return [...this.#shown.values()];
  }

  // drawFog cuts each light's outline out of a dark sheet. The stroke lets the light fall on the walls that stop it.
  #drawFog(c, lights, area) {
    const fog = this.#fog, perMetre = fogPixelsPerMetre;
    const left = Math.floor(area.x * perMetre) - 2, top = Math.floor(area.y * perMetre) - 2; // whole pixels, or it would shimmer
    Object.assign(fog, {width: Math.ceil(area.width * perMetre) + 5, height: Math.ceil(area.height * perMetre) + 5});
    const f = fog.getContext('2d');
    f.fillStyle = '#0a0f1fc7';
    f.fillRect(0, 0, fog.width, fog.height);
    f.setTransform(perMetre, 0, 0, perMetre, -left, -top);
    Object.assign(f, {globalCompositeOperation: 'destination-out', lineJoin: 'round'});
    for (const {x, y, radius, outline} of lights) {
      const fade = f.createRadialGradient(x, y, 0, x, y, radius + .8);
      for (const [at, colour] of [[.55, '#000'], [.85, '#0008'], [1, '#0000']]) fade.addColorStop(at, colour);
      f.beginPath();
      for (let i = 0; i < outline.length; i += 2) f.lineTo(outline[i], outline[i + 1]);
      f.closePath();
      Object.assign(f, {fillStyle: fade, strokeStyle: fade, globalAlpha: 1});
      f.fill();
      for (const lineWidth of [.5, 1.1, 1.8]) {
        Object.assign(f, {lineWidth, globalAlpha: .25});
        f.stroke();
      }
    }
    c.drawImage(fog, left / perMetre, top / perMetre, fog.width / perMetre, fog.height / perMetre);
  }

  // drawBooms shows the bombs that were heard but not seen.
  #drawBooms(c, time) {
    for (const {x, y, at} of this.#booms.filter(boom => time - boom.at < 1)) {
      c.globalAlpha = 1 - (time - at);
      for (const speed of [2, 3.5]) ring(c, x, y, .4 + (time - at) * speed, '#ffd9a0', .08);
      label(c, 'boom', x, y, '#ffd9a0');
    }
    c.globalAlpha = 1;
  }

  // pointHome shows a hero with gems the way to a flag that is off the screen.
  #pointHome(c, sprites, hero, area) {
    const away = s => Math.hypot(s.x - hero.x, s.y - hero.y);
    const [base] = sprites.filter(s => s.kind === 'base' && s.team === hero.team).sort((a, b) => away(a) - away(b));
    if (!base || !hero.items?.includes('gem') || away(base) < Math.min(area.width, area.height) / 2) return;
    c.translate(hero.x, hero.y);
    c.rotate(Math.atan2(base.y - hero.y, base.x - hero.x));
    c.fillStyle = '#5ef0d0';
    c.fill(new Path2D('M2.3 0 1.7.35 1.85 0 1.7-.35z'));
  }
}
