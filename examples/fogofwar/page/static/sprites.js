// Draws each kind of entity, in metres, with the entity at the origin. Later kinds go on top.
import {box, disc, glow, gold, icon, label, ring, teams} from './art.js';

const shadow = '#10182845';

export const painters = {
  base(c, s, {settings, time}) {
    const team = teams[s.team], wave = Math.sin(time * 4) * .12;
    disc(c, 0, 0, settings.baseRadius, team.colour + '40');
    ring(c, 0, 0, settings.baseRadius, team.colour, .1, [.5, .285]);
    disc(c, 0, 0, .4, '#5a5f70');
    box(c, -.06, -2, .12, 2, '#f1ead8', .05);
    c.fillStyle = team.colour;
    c.fill(new Path2D(`M.06-2Q.7 ${-2 + wave} 1.5 ${-1.5 - wave}Q.7 ${-1.1 + wave} .06-1z`));
  },

  rubble(c, s) {
    for (let i = 0; i < 9; i++) box(c, Math.sin(i * 2.4) * .7 - .25, Math.cos(i * 3.7) * .6 - .2, .5, .4, i % 2 ? '#7a8093' : '#a9aebb', .1);
    ring(c, 0, 0, 1.2, teams[s.team].colour, .08, [.25, .25]);
  },

  // unseenDoor stands in a doorway of the map until the server has sent its door.
  unseenDoor(c) {
    box(c, -.66, -.66, 1.32, 1.32, '#39415a', .12);
  },

  door(c, s) {
    if (!s.eastWest) c.rotate(Math.PI / 2);
    const leaf = s.open ? .16 : .74;
    for (const x of [-.75, .75 - leaf]) {
      box(c, x, -.32, leaf, .64, '#54301a', .05);
      box(c, x + .04, -.25, leaf - .08, .5, '#c47a36', .04);
    }
    if (!s.open) for (const x of [-.15, .15]) disc(c, x, 0, .07, gold);
  },

  crate(c, s) {
    box(c, -.45, -.38, 1.1, 1, shadow, .12);
    box(c, -.55, -.5, 1.1, 1, '#5e3618', .1);
    box(c, -.47, -.42, .94, .84, s.open ? '#2c180b' : '#e0a03e', .06);
    box(c, -.55, s.open ? -.85 : -.07, 1.1, s.open ? .38 : .14, s.open ? '#e0a03e' : '#5e3618', .05);
    if (!s.open) box(c, -.13, -.16, .26, .32, '#fff0b8', .06);
  },

  critter(c, s) {
    disc(c, .06, .1, .3, shadow);
    c.rotate(s.heading);
    for (const [x, y] of [[-.14, -.09], [-.14, .09], [.05, -.1], [.05, .1]]) disc(c, x, y, .18, '#f6f2e7');
    disc(c, .27, 0, .13, '#463f48');
  },

  truck(c, s) {
    c.rotate(s.heading);
    box(c, -1.25, -.85, 3.2, 1.9, shadow, .3);
    for (const x of [-.95, .85]) box(c, x, -1.02, .65, 2.04, '#23262f', .15);
    box(c, -1.2, -.9, 3.05, 1.8, '#e9b13c', .28);
    box(c, -1.05, -.75, 1.9, 1.5, '#7d5f2c', .12);
    box(c, 1.3, -.68, .32, 1.36, '#bfe6f5', .12);
  },

  bomb(c, s, {settings, time}) {
    if (s.pending) {
      disc(c, 0, 0, .5, '#0d142250');
      ring(c, 0, 0, .62, '#fff', .09, [.2, .125]);
      ring(c, 0, 0, settings.blastRadius, '#ffffff70', .06, [.3, .3]);
      label(c, 'pending', 0, 1.2, '#fff');
    } else if (s.count > 0) {
      const burnt = Math.max(0, 1 - s.count / settings.fuseTicks), {colour} = teams[s.team];
      disc(c, 0, 0, settings.blastRadius * burnt, colour + '30');
      ring(c, 0, 0, settings.blastRadius, colour + 'b0', .07);
      disc(c, 0, 0, .48, colour);
      disc(c, 0, 0, .4, '#1c1f2a');
      disc(c, -.13, -.13, .09, '#ffffff70');
      icon(c, 'flare', .36, -.46, .45 + Math.sin(time * 30) * .12);
    } else {
      const spent = Math.min(1, -s.count / settings.blastTicks);
      c.globalAlpha = 1 - spent * spent;
      glow(c, 0, 0, settings.blastRadius * 1.3, '#ff8a2b');
      glow(c, 0, 0, settings.blastRadius * (.7 + spent * .3), '#fff6cf');
      ring(c, 0, 0, settings.blastRadius * (.5 + spent / 2), '#fff6cf', .2);
    }
  },

  tower(c, s) {
    const team = teams[s.team];
    disc(c, .2, .25, 1, shadow);
    disc(c, 0, 0, 1, '#5a5f70');
    disc(c, 0, 0, .92, '#9ea4b3');
    ring(c, 0, 0, .8, '#e2e5ec', .26, s.count > 1 ? [.38, .248] : [.38, .876]);
    disc(c, 0, 0, .56, team.dark);
    disc(c, 0, 0, .44, team.colour);
    if (s.team) disc(c, 0, 0, .17, '#fff');
  },

  hero(c, s, {player, inBush}) {
    const team = teams[s.team], size = s.riding ? .4 : .56;
    if (inBush(s)) c.globalAlpha = .6;
    if (s.owner === player) {
      glow(c, 0, 0, 1.5, gold);
      ring(c, 0, 0, size + .2, gold, .12);
    }
    disc(c, .08, .13, size, shadow);
    disc(c, 0, 0, size + .07, s.owner === player ? '#fff' : team.dark);
    disc(c, 0, 0, size - .02, team.colour);
    for (let i = 0; i < s.count && !s.riding; i++) icon(c, 'heart', (i - (s.count - 1) / 2) * .38, -.92, .38);
    c.rotate(s.heading);
    for (const y of [-.36 * size, .36 * size]) {
      disc(c, size * .38, y, size * .3, '#fff');
      disc(c, size * .48, y, size * .16, '#16203a');
    }
  },

  flare(c, s, {settings, time}) {
    const burnt = 1 - s.count / settings.flareTicks, rise = Math.min(1, burnt * 8) * 2.5;
    c.globalAlpha = Math.max(0, Math.min(1, (1 - burnt) * 5)) * .8;
    ring(c, 0, 0, settings.flareRadius * Math.max(0, Math.min(1, burnt * 8)), '#ffb34770', .08, [.3, .5]);
    glow(c, 0, -rise, 3.5, '#ffb347');
    icon(c, 'flare', 0, -rise, 1.3 + Math.sin(time * 25) * .2);
    disc(c, 0, -rise, .22, '#fff');
  },
};

function markAsOwn(c) {
  c.fillStyle = gold;
  c.fill(new Path2D('M-.28-1.55h.56L0-1.2z'));
  label(c, document.body.classList.contains('replay') ? 'WATCHING' : 'YOU', 0, -1.9, '#16203a', gold);
}

// annotate says what is special about a sprite, above all the others.
export function annotate(c, s, {player, usable, isLit, inBush}) {
  if (s.kind === 'unseenDoor') return label(c, '?', 0, 0, '#97a3b8');
  if (s.kind === 'hero' && s.owner === player) markAsOwn(c);
  if (s.id === usable && !s.lootShown) ring(c, 0, 0, s.kind === 'truck' ? 2.1 : 1.1, gold, .08, [.3, .19]);
  if (s.lootShown) {
    const items = s.items ?? [], width = items.length * .8 + .3;
    if (!items.length) return label(c, 'empty', 0, -1.45, '#97a3b8');
    box(c, -width / 2, -2.05, width, 1, '#0d1422e6', .3);
    items.forEach((item, i) => icon(c, item, (i - (items.length - 1) / 2) * .8, -1.55, .68));
  } else if (s.kind === 'tower' && s.stale) {
    label(c, 'remembered', 0, 1.6, '#97a3b8');
  } else if (s.cover === 'exposed') {
    ring(c, 0, 0, 1.3, '#ffb347', .1, [.4, .28]);
    label(c, 'shown by a flare', 0, 1.8, '#ffb347');
  } else if (s.cover === 'hidden' && inBush(s)) {
    label(c, 'hidden', 0, 1.3, '#8ee86f');
  } else if (isLit(s)) {
    ring(c, 0, 0, 1.3, '#ffb347', .1, [.4, .28]);
  }
}
