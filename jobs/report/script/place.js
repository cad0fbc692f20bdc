// Keeps the reader's place: the scroll, the open folds and the focus, after a redraw and after Back.
import { state } from "./address.js";
import { byId } from "./dom.js";

const allFolds = () => [...document.querySelectorAll("main details")];
const allLinks = () => [...document.querySelectorAll("main a")];
const policyPane = () => document.querySelector(".policy") ?? {};
let lastShown = null;

/** Writes the reader's place into the browser's history, unless the page does not yet show the address. */
function rememberPlace() {
  if (document.body.ariaBusy === "true" || lastShown?.hash !== location.hash) return;
  const place = {
    scroll: scrollY,
    pane: policyPane().scrollTop,
    folds: allFolds().map((fold) => fold.open),
    link: allLinks().indexOf(document.activeElement),
  };
  history.replaceState(place, "");
}

/** Returns a function to call after the redraw. With `isInPlace`, that leaves the scroll and the controls alone. */
export function holdPlace({ isInPlace }) {
  const { id, dataset } = document.activeElement;
  const folds = allFolds().map((fold) => fold.open);
  return () => {
    if (!isInPlace) restorePlace(dataset.thenFocus ?? id, dataset.thenFocus && folds);
    lastShown = { ...state, hash: location.hash };
  };
}

function restorePlace(focused, folds) {
  const isElsewhere = ["view", "site", "page"].some((key) => lastShown?.[key] !== state[key]);
  const [target, kept] = [document.querySelector("[data-target]"), history.state];
  for (const [at, fold] of allFolds().entries()) fold.open = (kept?.folds ?? folds)?.[at] ?? fold.open;
  if (isElsewhere) scrollTo(0, 0);
  const control = !isElsewhere && focused && byId(focused);
  if (target) revealTarget(target, { movesPage: !control });
  if (kept) {
    scrollTo(0, kept.scroll);
    policyPane().scrollTop = kept.pane;
  }
  const next = control || allLinks()[kept?.link] || target || document.querySelector("h1");
  if (lastShown) next.focus({ preventScroll: true });
}

/** Scrolls to the marked element. If it lies in a pane that scrolls by itself, the page moves as little as it can. */
function revealTarget(target, { movesPage }) {
  const pane = target.closest(".policy");
  const isInPane = pane && pane.scrollHeight > pane.clientHeight;
  if (isInPane) pane.scrollTop = target.offsetTop - pane.clientHeight / 4;
  const block = isInPane ? "nearest" : target.offsetHeight > innerHeight / 2 ? "start" : "center";
  if (movesPage) target.scrollIntoView({ block });
}

/** Scrolls back to the marked sentence on a click of its link, which changes no address and so redraws nothing. */
function revealAgain(event) {
  const target = document.querySelector("[data-target]");
  if (target && event.target.closest("a")?.href === location.href) revealTarget(target, { movesPage: true });
}

export function watchPlace() {
  history.scrollRestoration = "manual";
  for (const type of ["click", "change", "toggle", "scrollend"]) addEventListener(type, rememberPlace, true);
  addEventListener("click", revealAgain);
}
