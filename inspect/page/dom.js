const COLOURS = ["#5ab0ff", "#ff9350", "#63d69b", "#f277c6", "#f2d45c", "#a98bff", "#4fd8dc", "#ff7070", "#b5d96a", "#d9a679", "#7f9cff", "#e8b8ff"];
const NOBODY = "#c3cedd";

const byId = id => document.getElementById(id);
const count = number => number.toLocaleString("en");
const sum = values => values.reduce((a, b) => a + b, 0);
const figure = (value, unit) => `${value >= 1000 ? count(Math.round(value)) : Number(value.toPrecision(3))} ${unit}`;
const asTime = seconds => seconds >= 1e-3 ? figure(seconds * 1e3, "ms") : figure(seconds * 1e6, "µs");
const asBytes = bytes => bytes >= 1e6 ? figure(bytes / 1e6, "MB") : bytes >= 1e3 ? figure(bytes / 1e3, "kB") : figure(bytes, "B");

// element takes its children as nodes or as text, never as markup.
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

// text keeps a name from reordering the line around it.
const text = name => element("bdi", "", name);

// action makes a button that main.js answers by its data.
function action(kind, value, className, ...children) {
  const button = element("button", className, ...children);
  Object.assign(button.dataset, {kind, value});
  return button;
}

function swatch(colour) {
  const made = element("i", "swatch");
  made.style.background = colour;
  return made;
}

// show changes only what differs, since a button that is replaced under the pointer loses its click, and text its selection.
function show(parent, ...children) {
  const wanted = [...element("div", "", ...children).childNodes];
  while (parent.childNodes.length > wanted.length) parent.lastChild.remove();
  wanted.forEach((child, i) => {
    const old = parent.childNodes[i];
    if (!old) parent.append(child);
    else if (old.isEqualNode(child)) return;
    else if (old.cloneNode().isEqualNode(child.cloneNode())) show(old, ...child.childNodes);
    else old.replaceWith(child);
  });
}

// fill leaves a list alone unless it changed, so that it can stay open.
function fill(select, options, value) {
  const listed = JSON.stringify(options);
  if (listed !== select.listed) select.replaceChildren(...options.map(([id, label]) => new Option(label, id)));
  select.listed = listed;
  if (select.value !== String(value)) select.value = value;
}

// fresh returns a canvas's context, cleared and measured in CSS pixels.
function fresh(canvas) {
  const width = canvas.clientWidth, height = canvas.clientHeight;
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = "11px system-ui, sans-serif";
  return {pen, width, height};
}
