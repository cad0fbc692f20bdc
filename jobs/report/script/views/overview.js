// The first screen: which businesses to look at, what got worse, and the main results.
import { about, countOf, groupBy, number, percent, VERDICTS } from "../about.js";
import { accuracyOf, accuracyOfVerdicts } from "../accuracy.js";
import { state, toScope, toSite, toView } from "../address.js";
import { loadList } from "../data.js";
import { statusOf } from "../decisions.js";
import { countLink, h, joined, link, muted, notice, rowHead } from "../dom.js";
import { groupFilter, periodFilter } from "../filters.js";
import { asWords } from "../names.js";
import { inPeriod, inScope, selectConcerns, selectStandings, UNJUDGED } from "../select.js";
import { emptyNote, verdictKey } from "../widgets.js";
import { concernTitle } from "./concerns.js";

const FIRST_BUSINESSES = 5;
const SET_ASIDE = { not_policy: "with no policy", not_english: "in a language that is not read" };

export async function overviewView(law) {
  const laws = about.laws.filter((rules) => rules.law !== "questions");
  const cards = law.isAsked
    ? [mainResults(law)]
    : [await firstBusinesses(law), await whatGotWorse(law), mainResults(law), await concernCounts(law)];
  return {
    title: laws.length > 1 && !law.isAsked ? `Privacy policies under ${laws.length} laws` : law.name,
    intro: [whatWasRead(law), about.lake.warning && notice(about.lake.warning)],
    filters: [periodFilter(), groupFilter(law)],
    results: h("div.overview", cards),
  };
}

/** The sentence that says how many sites and documents the report covers. */
function whatWasRead(law) {
  const { documents, captured, undated } = about.lake;
  const total = Object.values(documents).reduce((sum, count) => sum + count, 0);
  const unjudged = law.rowsIn().filter((row) => row < 0).length;
  const isFile = law.sites.column("is_file").includes(true);
  const sites = countOf(law.names.length, ...(isFile ? ["site or file", "sites and files"] : ["site"]));
  const span = captured[0] === captured[1] ? `on ${captured[0]}` : `from ${captured[0]} to ${captured[1]}`;
  const aside = Object.entries(documents)
    .filter(([status]) => status !== "ok")
    .map(([status, count]) =>
      link(toView("sites", { status }), `${number(count)} ${SET_ASIDE[status] ?? asWords(status)}`),
    );
  return h(
    "p.lede",
    [link(toView("sites", { sort: "-documents" }), countOf(total, "document")), " from ", link(toView("sites"), sites)],
    captured[0] ? `, captured ${span}${undated ? ` (${number(undated)} undated)` : ""}. ` : ", none of them dated. ",
    aside.length > 0 && ["Set aside: ", joined(aside, ", "), ". "],
    unjudged > 0 && [
      "Nothing was judged for ",
      link(toView("sites", { verdict: UNJUDGED }), countOf(unjudged, "site")),
      ".",
    ],
  );
}

function mainResults(law) {
  const standings = selectStandings(law, state);
  const tallies = law.tally(standings).sort((one, other) => other.gap - one.gap);
  const isGap = law.hasVerdict(null, "gap");
  const withGap = standings.filter(isGap).length;
  const when = state.period ? `at the end of ${state.period}` : "at their latest capture";
  const judged = countOf(standings.length, "judged site");
  const summary = law.isAsked
    ? `The answers of ${judged} ${when}.`
    : [countLink(withGap, toScope("sites", { verdict: "gap" })), ` of ${judged} show a gap ${when}.`];
  const [what, yes] = law.isAsked ? ["Question", "Yes"] : ["Disclosure", "Disclose"];
  const heads = [h("th", what), h("td.shares"), h("th.count", yes), h("th.count", law.gapsName)];
  const table = h("table.results", h("thead", h("tr", heads)), h("tbody", tallies.map(resultRow)));
  const body = standings.length
    ? [muted(about.laws.length > 1 && `${law.name}: `, summary), table, verdictKey(law), accuracyOfVerdicts(law.rules)]
    : emptyNote("No site here has a verdict.");
  return h(
    "section.card",
    h("header", h("h2", "What the policies disclose"), link(toScope("trends", { period: null }), "Over time")),
    body,
  );
}

function resultRow({ rule, ...counts }) {
  const behind = (verdict) => toScope("sites", { mandate: rule.mandate, verdict });
  const slices = Object.entries(VERDICTS)
    .filter(([verdict]) => counts[verdict])
    .map(([verdict, { name }]) => {
      const title = `${name}: ${countOf(counts[verdict], "site")}`;
      const style = `flex-grow: ${counts[verdict]}`;
      return h(`a.${verdict}`, { href: behind(verdict), title, "aria-label": title, style, tabindex: -1 });
    });
  const title = `${number(counts.disclosed)} of ${countOf(counts.assessed, "site")}`;
  const share = counts.assessed
    ? h("a", { href: behind("disclosed"), title }, percent(counts.disclosed / counts.assessed))
    : "–";
  return h(
    "tr",
    rowHead(rule.title),
    h("td.shares", h("div.slices", slices)),
    h("td.count", share),
    h("td.count.gaps", countLink(counts.gap, behind("gap"))),
  );
}

/** The first row that fits of each of the first few sites in a list. The rest of the list is not unpacked into rows. */
function firstOfSites(law, list, dayColumn, fits = () => true) {
  const [sites, days] = ["site", dayColumn].map(list.column);
  const [isInScope, isInPeriod] = [inScope(law, { group: state.group }), inPeriod(state.period)];
  const found = new Map();
  for (let at = 0; at < list.length && found.size < FIRST_BUSINESSES; at++) {
    if (found.has(sites[at]) || !isInPeriod(days[at]) || !isInScope(sites[at])) continue;
    const row = { ...list.row(at), name: law.names[sites[at]] };
    if (fits(row)) found.set(row.site, row);
  }
  return [...found.values()];
}

function rankedItem(place, name, href, summary, details) {
  const why = [h("p", summary), h("p.muted.small", joined(details, " · "))];
  return h("li", h("span.rank", place + 1), h("div", h("h3", link(href, name)), why));
}

/** The businesses with the most pressing leads under any of the laws. In a period, those last captured in it. */
async function firstBusinesses(law) {
  const leads = firstOfSites(law, await loadList("first"), "captured_at", (lead) => statusOf(lead) !== "dismissed");
  const items = leads.map(({ name, law: under, laws, summary, citation, captured_at: day }, place) => {
    const details = [citation, laws > 1 && `under ${laws} laws`, day && `captured ${day}`];
    return rankedItem(place, name, toSite(name, { law: under }), summary, details);
  });
  const title = state.period ? `Look at these first, of those last captured in ${state.period}` : "Look at these first";
  const header = h("header", h("h2", title), link(toScope("leads"), "All leads"));
  const list = items.length ? [h("ol.ranked", items), accuracyOf("leads")] : emptyNote("There is no open lead.");
  return h("section.card.first", header, list);
}

/** The gravest recent changes for the worse, under any of the laws. */
async function whatGotWorse(law) {
  const items = firstOfSites(law, await loadList("worse"), "after").map((row, place) => {
    const { name, before, after, changes } = row;
    const details = [`Between ${before} and ${after}`, changes > 1 && `${changes - 1} more for the worse`];
    const href = toSite(name, { law: row.law, tab: "timeline", after });
    return rankedItem(place, name, href, row.summary ?? law.title(row.mandate), details);
  });
  const title = `What got worse${state.period ? ` in ${state.period}` : ""}`;
  const header = h("header", h("h2", title), link(toScope("changes", { doubt: "worse" }), "All such changes"));
  const none = emptyNote("No firm change for the worse was seen.");
  return h("section.card.worse", header, items.length ? [h("ol.ranked", items), accuracyOf("changes")] : none);
}

/** How many of the latest policies raise each concern. */
async function concernCounts(law) {
  const { group } = state;
  const rows = [...groupBy(await selectConcerns(law, { group }), (row) => row.concern)].map(([concern, ofKind]) => {
    const count = countLink(new Set(ofKind.map((row) => row.site)).size, toView("concerns", { group, concern }));
    return h("tr", rowHead(concernTitle(law, concern)), h("td.count", count));
  });
  const table = h("table", h("thead", h("tr", h("th", "Concern"), h("th.count", "Sites"))), h("tbody", rows));
  return h(
    "section.card.concerns",
    h("header", h("h2", "Concerns in the latest policies"), link(toView("concerns", { group }), "All concerns")),
    rows.length ? [table, accuracyOf("concerns")] : emptyNote("None was raised."),
  );
}
