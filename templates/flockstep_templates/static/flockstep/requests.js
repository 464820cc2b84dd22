// What every htmx request shares. None is ever aborted: use hx-sync's "queue" or "drop".

const notice = document.getElementById("connection-lost");
const underWay = new Set();

// A request that fails must not look like one that is still on its way.
for (const failure of ["htmx:sendError", "htmx:responseError"]) {
  document.addEventListener(failure, () => (notice.hidden = false));
}
document.addEventListener("htmx:afterRequest", ({ detail }) => {
  if (detail.successful) notice.hidden = true;
});

// Leaving the page cuts its requests off, and that is no failure.
let isLeaving = false;
const letGo = (request) => (request.onabort = null);

document.addEventListener("htmx:beforeSend", ({ detail: { xhr } }) => {
  if (isLeaving) letGo(xhr);
  underWay.add(xhr);
  xhr.addEventListener("loadend", () => underWay.delete(xhr));
});
addEventListener("beforeunload", () => {
  isLeaving = true;
  underWay.forEach(letGo);
});

// A poll gives way to the person: to a search that has replaced it, and to a button that is held
// down, whose click would be lost with it.
document.addEventListener("htmx:beforeSwap", (event) => {
  const { target, requestConfig: { elt } } = event.detail;
  const isPoll = elt.matches("[hx-trigger^=every]");
  if (isPoll && (!elt.isConnected || target.matches(":active"))) event.preventDefault();
});
