// Keeps a person's place when a part of the page is swapped, or an action loads the page again:
// the focus, the scroll, the open sections and what they have typed into other forms.

const KEY = "flockstep:place";
const CONTROLS = "a[href], button, input, select, textarea, summary, [tabindex='0']";
const TYPED = "textarea[name], input[name]:is([type=text], :not([type]))";

const all = (selector) => [...document.querySelectorAll(`main :is(${selector})`)];
const controls = () => all(CONTROLS).filter((control) => control.checkVisibility());

function nameOf(control) {
  const addresses = [control, control.form].flatMap((part) => ["href", "action", "hx-post"].map((name) => part?.getAttribute(name)));
  return control.id || [control.tagName, control.name, ...addresses].join();
}

function describeFocus() {
  const index = controls().indexOf(document.activeElement);
  return index < 0 ? null : { index, name: nameOf(document.activeElement) };
}

function focusOn(element, options) {
  if (element.tabIndex < 0) element.tabIndex = -1;
  element.focus(options);
}

// If the control has gone, the focus goes to what stands in its place, but to no button of it.
function refocus({ index, name }) {
  const present = controls();
  const distance = (control) => Math.abs(present.indexOf(control) - index);
  const [same] = present.filter((control) => nameOf(control) === name).sort((a, b) => distance(a) - distance(b));
  const near = (present[index] ?? present.at(-1))?.closest("li, section, .card");
  focusOn(same ?? near ?? document.querySelector("main"), { preventScroll: true });
}

// Following the link would leave #main in the address, where it takes the focus after every reload.
document.querySelector(".skip").addEventListener("click", (event) => {
  event.preventDefault();
  focusOn(document.querySelector("main"));
});

// Swaps

let beforeSwap = null;
document.addEventListener("htmx:beforeSwap", () => (beforeSwap = describeFocus()));
document.addEventListener("htmx:afterSwap", () => {
  if (beforeSwap && document.activeElement === document.body) refocus(beforeSwap);
});

// Reloads

function save(sentForm) {
  const changed = all(TYPED).filter((field) => field.value !== field.defaultValue);
  const valuesOf = (fields) => Object.fromEntries(fields.map((field) => [nameOf(field), field.value]));
  const place = {
    path: location.pathname,
    hash: location.hash,
    top: scrollY,
    focus: document.activeElement.matches(":focus-visible") ? describeFocus() : null,
    open: all("details[open] > summary").map((summary) => summary.textContent),
    typed: valuesOf(changed.filter((field) => field.form !== sentForm)),
    sent: valuesOf(changed.filter((field) => field.form === sentForm)),
  };
  sessionStorage.setItem(KEY, JSON.stringify(place));
}

function restore({ hash, top, focus, open, typed, sent }) {
  if (all(".message.error").length) Object.assign(typed, sent); // it was refused, and needs mending
  for (const summary of all("summary")) summary.parentElement.open ||= open.includes(summary.textContent);
  for (const field of all(TYPED)) if (nameOf(field) in typed) field.value = typed[nameOf(field)];
  if (!location.hash || location.hash === hash) scrollTo(0, top);
  if (focus && !document.querySelector("[autofocus]")) refocus(focus);
}

document.addEventListener("submit", (event) => event.defaultPrevented || save(event.target));
document.addEventListener("htmx:beforeOnLoad", ({ defaultPrevented, detail: { xhr, requestConfig } }) => {
  if (defaultPrevented || !xhr.getResponseHeader("HX-Refresh")) return;
  save(requestConfig.elt);
  history.scrollRestoration = "manual"; // or the browser would scroll away from a refusal
});

const saved = JSON.parse(sessionStorage.getItem(KEY));
sessionStorage.removeItem(KEY);
if (saved?.path === location.pathname) restore(saved);

// Whatever was refused comes first, wherever they were.
const [refusal] = all(".message:is(.error, .warning), .errorlist.nonfield, [aria-invalid=true]");
if (refusal) focusOn(refusal);
addEventListener("pageshow", () => setTimeout(() => (history.scrollRestoration = "auto")));
