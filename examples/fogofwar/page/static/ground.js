// Paints one district, once. The whole town is copies of it.
import {box, disc} from './art.js';

const pixelsPerTile = 48;

function noise(x, y, salt = 0) {
  const wave = Math.sin(x * 127.1 + y * 311.7 + salt * 74.7) * 43758.5;
  return wave - Math.floor(wave);
}

function grass(c, x, y) {
  box(c, x, y, 1, 1, `hsl(${104 + noise(x, y) * 6} 36% ${46 + noise(x, y, 1) * 2}%)`);
  for (let i = 0; i < 3; i++) box(c, x + noise(x, y, i + 2) * .9, y + noise(x, y, i + 5) * .85, .04, .13, '#3f7a3c70');
  if (noise(x, y, 9) > .9) disc(c, x + .2 + noise(x, y, 10) * .6, y + .5, .05, noise(x, y, 11) > .5 ? '#fff3c4' : '#ffc7de');
}

function street(c, x, y) {
  box(c, x, y, 1, 1, '#a99c84');
  for (let i = 0; i < 4; i++) {
    box(c, x + i % 2 / 2 + .02, y + (i >> 1) / 2 + .02, .46, .46, `hsl(40 22% ${64 + noise(x, y, i) * 5}%)`, .09);
  }
}

function floor(c, x, y) {
  box(c, x, y, 1, 1, '#96693f');
  for (let i = 0; i < 3; i++) box(c, x, y + i / 3, 1, .31, `hsl(31 44% ${53 + noise(x >> 1, y, i) * 6}%)`);
}

function bush(c, x, y) {
  for (const [grow, colour] of [[.05, '#1f5533'], [0, '#2e7442']]) {
    for (let i = 0; i < 4; i++) disc(c, x + .27 + i % 2 * .46, y + .27 + (i >> 1) * .46 + grow, .3 + noise(x, y, i) * .07 + grow, colour);
  }
  for (let i = 0; i < 4; i++) disc(c, x + .15 + noise(x, y, i + 4) * .7, y + .1 + noise(x, y, i + 8) * .7, .11, '#459452');
}

function wall(c, x, y, isWall) {
  box(c, x, y, 1, 1, '#5a5f70');
  const [west, north, east, south] = [[-1, 0], [0, -1], [1, 0], [0, 1]].map(([dx, dy]) => !isWall(x + dx, y + dy));
  const left = x + west * .05, width = 1 - (west + east) * .05, top = y + north * .05;
  box(c, left, top, width, 1 - north * .05 - south * .3, '#c5c9d3');
  box(c, left + .12, top + .12 + noise(x, y) * .3, .3 + noise(x, y, 1) * .3, .14, '#b5bac6', .05);
  if (south) for (let i = 0; i < 2; i++) box(c, x + i / 2 + .03, y + .74, .44, .2, '#7a8093', .03);
}

export function paintDistrict(plan) {
  const canvas = Object.assign(document.createElement('canvas'), {width: plan.length * pixelsPerTile, height: plan.length * pixelsPerTile});
  const c = canvas.getContext('2d');
  const each = paint => plan.forEach((row, y) => [...row].forEach((letter, x) => paint(letter, x, y)));
  const near = (x, y, letter) => [[-1, 0], [1, 0], [0, -1], [0, 1]].some(([dx, dy]) => plan[y + dy]?.[x + dx] === letter);
  c.scale(pixelsPerTile, pixelsPerTile);
  each((letter, x, y) => (letter === ' ' ? street : letter === ',' || 'c+'.includes(letter) && near(x, y, ',') ? floor : grass)(c, x, y));
  each((letter, x, y) => letter === '+' && box(c, x, y, 1, 1, '#54301a50'));
  each((letter, x, y) => letter === '*' && bush(c, x, y));
  each((letter, x, y) => letter === '#' && box(c, x + .12, y + .16, 1, 1, '#10182838'));
  each((letter, x, y) => letter === '#' && wall(c, x, y, (column, row) => plan[row]?.[column] === '#'));
  return canvas;
}
