// The canvas, and the few shapes that the game is drawn with.
import { element } from "./dom.js";

export const canvas = /** @type {HTMLCanvasElement} */ (element("view"));
export const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", { alpha: false }));

/** @param {string} text @param {string} color */
export function label(text, color) {
  pen.save();
  pen.scale(1 / 24, 1 / 24); // browsers set a font of under a pixel badly
  Object.assign(pen, { font: "600 12px system-ui, sans-serif", textAlign: "center", fillStyle: color });
  pen.fillText(text, 0, -18);
  pen.restore();
}

/** @param {number} x @param {number} radius @param {string} color */
export function disc(x, radius, color) {
  pen.beginPath();
  pen.arc(x, 0, radius, 0, 2 * Math.PI);
  pen.fillStyle = color;
  pen.fill();
}

/** @type {(radius: number, from: number, to: number, width: number, color: string) => void} */
export function arc(radius, from, to, width, color) {
  pen.beginPath();
  pen.arc(0, 0, radius, from, to);
  Object.assign(pen, { lineWidth: width, strokeStyle: color });
  pen.stroke();
}

/** @type {(fromX: number, toX: number, y: number, width: number, color: string) => void} */
export function bar(fromX, toX, y, width, color) {
  pen.fillStyle = color;
  pen.fillRect(fromX, y - width / 2, toX - fromX, width);
}
