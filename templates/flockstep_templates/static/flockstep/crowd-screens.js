// Builds the screen for each kind of task, from the page's templates. Text only ever goes in as text.
import { say } from "./crowd-words.js";

const LONG_CELL = 40; // characters, beyond which a value gets a line of its own
const TALL_PHONE = 600; // pixels
const SIDES = ["A", "B"];
const TILE_ANSWERS = { no: "yes", yes: "unsure", unsure: "no" }; // what a tap turns each into

function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function keyed(element, key) {
  element.dataset.key = key;
  return element;
}

const keyHint = (key) => make("kbd", { ariaHidden: "true" }, key);

export function fromTemplate(name, heading, hint) {
  // A plain clone would belong to the template's own document, in which no picture loads.
  const screen = document.importNode(document.getElementById(name).content.firstElementChild, true);
  screen.querySelector("h1").textContent = heading;
  screen.querySelector("[data-hint]")?.append(hint);
  return screen;
}

function content(item) {
  const parts = [];
  if (item.picture) parts.push(make("img", { src: item.picture, alt: say("picture"), draggable: false }));
  // A long text scrolls, so the keyboard has to reach it.
  if (item.text) parts.push(make("p", { className: "prose", dir: "auto", tabIndex: 0 }, item.text));
  const cells = item.cells.flatMap(({ name, value }) => [
    make("dt", {}, make("bdi", {}, name)),
    make("dd", { className: value.length > LONG_CELL ? "long" : "" }, make("bdi", {}, value)),
  ]);
  if (cells.length) parts.push(make("dl", { className: "cells" }, ...cells));
  return parts;
}

function framed(item, zoomLabel, body) {
  const frame = make("div", { className: item.picture ? "frame picture" : "frame" }, body);
  if (item.picture) {
    const zoom = make("button", { type: "button", className: "zoom", ariaLabel: zoomLabel });
    zoom.dataset.zoom = item.picture;
    frame.append(zoom);
  }
  return frame;
}

function side(item, position) {
  const name = SIDES[position];
  const radio = make("input", { type: "radio", name: "choice", value: position, required: true, ariaLabel: name });
  const caption = make("span", { className: "caption" }, keyed(radio, `${position + 1} ${name.toLowerCase()}`), name, keyHint(position + 1));
  return framed(item, say("enlargeSide", { side: name }), make("label", { className: "item" }, ...content(item), caption));
}

function tile(item, position) {
  const button = make("button", { type: "button", className: "item" }, ...content(item), make("span", { className: "mark" }));
  button.dataset.position = position;
  setTile(keyed(button, position + 1), "no");
  return framed(item, say("enlargeTile", { number: position + 1 }), button);
}

export function setTile(button, answer = TILE_ANSWERS[button.value]) {
  const number = Number(button.dataset.position) + 1;
  button.value = answer;
  button.ariaLabel = say("tile", { number, answer: say(answer) });
  button.querySelector(".mark").replaceChildren(keyHint(number), say(answer));
}

function option(text, position) {
  const button = make("button", { type: "button", className: "option" }, make("span", { dir: "auto" }, text), keyHint(position + 1));
  button.dataset.choice = position;
  return keyed(button, position + 1);
}

// A choice question's answers are its options' numbers, which are their keys too.
function answerButton(text, position) {
  const button = make("button", { type: "button", className: "large" }, make("span", { dir: "auto" }, text), keyHint(position + 1));
  button.dataset.answer = position + 1;
  return keyed(button, position + 1);
}

function offerOptions(screen, options) {
  const answers = screen.querySelector(".answers");
  const unsure = keyed(answers.querySelector("[data-answer=unsure]"), "c");
  answers.replaceChildren(...options.map(answerButton), unsure);
  screen.classList.add("choosing");
  screen.style.setProperty("--rows", Math.ceil(answers.children.length / 2));
}

// Whether a narrow screen puts one of a pair above the other. Pictures go side by side on a phone
// that is too short to show the reason's field as well.
const isStacked = (item) => Boolean(item.text || (item.picture && Math.max(innerWidth, innerHeight) >= TALL_PHONE));

const ITEMS = {
  compare: side,
  grid: tile,
  label: (item) => framed(item, say("enlarge"), make("div", { className: "item" }, ...content(item))),
};

export function buildScreen(task) {
  const name = task.kind === "label" && task.items.length > 1 ? "grid" : task.kind;
  const screen = fromTemplate(name, task.prompt, task.hint);
  screen.dataset.task = task.id;
  screen.dataset.kind = name;
  screen.querySelector("[data-items]")?.append(...task.items.map(ITEMS[name]));
  screen.querySelector("[data-phrases]")?.append(...task.phrases.map((text) => make("li", { dir: "auto" }, text)));
  screen.querySelector("[data-options]")?.append(...task.options.map(option));
  if (name === "label" && task.options.length) offerOptions(screen, task.options);
  screen.classList.toggle("stacked", name === "compare" && isStacked(task.items[0]));
  return screen;
}

export function itemOptions(task) {
  const name = (position) => (task.kind === "compare" ? SIDES[position] : say("item", { number: position + 1 }));
  return task.items.map((_, position) => make("option", { value: position }, name(position)));
}
