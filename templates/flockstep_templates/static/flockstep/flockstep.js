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
  button.textContent = "Copied";
  setTimeout(() => (button.textContent = "Copy"), 1500);
});

// <select data-submit> sends its form as soon as it changes.
document.addEventListener("change", (event) => {
  if (event.target.matches("[data-submit]")) event.target.form.requestSubmit();
});

// <form data-upload> shows how much of its file has been sent.
document.addEventListener("htmx:xhr:progress", (event) => {
  const bar = event.target.closest("[data-upload]")?.querySelector("progress");
  if (!bar || !event.detail.total) return;
  bar.hidden = false;
  bar.value = Math.max(bar.value, event.detail.loaded / event.detail.total);
});

// A request that fails must not look like one that is still on its way.
document.addEventListener("htmx:afterRequest", (event) => {
  const notice = document.getElementById("connection-lost");
  if (notice && event.detail.successful) notice.hidden = true;
});
for (const failure of ["htmx:sendError", "htmx:responseError"]) {
  document.addEventListener(failure, () => {
    const notice = document.getElementById("connection-lost");
    if (notice) notice.hidden = false;
  });
}
