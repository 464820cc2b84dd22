// What every htmx request shares. None is ever aborted: use hx-sync's "queue" or "drop".

const LEAVING_MS = 10000; // a link to a download looks like leaving, but the page stays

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
let leftAt = -Infinity;
const isLeaving = () => performance.now() - leftAt < LEAVING_MS;
const letGo = (request) => (request.onabort = null);

document.addEventListener("htmx:beforeSend", ({ detail: { xhr } }) => {
  if (isLeaving()) letGo(xhr);
  underWay.add(xhr);
  xhr.addEventListener("loadend", () => underWay.delete(xhr));
});
addEventListener("beforeunload", () => {
  leftAt = performance.now();
  underWay.forEach(letGo);
});

// A poll gives way to the person. It must not reload the page over a link that they have followed,
// undo a search that has replaced it, or swap a button that is held down, whose click would be lost.
const isPoll = ({ requestConfig }) => requestConfig.elt.matches("[hx-trigger^=every]");

document.addEventListener("htmx:beforeOnLoad", (event) => {
  if (isPoll(event.detail) && isLeaving()) event.preventDefault();
});
document.addEventListener("htmx:beforeSwap", (event) => {
  const { target, requestConfig } = event.detail;
  if (isPoll(event.detail) && (!requestConfig.elt.isConnected || target.matches(":active"))) event.preventDefault();
});
