// What the canvases and the panels share: colours, icons and a few shapes.

export const teams = [
  {name: 'Nobody', colour: '#b9b4a8', dark: '#6f6b63'},
  {name: 'Blue', colour: '#4da8ff', dark: '#1d5ca8'},
  {name: 'Red', colour: '#ff6455', dark: '#a82a25'},
];
export const gold = '#ffd66e';

// Each is a path in a box of 20 by 20.
const heart = 'M10 18C-5 8 5-2 10 5c5-7 15 3 0 13z';
export const icons = {
  gem: {colour: '#5ef0d0', path: 'M5 3h10l4 5-9 10L1 8z'},
  flare: {colour: '#ffb347', path: 'M10 0l2.5 7.5L20 10l-7.5 2.5L10 20l-2.5-7.5L0 10l7.5-2.5z'},
  medkit: {colour: '#8ee86f', path: 'M7 2h6v5h5v6h-5v5H7v-5H2V7h5z'},
  heart: {colour: '#ff6f8b', path: heart},
  lostHeart: {colour: '#ffffff28', path: heart},
};

export function iconElement(name) {
  const [svg, path] = ['svg', 'path'].map(tag => document.createElementNS('http://www.w3.org/2000/svg', tag));
  svg.setAttribute('viewBox', '0 0 20 20');
  path.setAttribute('d', icons[name].path);
  path.setAttribute('fill', icons[name].colour);
  svg.append(path);
  return svg;
}

export function icon(c, name, x, y, size) {
  c.save();
  c.translate(x - size / 2, y - size / 2);
  c.scale(size / 20, size / 20);
  c.fillStyle = icons[name].colour;
  c.fill(icons[name].shape ??= new Path2D(icons[name].path));
  c.restore();
}

export function disc(c, x, y, radius, colour) {
  c.beginPath();
  c.arc(x, y, radius, 0, 2 * Math.PI);
  c.fillStyle = colour;
  c.fill();
}

export function ring(c, x, y, radius, colour, width, dash = []) {
  c.beginPath();
  c.arc(x, y, radius, 0, 2 * Math.PI);
  Object.assign(c, {strokeStyle: colour, lineWidth: width});
  c.setLineDash(dash);
  c.stroke();
  c.setLineDash([]);
}

export function box(c, x, y, width, height, colour, corner = 0) {
  c.beginPath();
  c.roundRect(x, y, width, height, corner);
  c.fillStyle = colour;
  c.fill();
}

// glow fades from a colour, given as #rrggbb, to nothing.
export function glow(c, x, y, radius, colour) {
  const fade = c.createRadialGradient(x, y, 0, x, y, radius);
  fade.addColorStop(0, colour);
  fade.addColorStop(1, colour + '00');
  disc(c, x, y, radius, fade);
}

// label scales its text, because browsers will not draw a font under a pixel high.
export function label(c, text, x, y, colour, background = '#0d1422cc') {
  c.save();
  c.translate(x, y);
  c.scale(1 / 26, 1 / 26);
  Object.assign(c, {font: '600 12px system-ui, "Liberation Sans", sans-serif', textAlign: 'center', textBaseline: 'middle'});
  const width = c.measureText(text).width + 12;
  box(c, -width / 2, -10, width, 19, background, 6);
  c.fillStyle = colour;
  c.fillText(text, 0, 0);
  c.restore();
}

// fit gives a canvas as many pixels as it shows, and returns its context.
export function fit(canvas) {
  const density = Math.min(devicePixelRatio, 2);
  const width = Math.round(canvas.clientWidth * density), height = Math.round(canvas.clientHeight * density);
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, {width, height});
  return canvas.getContext('2d');
}
