// Turns keys, drags and buttons into a stick and single presses.

const directions = {
  KeyW: [0, -1], KeyA: [-1, 0], KeyS: [0, 1], KeyD: [1, 0],
  ArrowUp: [0, -1], ArrowLeft: [-1, 0], ArrowDown: [0, 1], ArrowRight: [1, 0],
};
const presses = {Space: 'bomb', KeyE: 'use', KeyF: 'flare'};
const fullTilt = 100, stickRadius = 40;

// listen calls tell with the stick whenever it moves, and with the stick and a press for each press.
export function listen(tell) {
  const held = new Set(), canvas = document.getElementById('view'), stick = document.getElementById('stick');
  let drag = null;

  function report(press) {
    const keys = [0, 1].map(axis => Math.sign([...held].reduce((sum, code) => sum + directions[code][axis], 0)));
    const [x, y] = (drag?.tilt ?? keys).map(share => Math.round(share * fullTilt));
    tell({x, y}, press);
  }

  addEventListener('keydown', event => {
    const sliding = event.target.type === 'range' && event.code.startsWith('Arrow');
    if (!directions[event.code] && !presses[event.code] || sliding || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    if (directions[event.code]) held.add(event.code);
    if (!event.repeat) report(presses[event.code]);
  });
  addEventListener('keyup', event => {
    if (presses[event.code]) event.preventDefault();
    if (held.delete(event.code)) report();
  });
  addEventListener('blur', () => {
    held.clear();
    report();
  });
  for (const press of Object.values(presses)) document.getElementById(press).addEventListener('pointerdown', () => report(press));
  for (const slider of document.querySelectorAll('input')) {
    slider.addEventListener('input', () => report());
    slider.addEventListener('pointerup', () => slider.blur()); // the arrow keys go back to the hero
  }

  canvas.addEventListener('pointerdown', event => {
    canvas.setPointerCapture(event.pointerId);
    drag = {id: event.pointerId, x: event.clientX, y: event.clientY, tilt: [0, 0]};
    Object.assign(stick.style, {left: `${event.offsetX}px`, top: `${event.offsetY}px`});
    stick.firstChild.style.translate = '';
    stick.hidden = false;
  });
  canvas.addEventListener('pointermove', event => {
    if (drag?.id !== event.pointerId) return;
    const x = event.clientX - drag.x, y = event.clientY - drag.y, length = Math.max(stickRadius, Math.hypot(x, y));
    drag.tilt = [x / length, y / length];
    stick.firstChild.style.translate = drag.tilt.map(share => `${share * stickRadius}px`).join(' ');
    report();
  });
  canvas.addEventListener('lostpointercapture', event => {
    if (drag?.id !== event.pointerId) return;
    drag = null;
    stick.hidden = true;
    report();
  });
  return report;
}
