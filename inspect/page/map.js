const MAX_DISCS = 3000; // more than this in a pane are drawn as pixels
const MAX_CHIPS = 200;
const MAX_LABELS = 400; // with more marks than this in a pane, none is labelled
const MAX_ALIKE = 30; // nor is a kind with more marks than this
const REASON_COLOUR = "#ff5c8a";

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
    const middle = () => ({x: this.width / 2, y: this.height / 2});
    closer.onclick = () => this.zoom(2, middle());
    farther.onclick = () => this.zoom(1 / 2, middle());
    fit.onclick = () => { this.following = true; redraw(); };
    listenToGestures(this);
  }

  zoom(factor, about) {
    const {x, y, scale} = this.camera, shift = (1 - 1 / factor) / scale;
    this.moveTo({x: x + (about.x - this.width / 2) * shift, y: y + (about.y - this.height / 2) * shift, scale: scale * factor});
  }

  pan(right, down) {
    const {x, y, scale} = this.camera;
    this.moveTo({x: x - right / scale, y: y - down / scale, scale});
  }

  // reveal moves to a place that is out of view.
  reveal(x, y) { if (!this.shows(this.screenX(x), this.screenY(y))) this.moveTo({...this.camera, x, y}); }

  shows(x, y) { return x >= 0 && y >= 0 && x < this.width && y < this.height; }

  moveTo(camera) {
    Object.assign(this, {camera, following: false});
    this.redraw();
  }

  screenX(x) { return (x - this.camera.x) * this.camera.scale + this.width / 2; }
  screenY(y) { return (y - this.camera.y) * this.camera.scale + this.height / 2; }

  // each visits the marks that this pane has on its map.
  each(visit) {
    const {words, floats, layer, listed} = this.scene, needed = this.needed | PLACED;
    for (let at = 0; at < words.length; at += MARK) {
      if ((words[at + FLAGS] & needed) === needed && words[at + LAYER] === layer && listed[words[at + KIND]]) visit(at, floats[at + X], floats[at + Y]);
    }
  }

  // pick goes on to the next of the entities that share a place when that place is clicked again.
  pick({x, y}) {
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
    if (!this.needed) this.drawRegions();
    if (!this.needed) this.drawBlocks();
    this.drawSources();
    this.drawWalls();
    this.drawMarks();
    this.drawReason();
    this.drawChosen();
  }

  drawRegions() {
    const {pen} = this;
    for (const {X: x, Y: y, Size, Node} of this.scene.regions) {
      const left = this.screenX(x), top = this.screenY(y), side = Size * this.camera.scale;
      const colour = Node < 0 ? REASON_COLOUR : COLOURS[Node % COLOURS.length];
      pen.fillStyle = `${colour}14`;
      pen.fillRect(left, top, side, side);
      pen.strokeStyle = `${colour}55`;
      pen.strokeRect(left, top, side, side);
      pen.fillStyle = colour;
      if (side > 60) pen.fillText(this.scene.nodes[Node]?.Name ?? "no worker", left + 4, top + 13);
    }
  }

  // drawReason marks the wall and the source of sight that the reason speaks of.
  drawReason() {
    const {pen} = this, {reason, marks, floats, chosen, words, layer} = this.scene;
    if (!reason || chosen < 0 || words[chosen + LAYER] !== layer) return;
    const placeOf = at => [this.screenX(floats[at + X]), this.screenY(floats[at + Y])];
    const line = (from, to, width, dashes) => {
      pen.beginPath();
      pen.moveTo(...from);
      pen.lineTo(...to);
      pen.lineWidth = width;
      pen.setLineDash(dashes);
      pen.stroke();
    };
    pen.strokeStyle = pen.fillStyle = REASON_COLOUR;
    const source = marks.find(reason.Source);
    if (source >= 0 && words[source + LAYER] === layer) {
      const [x, y] = placeOf(source);
      line([x, y], placeOf(chosen), 1, [4, 4]);
      pen.setLineDash([]);
      pen.strokeRect(x - 8, y - 8, 16, 16);
      pen.fillText(`source ${marks.idOf(reason.Source)}`, x + 11, y - 9);
    }
    if (reason.Wall) {
      const [x1, y1, x2, y2] = reason.Wall.map((value, i) => i % 2 ? this.screenY(value) : this.screenX(value));
      line([x1, y1], [x2, y2], 4, []);
      pen.fillText(`wall ${reason.WallID}`, x1 + 6, y1 - 4);
    }
  }

  // drawLabels starts with the rarest kinds, and leaves out a label that would cover another, and a kind that is everywhere.
  drawLabels(visible) {
    const {pen} = this, {floats, words, labelAt, colourAt} = this.scene, taken = [], counts = new Map();
    for (const at of visible) counts.set(labelAt(at), (counts.get(labelAt(at)) ?? 0) + 1);
    const countAt = at => counts.get(labelAt(at));
    for (const at of visible.toSorted((a, b) => countAt(a) - countAt(b))) {
      if (words[at + FLAGS] & BENEATH || countAt(at) > MAX_ALIKE) continue;
      const label = labelAt(at), x = this.screenX(floats[at + X]) + 7, y = this.screenY(floats[at + Y]) + 4;
      const right = x + pen.measureText(label).width + 8;
      if (taken.some(other => Math.abs(other.y - y) < 13 && other.x < right && x < other.right)) continue;
      taken.push({x, y, right});
      pen.globalAlpha = words[at + FLAGS] & RECEIVED ? 0.9 : 0.5;
      pen.fillStyle = colourAt(at);
      pen.fillText(label, x, y);
    }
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
      if (this.shows(x, y)) (words[at + FLAGS] & RECEIVED ? received : withheld).push(at);
    });
    const radius = withheld.length + received.length > MAX_DISCS / 4 ? 1.6 : 3.2;
    for (const [marks, alpha] of [[withheld, 0.38], [received, 1]]) {
      pen.globalAlpha = alpha;
      if (marks.length > MAX_DISCS) this.drawPixels(marks);
      else for (const at of marks) this.drawDisc(at, radius);
    }
    if (withheld.length + received.length <= MAX_LABELS) this.drawLabels([...received, ...withheld]);
    pen.globalAlpha = 1;
  }

  drawDisc(at, radius) {
    const {pen} = this, {words, floats} = this.scene, beneath = words[at + FLAGS] & BENEATH;
    pen.beginPath();
    pen.arc(this.screenX(floats[at + X]), this.screenY(floats[at + Y]), radius * (beneath ? 2 : words[at + OWNER] ? 1.3 : 1), 0, 2 * Math.PI);
    pen.fillStyle = pen.strokeStyle = this.scene.colourAt(at);
    pen.lineWidth = 1;
    if (beneath) pen.stroke(); else pen.fill();
  }

  drawPixels(marks) {
    const {words, floats} = this.scene, image = new ImageData(this.width, this.height), pixels = new DataView(image.data.buffer);
    const opaque = new Map([NOBODY, ...COLOURS].map(colour => [colour, parseInt(colour.slice(1) + "ff", 16)]));
    for (const at of marks) {
      const pixel = Math.floor(this.screenY(floats[at + Y])) * this.width + Math.floor(this.screenX(floats[at + X]));
      pixels.setUint32(4 * pixel, opaque.get(this.scene.colourAt(at)));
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
    const {words, marks, chosen, listed, labelAt, colourAt} = this.scene, chips = [];
    let total = 0;
    marks.each(at => {
      if ((words[at + FLAGS] & (this.needed | PLACED)) !== this.needed || !listed[words[at + KIND]] || ++total > MAX_CHIPS) return;
      const look = `${words[at + FLAGS] & RECEIVED ? "" : "withheld"} ${at === chosen ? "chosen" : ""}`, name = marks.nameAt(at);
      chips.push(action("entity", name, look, swatch(colourAt(at)), text(labelAt(at)), ` ${marks.idOf(name)}`));
    });
    show(this.section.querySelector(".unplaced"), ...total ? [element("span", "quiet", `${count(total)} with no position:`)] : [], ...chips);
  }
}
