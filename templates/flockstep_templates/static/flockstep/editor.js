// The feature editor: starters, column names, dry runs and a draft that survives a reload.

window.addEventListener("load", () => {
  const form = document.getElementById("editor");
  const editor = ace.edit(form.querySelector(".django-ace-widget > div"));
  const draftKey = `draft:${location.pathname}${location.search}`;
  const replaceAll = (text) => editor.setValue(text, -1); // unlike the session's, it can be undone

  editor.setOptions({ enableKeyboardAccessibility: true, textInputAriaLabel: "Source", showFoldWidgets: false });
  editor.renderer.setScrollMargin(8, 8);
  editor.renderer.setPadding(8);
  const draft = sessionStorage.getItem(draftKey);
  if (draft) replaceAll(draft);
  editor.on("change", () => {
    sessionStorage.setItem(draftKey, editor.getValue());
    editor.session.clearAnnotations();
  });
  // The draft goes only once the server has the feature, and sends us on to its page.
  form.addEventListener("htmx:afterRequest", ({ detail }) => {
    if (detail.xhr.getResponseHeader("HX-Redirect")) sessionStorage.removeItem(draftKey);
  });
  for (const failure of ["htmx:sendError", "htmx:responseError"]) {
    document.addEventListener(failure, () => document.getElementById("connection-lost").scrollIntoView({ block: "nearest" }));
  }

  editor.commands.addCommand({
    name: "try",
    bindKey: { win: "Ctrl-Enter", mac: "Command-Enter|Ctrl-Enter" },
    exec: () => document.getElementById("try").click(),
  });

  document.addEventListener("click", ({ target }) => {
    if (target.dataset.starter) replaceAll(target.dataset.starter);
    else if (target.dataset.column) editor.insert(JSON.stringify(target.dataset.column));
    else return;
    editor.focus();
  });

  const results = document.getElementById("dry-run");
  results.addEventListener("htmx:afterSwap", () => {
    const verdict = results.querySelector("#verdict");
    const line = results.querySelector("[data-line]")?.dataset.line;
    verdict?.scrollIntoView({ block: "nearest" });
    if (line) editor.session.setAnnotations([{ row: line - 1, type: "error", text: verdict.innerText }]);
  });
});
