// The words of a mark and its flags, as survey.go writes them.
const X = 0, Y = 1, ID = 2, GENERATION = 3, OWNER = 4, LAYER = 5, FLAGS = 6, MARK = 7;
const PLACED = 1, RECEIVED = 2, BENEATH = 4;

const OWNER_COLOURS = ["#5ab0ff", "#ff9350", "#63d69b", "#f277c6", "#f2d45c", "#a98bff", "#4fd8dc", "#ff7070"];
const NOBODY = "#c3cedd";
const MAX_DISCS = 3000; // more than this in a pane are drawn as pixels
const MAX_CHIPS = 200;

const colourOf = owner => owner ? OWNER_COLOURS[(owner - 1) % OWNER_COLOURS.length] : NOBODY;
const count = number => number.toLocaleString("en");

// element takes its children as nodes or as text, never as markup.
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

// fresh returns a canvas's context, cleared and measured in CSS pixels.
function fresh(canvas) {
  const width = canvas.clientWidth, height = canvas.clientHeight;
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  return {pen, width, height};
}

class Bounds {
  left = Infinity; top = Infinity; right = -Infinity; bottom = -Infinity;
  get empty() { return this.left > this.right; }
  add(x, y, radius = 0) {
    if (x - radius < this.left) this.left = x - radius;
    if (x + radius > this.right) this.right = x + radius;
    if (y - radius < this.top) this.top = y - radius;
    if (y + radius > this.bottom) this.bottom = y + radius;
  }
}

// A Pane draws the marks that have the needed flags. It keeps its subject in view until the user moves it.
class Pane {
  camera = {x: 0, y: 0, scale: 1};
  following = true;

  constructor(section, needed, choose, redraw) {
    Object.assign(this, {section, needed, choose, redraw, canvas: section.querySelector("canvas")});
    const [closer, farther, fit] = section.querySelectorAll(".zoom button");
    closer.onclick = () => this.zoom(2, 0, 0);
    farther.onclick = () => this.zoom(1 / 2, 0, 0);
    fit.onclick = () => { this.following = true; redraw(); };
    this.canvas.onwheel = event => {
      event.preventDefault();
      this.zoom(Math.exp(-event.deltaY / 400), event.offsetX - this.width / 2, event.offsetY - this.height / 2);
    };
    this.canvas.onpointerdown = event => this.press(event);
  }

  zoom(factor, aboutX, aboutY) {
    const camera = this.camera, shift = (1 - 1 / factor) / camera.scale;
    this.moveTo({x: camera.x + aboutX * shift, y: camera.y + aboutY * shift, scale: camera.scale * factor});
  }

  moveTo(camera) {
    Object.assign(this, {camera, following: false});
    this.redraw();
  }

  press(down) {
    const {canvas, camera: from} = this;
    let dragged = false;
    canvas.setPointerCapture(down.pointerId);
    canvas.onpointermove = event => {
      const dx = event.clientX - down.clientX, dy = event.clientY - down.clientY;
      if (dragged ||= Math.hypot(dx, dy) > 5) this.moveTo({...from, x: from.x - dx / from.scale, y: from.y - dy / from.scale});
    };
    canvas.onlostpointercapture = () => canvas.onpointermove = null;
    canvas.onpointerup = event => dragged || this.pick(event.offsetX, event.offsetY);
  }

  screenX(x) { return (x - this.camera.x) * this.camera.scale + this.width / 2; }
  screenY(y) { return (y - this.camera.y) * this.camera.scale + this.height / 2; }

  // each visits the marks that this pane has on its map.
  each(visit) {
    const {words, floats, layer} = this.scene, needed = this.needed | PLACED;
    for (let at = 0; at < words.length; at += MARK) {
      if ((words[at + FLAGS] & needed) === needed && words[at + LAYER] === layer) visit(at, floats[at + X], floats[at + Y]);
    }
  }

  // pick goes on to the next of the entities that share a place when that place is clicked again.
  pick(x, y) {
    if (!this.scene) return;
    let nearest = [], best = 18;
    this.each((at, worldX, worldY) => {
      const distance = Math.hypot(this.screenX(worldX) - x, this.screenY(worldY) - y);
      if (distance < best) [nearest, best] = [[], distance];
      if (distance === best) nearest.push(at);
    });
    this.choose(nearest[(nearest.indexOf(this.scene.chosen) + 1) % nearest.length] ?? -1);
  }

  follow() {
    const bounds = new Bounds(), {sources, walls} = this.scene;
    if (this.needed) for (const source of sources) bounds.add(source.X, source.Y, source.Radius);
    if (bounds.empty) {
      this.each((_, x, y) => bounds.add(x, y));
      for (const [x1, y1, x2, y2] of walls) { bounds.add(x1, y1); bounds.add(x2, y2); }
    }
    if (bounds.empty) return;
    const span = Math.max((bounds.right - bounds.left) / this.width, (bounds.bottom - bounds.top) / this.height) || 0.05;
    this.camera = {x: (bounds.left + bounds.right) / 2, y: (bounds.top + bounds.bottom) / 2, scale: 0.9 / span};
  }

  draw(scene) {
    this.scene = scene;
    this.listUnplaced();
    this.section.querySelector(".map").hidden = !scene.layers.length && !scene.walls.length;
    Object.assign(this, fresh(this.canvas));
    if (!this.width || !this.height) return;
    if (this.following) this.follow();
    if (!this.needed) this.drawBlocks();
    this.drawSources();
    this.drawWalls();
    this.drawMarks();
    this.drawChosen();
  }

  drawBlocks() {
    const {pen} = this, near = (value, size) => Math.min(Math.max(value, -2), size + 2);
    pen.strokeStyle = this.scene.blocks.length > MAX_DISCS / 4 ? "#a98bff30" : "#a98bff66";
    for (const [x1, y1, x2, y2, items] of this.scene.blocks) {
      const left = near(this.screenX(x1), this.width), top = near(this.screenY(y1), this.height);
      const width = near(this.screenX(x2), this.width) - left, height = near(this.screenY(y2), this.height) - top;
      if (!width || !height) continue;
      pen.strokeRect(left, top, width, height);
      pen.fillStyle = "#a98bff";
      if (width > 36 && height > 24) pen.fillText(items, left + 6, top + 14);
    }
  }

  drawSources() {
    const {pen} = this;
    pen.beginPath();
    for (const {X: worldX, Y: worldY, Radius, Facing, Angle} of this.scene.sources) {
      const x = this.screenX(worldX), y = this.screenY(worldY), radius = Radius * this.camera.scale;
      const cone = Angle > 0 && Angle < 2 * Math.PI;
      pen.moveTo(cone ? x : x + radius, y);
      pen.arc(x, y, radius, cone ? Facing - Angle / 2 : 0, cone ? Facing + Angle / 2 : 2 * Math.PI);
      pen.closePath();
    }
    pen.fillStyle = "#5ab0ff1c";
    pen.strokeStyle = "#5ab0ff70";
    pen.fill();
    pen.stroke();
  }

  drawWalls() {
    const {pen} = this;
    pen.beginPath();
    for (const [x1, y1, x2, y2] of this.scene.walls) {
      pen.moveTo(this.screenX(x1), this.screenY(y1));
      pen.lineTo(this.screenX(x2), this.screenY(y2));
    }
    pen.strokeStyle = "#b09a74";
    pen.lineWidth = this.scene.walls.length > MAX_DISCS ? 1 : 1.5;
    pen.stroke();
  }

  drawMarks() {
    const {pen} = this, {words} = this.scene, withheld = [], received = [];
    this.each((at, worldX, worldY) => {
      const x = this.screenX(worldX), y = this.screenY(worldY);
      if (x >= 0 && y >= 0 && x < this.width && y < this.height) (words[at + FLAGS] & RECEIVED ? received : withheld).push(at);
    });
    const radius = withheld.length + received.length > MAX_DISCS / 4 ? 1.6 : 3.2;
    for (const [marks, alpha] of [[withheld, 0.38], [received, 1]]) {
      pen.globalAlpha = alpha;
      if (marks.length > MAX_DISCS) this.drawPixels(marks);
      else for (const at of marks) this.drawDisc(at, radius);
    }
  }

  drawDisc(at, radius) {
    const {pen} = this, {words, floats} = this.scene, beneath = words[at + FLAGS] & BENEATH;
    pen.beginPath();
    pen.arc(this.screenX(floats[at + X]), this.screenY(floats[at + Y]), radius * (beneath ? 2 : words[at + OWNER] ? 1.3 : 1), 0, 2 * Math.PI);
    pen.fillStyle = pen.strokeStyle = colourOf(words[at + OWNER]);
    pen.lineWidth = 1;
    if (beneath) pen.stroke(); else pen.fill();
  }

  drawPixels(marks) {
    const {words, floats} = this.scene, image = new ImageData(this.width, this.height), pixels = new DataView(image.data.buffer);
    const opaque = new Map([NOBODY, ...OWNER_COLOURS].map(colour => [colour, parseInt(colour.slice(1) + "ff", 16)]));
    for (const at of marks) {
      const pixel = Math.floor(this.screenY(floats[at + Y])) * this.width + Math.floor(this.screenX(floats[at + X]));
      pixels.setUint32(4 * pixel, opaque.get(colourOf(words[at + OWNER])));
    }
    const sheet = Object.assign(document.createElement("canvas"), {width: this.width, height: this.height});
    sheet.getContext("2d").putImageData(image, 0, 0);
    this.pen.drawImage(sheet, 0, 0);
  }

  // drawChosen leaves a broken ring in the player's view where something is that the player does not receive.
  drawChosen() {
    const {pen} = this, {words, floats, chosen, layer} = this.scene;
    if (chosen < 0 || !(words[chosen + FLAGS] & PLACED) || words[chosen + LAYER] !== layer) return;
    pen.setLineDash(this.needed & ~words[chosen + FLAGS] ? [3, 4] : []);
    pen.beginPath();
    pen.arc(this.screenX(floats[chosen + X]), this.screenY(floats[chosen + Y]), 10, 0, 2 * Math.PI);
    pen.strokeStyle = "#fff";
    pen.lineWidth = 1.5;
    pen.stroke();
  }

  listUnplaced() {
    const {words, chosen} = this.scene, chips = [];
    let total = 0;
    for (let at = 0; at < words.length; at += MARK) {
      if ((words[at + FLAGS] & (this.needed | PLACED)) !== this.needed || ++total > MAX_CHIPS) continue;
      const look = `${words[at + FLAGS] & RECEIVED ? "" : "withheld"} ${at === chosen ? "chosen" : ""}`;
      chips.push({id: words[at + ID], owner: words[at + OWNER], look});
    }
    const listed = JSON.stringify([total, chips]);
    if (listed === this.listed) return; // a button that is replaced under the pointer loses its click
    this.listed = listed;
    const buttons = chips.map(({id, owner, look}) => {
      const button = element("button", look, id);
      button.style.color = colourOf(owner);
      button.onclick = () => this.choose(findMark(this.scene.words, id));
      return button;
    });
    const heading = total ? [element("span", "quiet", `${count(total)} with no position:`)] : [];
    this.section.querySelector(".unplaced").replaceChildren(...heading, ...buttons);
  }
}

function findMark(words, id) {
  for (let at = 0; at < words.length; at += MARK) if (words[at + ID] === id) return at;
  return -1;
}
