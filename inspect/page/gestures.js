// listenToGestures has a pane follow the pointers. A mouse drags, and so do two fingers, which also pinch. One finger
// drags only once it has set out sideways: up and down, it scrolls the page.
function listenToGestures(pane) {
  const {canvas} = pane, pointers = new Map();
  let travelled = 0;
  const grip = () => {
    const [a, b = a] = pointers.values();
    return {x: (a.x + b.x) / 2, y: (a.y + b.y) / 2, spread: Math.hypot(a.x - b.x, a.y - b.y)};
  };
  const placeOf = event => ({x: event.offsetX, y: event.offsetY});

  canvas.onpointerdown = event => {
    travelled = pointers.size ? Infinity : 0;
    pointers.set(event.pointerId, placeOf(event));
    canvas.setPointerCapture(event.pointerId);
  };
  canvas.onpointermove = event => {
    if (!pointers.has(event.pointerId)) return;
    const before = grip();
    pointers.set(event.pointerId, placeOf(event));
    const after = grip();
    travelled += Math.hypot(after.x - before.x, after.y - before.y);
    if (travelled <= CLICK_SLACK) return;
    pane.pan(after.x - before.x, after.y - before.y);
    if (before.spread && after.spread) pane.zoom(after.spread / before.spread, after);
  };
  canvas.onpointerup = event => {
    if (pointers.delete(event.pointerId) && travelled <= CLICK_SLACK) pane.pick(placeOf(event));
  };
  canvas.onpointercancel = event => pointers.delete(event.pointerId);
  canvas.addEventListener("touchmove", event => {
    if (event.touches.length > 1 && event.cancelable) event.preventDefault(); // or the browser would scroll with them
  }, {passive: false});
  canvas.onwheel = event => {
    event.preventDefault();
    pane.zoom(Math.exp(-event.deltaY / 400), placeOf(event));
  };
}

const CLICK_SLACK = 8;
