// Shows the view that the address names.
import { about } from "./about.js";
import { keepAside, readAddress, state, toView } from "./address.js";
import { countUnsaved, hasDecisionsUnder, readDecisions, review, showDecisions } from "./decisions.js";
import { byId, h, link, muted, notice, setChildren } from "./dom.js";
import { choice } from "./filters.js";
import { loadLaw } from "./law.js";
import { holdPlace, watchPlace } from "./place.js";
import { drawCharts } from "./plot.js";
import { changesView } from "./views/changes.js";
import { concernsView } from "./views/concerns.js";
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
  ["concerns", { name: "Concerns", make: concernsView, takes: ["group"] }],
  ["sites", { name: "Sites", make: sitesView, takes: ["group", "period"] }],
  ["trends", { name: "Trends", make: trendsView, takes: ["group"] }],
  ["changes", { name: "Changes", make: changesView, takes: ["group", "period"] }],
  ["sharing", { name: "Sharing", make: sharingView, takes: ["group"] }],
  ["method", { name: "Method", make: methodView, takes: [] }],
  ["site", { make: siteView }],
]);
let latestTurn = 0;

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
  if (state.view === "contradictions") Object.assign(state, { view: "concerns", concern: "contradiction" });
  const isOffered = VIEWS.has(state.view) && (about.lake || state.view === "method");
  if (!isOffered) state.view = about.lake ? "overview" : "site";
  const isKnown = about.laws.some((rules) => rules.law === state.law);
  const lawNote = state.law && !isKnown && `This report has no law “${state.law}”, so it shows another.`;
  if (!isKnown) delete state.law;
  // Loading a law drops the decisions under it that have reached the lake.
  await Promise.all(about.laws.filter(hasDecisionsUnder).map((rules) => loadLaw(rules.law)));
  const law = await loadLaw(state.law ?? about.laws[0].law);
  const lacks = state.mandate && law.place(state.mandate) < 0;
  const mandateNote =
    lacks &&
    `This law does not ask for “${about.titles[state.mandate] ?? state.mandate}”, so all that it asks for is shown.`;
  if (lacks) keepAside("mandate");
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
  const restore = holdPlace({ isInPlace: type === "results" });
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
  restore();
  document.body.ariaBusy = "false";
}

/** Shows what another tab has decided. */
function showStoredDecisions() {
  readDecisions();
  showDecisions();
}

watchPlace();
addEventListener("hashchange", show);
addEventListener("results", show);
addEventListener("storage", showStoredDecisions);
addEventListener("focus", showStoredDecisions);
addEventListener("beforeunload", (event) => !review.isStored && countUnsaved() > 0 && event.preventDefault());
matchMedia("(prefers-color-scheme: dark)").addEventListener(
  "change",
  () => document.querySelector("canvas") && show({ type: "results" }),
);
byId("skip").addEventListener("click", () => byId("main").focus());
showStoredDecisions();
show();
