// The cluster board: links the map to the list, and saves what the owner types and ticks.

const board = document.getElementById("board");
const mover = document.getElementById("move");
const all = (selector) => [...board.querySelectorAll(selector)];

function light(event) {
  const pile = event.target.closest("[data-pile]")?.dataset.pile;
  for (const part of all("[data-pile]")) part.classList.toggle("lit", part.dataset.pile === pile);
}

board.addEventListener("pointerover", light);
board.addEventListener("focusin", light);

function showTicked() {
  const ids = new Set(all("[name=phrase_ids]:checked").map((box) => box.value));
  for (const dot of all("[data-phrase]")) dot.classList.toggle("ticked", ids.has(dot.dataset.phrase));
  mover.hidden = !ids.size;
  document.getElementById("ticked").textContent = ids.size === 1 ? "1 phrase" : `${ids.size} phrases`;
}

// What the owner types or ticks is saved as they leave the field. Until the server has it, it waits
// in the tab's storage, which survives a reload.
const key = `flockstep:board:${board.dataset.round}`;
const unsaved = new Map(Object.entries(JSON.parse(sessionStorage.getItem(key) ?? "{}")));
const store = () => sessionStorage.setItem(key, JSON.stringify(Object.fromEntries(unsaved)));
const isTick = (input) => input.type === "checkbox";
const nameOf = (input) => (isTick(input) ? `tick-${input.value}` : input.name);
const propertyOf = (input) => (isTick(input) ? "checked" : "value");
const unsavedInputs = () => all("[form=ask]").filter((input) => unsaved.has(nameOf(input)));

function remember(input) {
  unsaved.set(nameOf(input), input[propertyOf(input)]);
  store();
}

// A question and its options are saved together.
const fieldsOf = (element) => [...element.closest("[data-pile]").querySelectorAll("[name^=text-], [name^=options-]")];

async function send(input) {
  const value = unsaved.get(nameOf(input));
  const [text, options] = fieldsOf(input);
  const response = await fetch(text.closest("[data-api]").dataset.api, {
    method: "PUT",
    headers: { "X-CSRFToken": board.dataset.csrf, "Content-Type": "application/json" },
    body: JSON.stringify(isTick(input) ? { ticked: value } : { question: text.value, options: options.value.split("\n") }),
    keepalive: true,
  }).catch(() => null);
  const refusal = response?.status === 400 ? ((await response.json()).detail ?? "There are too many lines.") : "";
  if (!isTick(input)) Object.assign(input.closest("[data-pile]").querySelector("[data-refusal]"), { textContent: refusal, hidden: !refusal });
  document.getElementById("connection-lost").hidden = Boolean(response?.ok || refusal);
  if (response?.ok && unsaved.get(nameOf(input)) === value) unsaved.delete(nameOf(input));
  store();
}

// One at a time, so that the last edit is the last to arrive.
let saving = Promise.resolve();
function save() {
  saving = saving.then(async () => {
    for (const input of unsavedInputs()) await send(input);
  });
  return saving;
}

for (const input of unsavedInputs()) input[propertyOf(input)] = unsaved.get(nameOf(input));
for (const options of all("[name^=options-]")) options.parentElement.open ||= Boolean(options.value);
save();

// The labelling that the ticked questions will take. board/workload.py estimates it for one.
function showWorkload() {
  const note = document.getElementById("workload");
  if (!note) return;
  const { fewest, most, people, seconds } = note.dataset;
  const count = all("[name=cluster]:checked").length;
  const rough = (number) => Math.max(Math.round(number), 1).toLocaleString("en", { maximumSignificantDigits: 2 });
  const range = (factor) => [...new Set([fewest, most].map((answers) => rough(answers * count * factor)))].join(" to ");
  const time = people > 0 ? `, or ${range(seconds / 60 / people)} min ${people > 1 ? `each for ${people} people` : "for one person"}` : "";
  note.textContent = count ? `${count} ticked: about ${range(1)} answers${time}.` : "No question is ticked.";
}

showWorkload();

board.addEventListener("input", (event) => {
  if (event.target.name === "cluster") showWorkload();
  if (event.target.matches("[form=ask]")) remember(event.target);
  if (event.target.name === "phrase_ids") showTicked();
});
board.addEventListener("change", save);

// Grouping, merging and the ballots all read what was saved, so every form waits for it.
async function saveFirst(event) {
  if (!unsavedInputs().length) return;
  event.preventDefault();
  event.stopPropagation();
  await save();
  if (!unsavedInputs().length) setTimeout(() => event.target.requestSubmit(event.submitter));
  else board.querySelector("[data-refusal]:not([hidden])")?.scrollIntoView({ block: "center" });
}

document.querySelector("main").addEventListener("submit", saveFirst, { capture: true });

// Enter in a question would start the labelling, which is too easy to do by accident. On a phrase,
// it moves the focus to the list of places that the ticked phrases can go.
let lastPhrase;
board.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !event.target.matches("input[form]")) return;
  event.preventDefault();
  if (event.target.form !== mover) return;
  lastPhrase = event.target;
  if (mover.hidden) lastPhrase.click();
  mover.elements.to.focus({ preventScroll: true });
});

board.addEventListener("click", (event) => {
  const { phrase, wording, options } = event.target.dataset;
  if (phrase) board.querySelector(`[name=phrase_ids][value="${phrase}"]`)?.click();
  if (wording) {
    const fields = fieldsOf(event.target);
    fields[0].value = wording;
    Object.assign(fields[1], { value: options, rows: Math.max(options.split("\n").length, 3) });
    fields[1].parentElement.open = Boolean(options);
    fields.forEach(remember);
    save();
  }
});

mover?.addEventListener("keydown", (event) => event.key === "Escape" && mover.reset());
mover?.addEventListener("reset", () => {
  lastPhrase?.focus({ preventScroll: true });
  for (const box of all("[name=phrase_ids]:checked")) box.checked = false;
  showTicked();
});
