// Small behaviours that any page can ask for with a data attribute.

// <button data-copy> copies the field before it.
document.addEventListener("click", async (event) => {
  const button = event.target.closest("[data-copy]");
  if (!button) return;
  const field = button.previousElementSibling;
  field.select();
  // The clipboard API is missing on plain HTTP, which is how a local network reaches us.
  if (navigator.clipboard) await navigator.clipboard.writeText(field.value);
  else document.execCommand("copy");
  button.focus();
  button.textContent = "Copied";
  setTimeout(() => (button.textContent = "Copy"), 1500);
});

// The second click of a double click would send a form again, and so do its action twice.
function ignoreSecondClick(event) {
  const form = event.target.closest("button:not([type=button], [type=reset])")?.form;
  if (event.detail > 1 && form?.matches("[method=post], [hx-post]")) event.preventDefault();
}

document.addEventListener("click", ignoreSecondClick);

// <select data-submit> sends its form as soon as it changes.
document.addEventListener("change", (event) => {
  if (event.target.matches("[data-submit]")) event.target.form.requestSubmit();
});

// An arrow key would change such a list, and so send it, at every step. It opens the list instead.
document.addEventListener("keydown", (event) => {
  if (!event.key?.startsWith("Arrow") || event.altKey) return;
  if (!event.target.matches("select[data-submit]") || !event.target.showPicker) return;
  event.preventDefault();
  event.target.showPicker();
});

// <form data-upload> shows how much of its file has been sent.
document.addEventListener("htmx:xhr:progress", (event) => {
  const bar = event.target.closest("[data-upload]")?.querySelector("progress");
  if (!bar || !event.detail.total) return;
  bar.hidden = false;
  bar.value = Math.max(bar.value, event.detail.loaded / event.detail.total);
});
