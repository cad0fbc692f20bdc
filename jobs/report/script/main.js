// Shows the view that the address names, and keeps the reader's place.
import { about } from "./about.js";
import { readAddress, state, toView } from "./address.js";
import { hasDecisionsUnder, readDecisions, review } from "./decisions.js";
import { byId, h, link, muted, notice, setChildren } from "./dom.js";
import { choice } from "./filters.js";
import { loadLaw } from "./law.js";
import { drawCharts } from "./plot.js";
import { changesView } from "./views/changes.js";
import { contradictionsView } from "./views/contradictions.js";
import { leadsView } from "./views/leads.js";
import { methodView } from "./views/method.js";
import { overviewView } from "./views/overview.js";
import { sharingView } from "./views/sharing.js";
import { siteView } from "./views/site.js";
import { sitesView } from "./views/sites.js";
import { trendsView } from "./views/trends.js";

/**
 * `make` returns `title` and `results`, and maybe `intro` and `filters`. `takes` lists the filters that a link keeps.
 */
const VIEWS = new Map([
  ["overview", { name: "Overview", make: overviewView, takes: ["group", "period"] }],
  ["leads", { name: "Leads", make: leadsView, takes: ["group"] }],
  ["sites", { name: "Sites", make: sitesView, takes: ["group", "period"] }],
  ["trends", { name: "Trends", make: trendsView, takes: ["group"] }],
  ["changes", { name: "Changes", make: changesView, takes: ["group", "period"] }],
  ["sharing", { name: "Sharing", make: sharingView, takes: ["group"] }],
  ["contradictions", { name: "Contradictions", make: contradictionsView, takes: ["group"] }],
  ["method", { name: "Method", make: methodView, takes: [] }],
  ["site", { make: siteView }],
]);
let latestTurn = 0;
let lastShown = null;

function navigation() {
  const offered = about.lake ? [...VIEWS].filter(([, view]) => view.name) : [];
  const current = state.view === "site" && about.lake ? "sites" : state.view;
  const ofCase = [
    ["site", { name: "Case file", takes: [] }],
    ["method", VIEWS.get("method")],
  ];
  const links = (about.lake ? offered : ofCase).map(([id, { name, takes }]) => {
    const href = toView(id, Object.fromEntries(takes.map((key) => [key, state[key]])));
    return h("a", { href, "aria-current": id === current && "page" }, name);
  });
  return h("nav", { "aria-label": "Views" }, links);
}

/** Draws the page's header and footer. */
function showFrame(law) {
  const laws = about.laws.map((rules) => [rules.law, rules.name]);
  const chooser = laws.length > 1 ? choice("law", "Law", laws, law.id) : h("p.field", law.name);
  setChildren(
    byId("top"),
    h("div.bar", h("a.brand", { href: toView(about.lake ? "overview" : "site") }, "smallprint"), navigation(), chooser),
  );
  const caveat = "A finding is a model's reading of a text, not a legal conclusion. ";
  setChildren(byId("foot"), muted(caveat, link(toView("method"), "Method and limits")));
}

/** Builds the view that the address names, with a notice for each part of the address that does not apply. */
async function currentView() {
  readAddress();
  const isOffered = VIEWS.has(state.view) && (about.lake || state.view === "method");
  if (!isOffered) state.view = about.lake ? "overview" : "site";
  const isKnown = about.laws.some((rules) => rules.law === state.law);
  const lawNote = state.law && !isKnown && `This report has no law “${state.law}”, so it shows another.`;
  if (!isKnown) delete state.law;
  // Loading a law drops the decisions under it that have reached the lake.
  await Promise.all(about.laws.filter(hasDecisionsUnder).map((rules) => loadLaw(rules.law)));
  const law = await loadLaw(state.law ?? about.laws[0].law);
  const lacks = state.mandate && law.place(state.mandate) < 0;
  const mandateNote = lacks && `This law does not ask for “${state.mandate}”, so all that it asks for is shown.`;
  if (lacks) delete state.mandate;
  const notes = [lawNote, mandateNote].filter(Boolean).map((note) => notice(note));
  try {
    return { law, notes, ...(await VIEWS.get(state.view).make(law)) };
  } catch (error) {
    return { law, notes, ...failedView(error) };
  }
}

const failedView = (error) => ({
  title: "This cannot be shown",
  results: h("p.notice", { role: "alert" }, error.message),
});

/** Draws the current view. An event of the type `results` leaves the controls and the reader's place as they are. */
async function show({ type } = {}) {
  const turn = ++latestTurn;
  document.body.ariaBusy = "true";
  const view = await currentView().catch(failedView);
  if (turn !== latestTurn) return;
  const focused = document.activeElement.id;
  if (type !== "results") {
    if (view.law) showFrame(view.law);
    document.title = `${view.title} · smallprint`;
    setChildren(byId("heading"), h("h1", { tabindex: -1 }, view.title), view.intro, view.notes);
    setChildren(byId("filters"), view.filters).hidden = !view.filters?.some(Boolean);
  }
  document.body.dataset.view = state.view;
  setChildren(byId("results"), view.results);
  drawCharts();
  byId("spoken").textContent = byId("count")?.textContent ?? "";
  if (type !== "results") keepPlace(focused);
  lastShown = { ...state };
  document.body.ariaBusy = "false";
}

/** After a redraw, restores the scroll and the focus, or moves them to the marked sentence. */
function keepPlace(focused) {
  const isElsewhere = ["view", "site", "page"].some((key) => lastShown?.[key] !== state[key]);
  const target = document.querySelector("[data-target]");
  const kept = history.state?.scroll;
  if (isElsewhere) scrollTo(0, 0);
  const control = !isElsewhere && focused && byId(focused);
  if (target) revealTarget(target, { movesPage: !control });
  if (kept !== undefined) scrollTo(0, kept);
  if (lastShown) (control || target || document.querySelector("h1")).focus({ preventScroll: true });
}

/** Scrolls to the marked element. If it lies in a pane that scrolls by itself, the page moves as little as it can. */
function revealTarget(target, { movesPage }) {
  const pane = target.closest(".policy");
  const isInPane = pane && pane.scrollHeight > pane.clientHeight;
  if (isInPane) pane.scrollTop = target.offsetTop - pane.clientHeight / 4;
  if (movesPage) target.scrollIntoView({ block: isInPane ? "nearest" : "center" });
}

/** Scrolls back to the marked sentence on a click of its link, which changes no address and so redraws nothing. */
function revealAgain(event) {
  const target = document.querySelector("[data-target]");
  if (target && event.target.closest("a")?.href === location.href) revealTarget(target, { movesPage: true });
}

const rememberScroll = () => history.replaceState({ scroll: scrollY }, "");
history.scrollRestoration = "manual";
addEventListener("click", rememberScroll, { capture: true });
addEventListener("change", rememberScroll, { capture: true });
addEventListener("click", revealAgain);
addEventListener("hashchange", show);
addEventListener("results", show);
addEventListener("storage", readDecisions);
addEventListener("beforeunload", (event) => !review.isStored && !review.isSaved && event.preventDefault());
matchMedia("(prefers-color-scheme: dark)").addEventListener(
  "change",
  () => document.querySelector("canvas") && show({ type: "results" }),
);
byId("skip").addEventListener("click", () => byId("main").focus());
readDecisions();
show();
