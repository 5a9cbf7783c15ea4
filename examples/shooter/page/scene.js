// Draws what a client holds. There is nothing to hide here: an enemy out of sight has not been sent.
import { Arena, Hurt, Landed, Name, Rifle, Rocket, Sight, Soldier, Transform } from "./client/index.js";
import { stickRadius, sticks } from "./controls.js";
import { arc, bar, canvas, disc, label, pen } from "./shapes.js";
/** @import { Client, Entity } from "./client/index.js" */

const teamColors = ["", "#ff6b5e", "#58b0ff"];
const gold = "#ffd166";
const soldierRadius = 0.45;
const blastRadius = 2.5;
/** In pixels. On a screen too small for the whole arena at this scale, the camera follows the player. */
const leastMetre = 19;

export class Scene {
  /** Where the player's soldier was last drawn. */
  pawnOnScreen = { x: 0, y: 0 };
  #client;
  #focus = { X: 0, Y: 0 };
  #hurt = { from: 0, at: -Infinity };
  #landedAt = -Infinity;

  /** @param {Client} client */
  constructor(client) {
    this.#client = client;
    client.onEvent(Hurt, ({ From }) => (this.#hurt = { from: From, at: performance.now() }));
    client.onEvent(Landed, () => (this.#landedAt = performance.now()));
  }

  draw() {
    const client = this.#client;
    const [board] = client.entities(Arena);
    const rows = board && client.get(board, Arena)?.Rows;
    if (!rows) return;
    const things = [...client.allDrawn(Transform)];
    this.#focus = things.find(([entity]) => entity === client.pawn)?.[1] ?? this.#focus;
    this.#aimCamera(rows[0].length, rows.length);
    drawArena(rows, client.entities(Sight).map((source) => client.sightOutline(source)));
    for (const [entity, at] of things) {
      pen.save();
      pen.translate(at.X, at.Y);
      const soldier = client.getDrawn(entity, Soldier);
      const rocket = client.getDrawn(entity, Rocket);
      if (soldier) this.#drawSoldier(entity, soldier, at.Facing);
      if (rocket) drawRocket(rocket, at.Facing);
      pen.restore();
    }
    drawSticks();
  }

  /** Clears the canvas, and makes its unit a metre. @param {number} width @param {number} height */
  #aimCamera(width, height) {
    const [across, down] = [Math.round(innerWidth * devicePixelRatio), Math.round(innerHeight * devicePixelRatio)];
    if (canvas.width !== across || canvas.height !== down) [canvas.width, canvas.height] = [across, down];
    const metre = Math.max(leastMetre, Math.min(innerWidth / width, innerHeight / (height + 2)));
    const left = scroll(innerWidth, width * metre, this.#focus.X * metre);
    const top = scroll(innerHeight, height * metre, this.#focus.Y * metre);
    this.pawnOnScreen = { x: left + this.#focus.X * metre, y: top + this.#focus.Y * metre };
    pen.resetTransform();
    pen.fillStyle = "#0b0f16";
    pen.fillRect(0, 0, across, down);
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.transform(metre, 0, 0, metre, left, top);
  }

  /** @param {Entity} entity @param {Soldier} soldier @param {number} facing */
  #drawSoldier(entity, soldier, facing) {
    const own = entity === this.#client.pawn;
    label(own ? "You" : (this.#client.get(entity, Name)?.Text ?? ""), own ? gold : "#c9d3e0");
    bar(-0.5, 0.5, 0.8, 0.14, "#000a");
    bar(-0.5, soldier.Health / 100 - 0.5, 0.8, 0.14, soldier.Health > 40 ? "#7ee08a" : gold);
    if (own) {
      pen.globalAlpha = fade(this.#hurt.at, 700);
      arc(1.3, this.#hurt.from - 0.5, this.#hurt.from + 0.5, 0.22, "#ff3b30");
    }
    pen.rotate(facing);
    const rifle = this.#client.getDrawn(entity, Rifle);
    if (rifle && rifle.Wait.Left > 0) {
      pen.globalAlpha = (rifle.Wait.Left / rifle.Wait.Total) ** 3;
      bar(0, rifle.Reach, 0, 0.08, "#fff3c4");
      disc(rifle.Reach, own ? 0.16 + 0.3 * fade(this.#landedAt, 300) : 0.16, "#fff3c4");
    }
    pen.globalAlpha = 1;
    if (own) bar(0, 3, 0, 0.04, "#ffffff40");
    bar(0, 0.8, 0, 0.2, "#e8edf4");
    disc(0, soldierRadius, teamColors[soldier.Team]);
    if (own) arc(soldierRadius, 0, 2 * Math.PI, 0.12, gold);
  }
}

/** Where the arena starts on one axis: centred if it fits, and else round the focus. @type {(screen: number, arena: number, focus: number) => number} */
const scroll = (screen, arena, focus) => (arena <= screen + 1 ? (screen - arena) / 2 : screen / 2 - focus);

/** Falls from 1 to 0. @param {number} since @param {number} milliseconds */
const fade = (since, milliseconds) => Math.max(0, 1 - (performance.now() - since) / milliseconds);

/** @param {string[]} rows @param {{X: number, Y: number}[][]} outlines of what the team sees */
function drawArena(rows, outlines) {
  pen.fillStyle = "#141b26";
  pen.fillRect(0, 0, rows[0].length, rows.length);
  pen.beginPath();
  for (const outline of outlines) outline.forEach(({ X, Y }, i) => (i === 0 ? pen.moveTo(X, Y) : pen.lineTo(X, Y)));
  pen.fillStyle = "#2e3b4e";
  pen.fill();
  for (const [mark, color] of [["R", `${teamColors[1]}30`], ["B", `${teamColors[2]}30`], ["#", "#66758c"]]) {
    pen.beginPath();
    rows.forEach((row, y) => [...row].forEach((tile, x) => tile === mark && pen.rect(x, y, 1, 1)));
    pen.fillStyle = color;
    pen.fill();
  }
}

/** @param {Rocket} rocket @param {number} facing */
function drawRocket({ Team, Blast }, facing) {
  if (Blast.Total > 0) {
    const left = Blast.Left / Blast.Total;
    pen.globalAlpha = left * 0.8;
    disc(0, blastRadius * (1 - 0.8 * left ** 4), "#ffa23e");
    disc(0, blastRadius * 0.5 * left, "#fff3c4");
    return;
  }
  pen.rotate(facing);
  bar(-1.1, 0, 0, 0.14, "#ffa23e90");
  bar(-0.4, 0, 0, 0.3, teamColors[Team]);
  disc(0, 0.15, "#fff");
}

function drawSticks() {
  for (const stick of Object.values(sticks)) {
    pen.resetTransform();
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.translate(stick.from.x, stick.from.y);
    arc(stickRadius, 0, 2 * Math.PI, 2, "#ffffff50");
    pen.translate(stick.to.x - stick.from.x, stick.to.y - stick.from.y);
    disc(0, 18, "#ffffff50");
  }
}
