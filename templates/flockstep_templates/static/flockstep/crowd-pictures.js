// Nobody may answer about a picture that they can't see. They can still skip it, or report it.

const picturesOf = (screen) => [...screen.querySelectorAll("img")];
const isBroken = (picture) => picture.complete && !picture.naturalWidth;

// The screen is busy, and its answer buttons are off, until all its pictures have loaded.
export function waitForPictures(screen, onLoaded) {
  function update() {
    const pictures = picturesOf(screen);
    const isWaiting = pictures.some((picture) => !picture.complete || isBroken(picture));
    const notice = screen.querySelector("[data-unloaded]");
    screen.ariaBusy = isWaiting;
    notice.hidden = !isWaiting || (notice.hidden && !pictures.some(isBroken));
    for (const button of screen.querySelectorAll("[data-answer], button.primary")) button.disabled = isWaiting;
    if (!isWaiting) onLoaded();
  }

  if (!picturesOf(screen).length) return;
  for (const outcome of ["load", "error"]) screen.addEventListener(outcome, update, { capture: true });
  update();
}

export function retryPictures(screen) {
  for (const picture of picturesOf(screen).filter(isBroken)) picture.setAttribute("src", picture.src);
}
