const SAMPLES = 120;
const SAMPLE_MS = 250;
const MAX_SERIES = 8; // the smallest of any more are charted as one

const figure = (value, unit) => `${value >= 1000 ? count(Math.round(value)) : Number(value.toPrecision(3))} ${unit}`;
const asTime = ns => ns >= 1e6 ? figure(ns / 1e6, "ms") : figure(ns / 1e3, "µs");
const asBytes = bytes => bytes >= 1e6 ? figure(bytes / 1e6, "MB") : bytes >= 1e3 ? figure(bytes / 1e3, "kB") : figure(bytes, "B");
const sum = values => values.reduce((a, b) => a + b, 0);

// A Chart stacks how much each of some totals grows in a tick, as a mean over the last few readings.
class Chart {
  samples = [];
  readings = [];

  constructor(section, format, smoothing) { Object.assign(this, {section, format, smoothing}); }

  add(tick, totals) {
    const time = performance.now();
    if (time - this.readings.at(-1)?.time < SAMPLE_MS) return;
    const earlier = this.readings.slice(-this.smoothing).filter(reading => reading.tick < tick), [last] = earlier;
    this.readings = [...earlier, {tick, time, totals: new Map(totals.map(({Name, Total}) => [Name, Total]))}];
    if (!last) return;
    const growth = ({Name, Total}) => [Name, Math.max(Total - (last.totals.get(Name) ?? Total), 0) / (tick - last.tick)];
    this.samples = [...this.samples.slice(1 - SAMPLES), new Map(totals.map(growth))];
    this.draw();
  }

  series() {
    const all = [...this.samples.at(-1).keys()].slice(1)
      .map(name => ({name, values: this.samples.map(sample => sample.get(name) ?? 0)}))
      .filter(({values}) => sum(values) > 0);
    if (all.length <= MAX_SERIES) return all;
    const rest = all.toSorted((a, b) => sum(b.values) - sum(a.values)).slice(MAX_SERIES - 1);
    const values = this.samples.map((_, i) => sum(rest.map(series => series.values[i])));
    return [...all.filter(series => !rest.includes(series)), {name: `${rest.length} more`, values}];
  }

  draw() {
    if (!this.samples.length) return;
    const series = this.series();
    let tops = this.samples.map((_, i) => sum(series.map(({values}) => values[i])));
    const [[label, whole]] = this.samples.at(-1);
    this.section.querySelector("small").textContent = `${this.format(whole)} ${label}`;
    this.section.querySelector("ul").replaceChildren(...series.map(({name, values}, i) => {
      const swatch = element("i", "");
      swatch.style.background = OWNER_COLOURS[i];
      return element("li", "", swatch, name, " ", element("span", "quiet", this.format(values.at(-1))));
    }));

    const {pen, width, height} = fresh(this.section.querySelector("canvas")), left = 62, right = width - 12, floor = height - 2;
    const peak = Math.max(...tops) || 1, step = 10 ** Math.floor(Math.log10(peak)), ceiling = Math.ceil(peak / step) * step;
    const x = i => right - (right - left) * (tops.length - 1 - i) / Math.max(tops.length - 1, 1);
    const y = value => floor - (floor - 8) * value / ceiling;
    pen.font = "11px system-ui, sans-serif";
    pen.textAlign = "right";
    for (const level of [ceiling, ceiling / 2, 0]) {
      pen.fillStyle = "#2a3442";
      pen.fillRect(left, y(level), right - left, 1);
      pen.fillStyle = "#8f9cae";
      pen.fillText(level ? this.format(level) : "0", left - 8, Math.min(y(level) + 4, floor));
    }
    for (let i = series.length - 1; i >= 0; i--) { // each band covers the lower part of the last
      pen.beginPath();
      tops.forEach((top, at) => pen.lineTo(x(at), y(top)));
      pen.lineTo(right, floor);
      pen.lineTo(x(0), floor);
      pen.fillStyle = OWNER_COLOURS[i];
      pen.fill();
      tops = tops.map((top, at) => top - series[i].values[at]);
    }
  }
}
