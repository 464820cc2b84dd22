// The participant's page: one task on the screen, and the next ones built and loaded behind it.
import { Link, memory } from "./crowd-link.js";
import { retryPictures, waitForPictures } from "./crowd-pictures.js";
import { buildScreen, fromTemplate, itemOptions, setTile } from "./crowd-screens.js";
import { say } from "./crowd-words.js";

const GUARD_MS = 300; // a double tap must not answer the next task too
const POLL_MS = { wait: 2500, paused: 4000, done: 15000 };
const PICTURE_RETRY_MS = 2000;
const UNDO_DEPTH = 10;

const $ = (id) => document.getElementById(id);
const holder = $("desk");
const fine = matchMedia("(pointer: fine)").matches;
const screens = new Map(); // by task id
let desk = { state: "loading" };
let queue = [];
let answered = []; // the labelling tasks that can be undone, the latest last
let shown = { key: null, at: 0, prompt: "" };
let pollTimer, toastTimer;

const link = new Link(holder.dataset.api, holder.dataset.token, {
  connection: (isUp) => ($("offline").hidden = isUp),
  desk(received, request) {
    desk = received;
    const sent = request.path.slice(0, -1);
    if (request.method === "PUT" && !link.pending(sent)) memory.set(`draft:${sent}`, null);
    if (desk.language !== document.documentElement.lang) return location.replace(location.href.split("#")[0]);
    if (desk.correct !== null) {
      toast(say(desk.correct ? "right" : "wrong"), desk.correct ? "good" : "");
    }
    // What is on the screen stays there, even if the study has moved on while they typed.
    const kept = queue.filter((task, place) => place === 0 || link.pending(task.id) === "DELETE");
    const isNew = (task) => link.pending(task.id) !== "PUT" && !kept.some(({ id }) => id === task.id);
    queue = [...kept, ...desk.tasks.filter(isNew)];
    show();
  },
  refusal(message, request) {
    toast(message, "error");
    const id = request.path.slice(0, -1);
    queue = request.method === "PUT" ? [] : queue.filter((task) => task.id !== id);
    answered = answered.filter((task) => task.id !== id);
    if (request.path) link.send("POST");
  },
});

function toast(message, tone) {
  Object.assign($("toast"), { textContent: message, className: `toast ${tone}` });
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => $("toast").replaceChildren(), tone === "error" ? 6000 : 2500);
}

function prepare(task) {
  const screen = withDraft(buildScreen(task), task);
  // The time spent waiting for a picture is not time spent on the answer.
  waitForPictures(screen, () => screen.isConnected && (shown.at = performance.now()));
  return screen;
}

function show() {
  for (const task of queue) if (!screens.has(task.id)) screens.set(task.id, prepare(task));
  for (const id of screens.keys()) if (![...queue, ...answered].some((task) => task.id === id)) screens.delete(id);
  const [task] = queue;
  if (task && task.kind !== "label") answered = []; // Undo would lead back into an earlier stage
  const unsent = link.outbox.some((request) => request.path);
  const state = unsent || desk.state === "working" ? "loading" : desk.state;
  const key = task?.id ?? `${state} ${desk.may_leave} ${Boolean(desk.completion)}`;
  if (key !== shown.key) present(key, task ? screens.get(task.id) : restScreen(state), task);
  for (const button of holder.querySelectorAll("[data-undo]")) button.hidden = !answered.length || Boolean(desk.completion);
  if (desk.answered) $("tally").textContent = say(desk.quota ? "countOf" : "count", { done: desk.answered, quota: desk.quota });
  clearTimeout(pollTimer);
  if (!task && !desk.completion) pollTimer = setTimeout(() => link.refresh(), POLL_MS[state] ?? POLL_MS.wait);
}

function present(key, screen, task) {
  const guard = document.createElement("fieldset");
  guard.disabled = true;
  guard.append(screen);
  holder.replaceChildren(guard);
  scrollTo(0, 0);
  const heading = screen.querySelector("h1");
  heading.classList.toggle("changed", task?.kind === "label" && task.prompt !== shown.prompt);
  heading.focus({ preventScroll: true });
  shown = { key, at: performance.now(), prompt: task?.prompt ?? shown.prompt };
  setTimeout(() => {
    guard.disabled = false;
    if (fine && task?.kind === "write") screen.elements.text.focus();
  }, GUARD_MS);
}

function restScreen(state) {
  const name = state === "done" && !desk.answered ? "noWork" : state;
  const screen = fromTemplate("rest", say(name), say(`${name}Hint`));
  const { code, url } = (state === "done" && desk.completion) || {};
  screen.dataset.kind = state;
  screen.querySelector("[data-leave]").hidden = state === "loading" || !desk.may_leave;
  screen.querySelector("[data-code]").hidden = !code;
  screen.querySelector("[data-code] strong").textContent = code ?? "";
  if (url) Object.assign(screen.querySelector("[data-return]"), { href: url, hidden: false });
  return screen;
}

// Drafts

const tiles = (screen) => [...screen.querySelectorAll("[data-position]")];

function replyOf(screen) {
  const { choice, text } = screen.elements;
  if (screen.dataset.kind === "grid") return { answers: tiles(screen).map((tile) => tile.value) };
  return {
    choice: choice?.value ? Number(choice.value) : undefined,
    text: text?.value,
    pasted: "pasted" in screen.dataset,
  };
}

function withDraft(screen, task) {
  const draft = memory.get(`draft:${task.id}`) ?? {};
  if (draft.text) screen.elements.text.value = draft.text;
  if (draft.choice !== undefined) screen.elements.choice.value = draft.choice;
  if (draft.pasted) screen.dataset.pasted = "";
  draft.answers?.forEach((answer, position) => setTile(tiles(screen)[position], answer));
  return screen;
}

const saveDraft = (screen) => memory.set(`draft:${screen.dataset.task}`, replyOf(screen));

// Actions

function answer(reply) {
  const task = queue.shift();
  if (task.kind === "compare") $("toast").replaceChildren(); // it was about the guess before this one
  if (task.kind === "label") answered = [...answered, task].slice(-UNDO_DEPTH);
  link.send("PUT", `${task.id}/`, { ...reply, seconds: Math.round(performance.now() - shown.at) / 1000 });
  show();
}

function undo() {
  const task = answered.pop();
  queue.unshift(task);
  saveDraft(screens.get(task.id));
  link.send("DELETE", `${task.id}/`);
  show();
}

function zoom(address) {
  $("zoom").querySelector("img").src = address;
  lookCloser(false);
  $("zoom").showModal();
}

// x and y say which part of the picture comes to the middle, from 0 to 1.
function lookCloser(isCloser, x = 0.5, y = 0.5) {
  const pan = $("zoom").querySelector(".pan");
  $("closer").ariaPressed = isCloser;
  pan.scrollTo(x * pan.scrollWidth - pan.clientWidth / 2, y * pan.scrollHeight - pan.clientHeight / 2);
}

function report() {
  const form = $("report").querySelector("form");
  form.reset();
  form.elements.position.replaceChildren(...itemOptions(queue[0]));
  form.elements.position.parentElement.hidden = queue[0].items.length < 2;
  $("report").showModal();
}

const ACTIONS = {
  answer: (button) => answer({ answers: [button.dataset.answer] }),
  choice: (button) => answer({ choice: Number(button.dataset.choice) }),
  position: (button) => (setTile(button), saveDraft(button.form)),
  skip: () => answer({ skip: true }),
  zoom: (button) => zoom(button.dataset.zoom),
  leave: () => link.send("POST", "leave/"),
  report,
  undo,
};

holder.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  if (button && !button.matches(":disabled")) ACTIONS[Object.keys(ACTIONS).find((name) => name in button.dataset)]?.(button);
});

holder.addEventListener("submit", (event) => {
  event.preventDefault();
  const { text } = event.target.elements;
  if (text) text.value = text.value.trim();
  if (event.target.reportValidity()) answer(replyOf(event.target));
});

holder.addEventListener("input", (event) => {
  const screen = event.target.form;
  if (event.inputType === "insertFromPaste") screen.dataset.pasted = "";
  saveDraft(screen);
  if (event.target.name !== "choice") return;
  // On a phone, the focus would raise the keyboard over what they are looking at.
  if (fine) screen.elements.text.focus();
  else screen.elements.text.scrollIntoView({ block: "nearest", behavior: "smooth" });
});

// A phone's keyboard leaves room for one row of pictures above the field.
holder.addEventListener("focusin", ({ target }) => {
  if (!fine && target.matches("textarea") && !target.form.querySelector(".prose")) target.form.classList.remove("stacked");
});

$("report").addEventListener("submit", (event) => {
  const { position, note } = event.target.elements;
  if (event.submitter.value) answer({ report: Number(position.value), text: note.value });
});

$("zoom").addEventListener("click", ({ target, clientX, clientY }) => {
  const isCloser = $("closer").ariaPressed !== "true";
  if (target === $("closer")) return lookCloser(isCloser);
  if (!target.matches("img")) return $("zoom").close();
  const { left, top, width, height } = target.getBoundingClientRect();
  lookCloser(isCloser, (clientX - left) / width, (clientY - top) / height);
});

document.addEventListener("keydown", (event) => {
  const modified = event.ctrlKey || event.metaKey || event.altKey || event.isComposing;
  if (modified || document.querySelector("dialog[open]")) return;
  const typing = event.target.matches("textarea");
  let control;
  // A tile has the focus after a click, and Enter must send all the same. Space changes the tile.
  if (event.key === "Enter" && !event.shiftKey && !event.target.matches("button:not([data-position]), a")) {
    control = holder.querySelector("button.primary");
  } else if (!typing) {
    // A keyboard for another script types no Y or 1, so the key's position is used.
    const place = /^(?:Key|Digit)(.)$/.exec(event.code)?.[1];
    const typed = /^[a-z0-9]$/i.test(event.key) ? event.key : (place ?? event.key);
    const key = typed.length === 1 ? typed.toLowerCase() : typed;
    control = [...holder.querySelectorAll("[data-key]:not([hidden])")].find((c) => c.dataset.key.split(" ").includes(key));
  }
  if (!control) return;
  event.preventDefault();
  if (!event.repeat) control.click();
});

// A phone that wakes, or a page that the back button restores, asks at once.
document.addEventListener("visibilitychange", () => document.hidden || link.refresh());
setInterval(() => screens.forEach(retryPictures), PICTURE_RETRY_MS);
show();
link.refresh();
