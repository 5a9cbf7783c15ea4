const CHART_SECONDS = 30;
const MAX_SERIES = 8; // the smallest of any more are charted as one

// A Chart stacks the parts of something, each as its mean per tick over the last second.
class Chart {
  samples = [];
  readings = [];

  constructor(section, format) {
    Object.assign(this, {section, format, canvas: section.querySelector("canvas")});
    this.canvas.onpointermove = this.canvas.onpointerdown = event => this.draw(this.pointer = event.offsetX);
    this.canvas.onpointerleave = () => this.draw(this.pointer = undefined);
  }

  clear() {
    Object.assign(this, {samples: [], readings: []});
    this.draw();
  }

  // add takes the amounts of some ticks, which end at a time in seconds. Their sum is the whole.
  add(time, ticks, parts) {
    if (!ticks || time <= this.readings.at(-1)?.time) return;
    this.readings = [...this.readings.filter(reading => reading.time > time - 1), {time, ticks, parts}];
    if (time - this.samples.at(-1)?.time < 0.25) return;
    const values = new Map(), allTicks = sum(this.readings.map(reading => reading.ticks));
    for (const {Name, Amount} of this.readings.flatMap(reading => reading.parts)) values.set(Name, (values.get(Name) ?? 0) + Amount / allTicks);
    this.samples = [...this.samples.filter(sample => sample.time >= time - CHART_SECONDS), {time, values}];
    this.draw();
  }

  series() {
    const all = [...new Set(this.samples.flatMap(({values}) => [...values.keys()]))]
      .map(name => ({name, values: this.samples.map(({values}) => values.get(name) ?? 0)}))
      .map(series => ({...series, total: sum(series.values)}))
      .filter(({total}) => total > 0);
    if (all.length <= MAX_SERIES) return all;
    const rest = new Set(all.toSorted((a, b) => b.total - a.total).slice(MAX_SERIES - 1));
    const values = this.samples.map((_, i) => sum([...rest].map(series => series.values[i])));
    return [...all.filter(series => !rest.has(series)), {name: `${rest.size} more`, values}];
  }

  draw() {
    const {samples} = this, series = this.series(), {pen, width, height} = fresh(this.canvas);
    const left = 62, right = width - 16, floor = height - 16, now = samples.at(-1)?.time;
    const x = time => right - (right - left) * (now - time) / CHART_SECONDS;
    const pointed = samples.findIndex(({time}) => x(time) >= this.pointer), read = pointed < 0 ? samples.length - 1 : pointed;
    let tops = samples.map((_, i) => sum(series.map(({values}) => values[i])));
    show(this.section.querySelector("small"), samples.length ? `${this.format(tops[read])} in all` : "nothing measured");
    show(this.section.querySelector("ul"), ...series.map(({name, values}, i) =>
      element("li", "", swatch(COLOURS[i]), text(name), " ", element("span", "quiet", this.format(values[read])))));
    if (!samples.length) return;

    const peak = Math.max(...tops) || 1, step = 10 ** Math.floor(Math.log10(peak)), ceiling = Math.ceil(peak / step) * step;
    const y = value => floor - (floor - 8) * value / ceiling;
    pen.textAlign = "right";
    for (const level of [ceiling, ceiling / 2, 0]) {
      pen.fillStyle = "#2a3442";
      pen.fillRect(left, y(level), right - left, 1);
      pen.fillStyle = "#8f9cae";
      pen.fillText(level ? this.format(level) : "0", left - 8, y(level) + 4);
    }
    pen.textAlign = "center";
    for (let ago = 0; ago <= CHART_SECONDS; ago += 10) pen.fillText(ago ? `−${ago} s` : "now", x(now - ago), height - 2);
    for (let i = series.length - 1; i >= 0; i--) { // each band covers the lower part of the last
      pen.beginPath();
      tops.forEach((top, at) => pen.lineTo(x(samples[at].time), y(top)));
      pen.lineTo(right, floor);
      pen.lineTo(x(samples[0].time), floor);
      pen.fillStyle = COLOURS[i];
      pen.fill();
      tops = tops.map((top, at) => top - series[i].values[at]);
    }
    pen.fillStyle = "#fff";
    if (pointed >= 0) pen.fillRect(x(samples[read].time), 8, 1, floor - 8);
  }
}

// bytesBy divides what all servers sent to players. Each node's share is scaled to the same number of ticks.
function bytesBy(split, frame, labelOf) {
  const ticks = Math.max(...frame.Nodes.map(node => node.Ticks));
  const scaled = (node, Name, amount) => ({Name, Amount: amount * ticks / (node.Ticks || Infinity)});
  const parts = (list, rename = name => name) =>
    frame.Nodes.flatMap(node => (node[list] ?? []).map(({Name, Amount}) => scaled(node, rename(Name), Amount)));
  const withRest = (listed, Name) => {
    const whole = sum(frame.Nodes.map(node => scaled(node, "", node.Bytes).Amount)), rest = whole - sum(listed.map(part => part.Amount));
    return [...listed, {Name, Amount: rest > whole * 1e-9 ? rest : 0}];
  };
  return [ticks, {
    component: () => withRest([...parts("Components"), ...parts("Events", () => "(events)")], "(ids, headers and parity)"),
    event: () => parts("Events"),
    player: () => withRest(frame.Players.map(p => scaled(frame.Nodes[p.Node], labelOfPlayer(p), p.Bytes)), "(players who left)"),
    entity: () => parts("Entities", labelOf),
  }[split]()];
}
