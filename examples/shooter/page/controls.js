// Turns the keyboard, the mouse and two thumbs into the game's input.
import { element } from "./dom.js";
/** @import { Controls } from "./client/index.js" */
/** @typedef {{x: number, y: number}} Pixel */
/** @typedef {{id: number, from: Pixel, to: Pixel}} Stick */

/** How far a thumb goes for full speed, or to fire. */
export const stickRadius = 44;
/** @type {{move?: Stick, aim?: Stick}} */
export const sticks = {};

/** @type {Set<string>} */
const held = new Set();
/** When each last went down, if no tick has had it yet, so that a short click is not lost. @type {Map<string, number>} */
const pressed = new Map();
/** @type {Pixel | undefined} */
let mouse;
let aim = 0;

/** @param {string} name */
function press(name) {
  held.add(name);
  pressed.set(name, performance.now());
}

/** A click from while the player was dead is too old to count. @param {string[]} names */
const down = (...names) => names.some((name) => held.has(name) || performance.now() - (pressed.get(name) ?? -Infinity) < 300);

addEventListener("keydown", (event) => {
  if (document.body.dataset.screen !== "match") return;
  if (event.code === "Space" || event.code.startsWith("Arrow")) event.preventDefault();
  press(event.code);
});
addEventListener("keyup", (event) => held.delete(event.code));
addEventListener("blur", () => held.clear());
addEventListener("mouseup", (event) => held.delete(`Mouse${event.button}`));
addEventListener("pointermove", (event) => {
  const at = { x: event.clientX, y: event.clientY };
  mouse = event.pointerType === "mouse" ? at : undefined;
  for (const stick of [sticks.move, sticks.aim]) if (stick?.id === event.pointerId) stick.to = at;
});

const view = element("view");
view.oncontextmenu = (event) => event.preventDefault();
view.onmousedown = (event) => press(`Mouse${event.button}`);
view.onpointerdown = (event) => {
  if (event.pointerType === "mouse") return;
  event.preventDefault(); // or a tap would be a click too
  const at = { x: event.clientX, y: event.clientY };
  sticks[at.x < innerWidth / 2 ? "move" : "aim"] = { id: event.pointerId, from: at, to: at };
};
view.onpointerup = view.onpointercancel = (event) => {
  if (sticks.move?.id === event.pointerId) delete sticks.move;
  if (sticks.aim?.id === event.pointerId) delete sticks.aim;
};
element("rocket").onpointerdown = () => pressed.set("Space", performance.now());

/** @param {Pixel} from @param {Pixel} to */
const bearing = (from, to) => Math.atan2(to.y - from.y, to.x - from.x);
/** From 0 to 1. @param {Stick} [stick] */
const tilt = (stick) => (stick ? Math.min(1, Math.hypot(stick.to.x - stick.from.x, stick.to.y - stick.from.y) / stickRadius) : 0);

/**
 * @param {Pixel} soldier where the player's own is on the screen
 * @returns {Controls}
 */
export function readControls(soldier) {
  let x = Number(down("KeyD", "ArrowRight")) - Number(down("KeyA", "ArrowLeft"));
  let y = Number(down("KeyS", "ArrowDown")) - Number(down("KeyW", "ArrowUp"));
  if (sticks.move && tilt(sticks.move) > 0.2) {
    const heading = bearing(sticks.move.from, sticks.move.to);
    [x, y] = [Math.cos(heading) * tilt(sticks.move), Math.sin(heading) * tilt(sticks.move)];
    if (!sticks.aim) aim = heading;
  }
  if (sticks.aim && tilt(sticks.aim) > 0.2) aim = bearing(sticks.aim.from, sticks.aim.to);
  if (mouse) aim = bearing(soldier, mouse);
  const controls = { MoveX: x, MoveY: y, Aim: aim, Fire: down("Mouse0") || tilt(sticks.aim) === 1, Launch: down("Mouse2", "Space") };
  pressed.clear();
  return controls;
}
