// The cluster board: ties the map to the list, and keeps the owner's typing across edits.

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

// Every edit reloads the page. Only what the owner changed is remembered, so new votes still show.
const key = `flockstep:board:${board.dataset.round}`;
const typed = JSON.parse(sessionStorage.getItem(key) ?? "{}");
const nameOf = (input) => (input.type === "checkbox" ? `tick-${input.value}` : input.name);
const propertyOf = (input) => (input.type === "checkbox" ? "checked" : "value");

function remember(input) {
  typed[nameOf(input)] = input[propertyOf(input)];
  sessionStorage.setItem(key, JSON.stringify(typed));
}

for (const input of all("[form=ask]")) {
  if (nameOf(input) in typed) input[propertyOf(input)] = typed[nameOf(input)];
}

board.addEventListener("input", (event) => {
  if (event.target.matches("[form=ask]")) remember(event.target);
  if (event.target.name === "phrase_ids") showTicked();
});

// Enter would send the field's form, which is too much for a slip of the hand. On a phrase, it goes
// to where the ticked ones are moved.
let lastPhrase;
board.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !event.target.matches("[form]")) return;
  event.preventDefault();
  if (event.target.form !== mover) return;
  lastPhrase = event.target;
  if (mover.hidden) lastPhrase.click();
  mover.elements.to.focus({ preventScroll: true });
});

board.addEventListener("click", (event) => {
  const { phrase, wording } = event.target.dataset;
  if (phrase) board.querySelector(`[name=phrase_ids][value="${phrase}"]`)?.click();
  if (wording) {
    const input = event.target.closest("[data-pile]").querySelector("[name^=text-]");
    input.value = wording;
    remember(input);
  }
});

mover?.addEventListener("keydown", (event) => event.key === "Escape" && mover.reset());
mover?.addEventListener("reset", () => {
  lastPhrase?.focus({ preventScroll: true });
  for (const box of all("[name=phrase_ids]:checked")) box.checked = false;
  showTicked();
});
