// The first screen: what was read, the main results, and which businesses to look at.
import { about, asTitle, asWords, countOf, groupBy, number, percent, VERDICTS } from "../about.js";
import { state, toScope, toSite, toView } from "../address.js";
import { countLink, h, joined, link, muted, notice, rowHead } from "../dom.js";
import { groupFilter, periodFilter } from "../filters.js";
import { selectChanges, selectContradictions, selectLeads, selectStandings, UNJUDGED } from "../select.js";
import { countOfSites, emptyNote, verdictKey } from "../widgets.js";

const FIRST_BUSINESSES = 5;
const SET_ASIDE = { not_policy: "with no policy", not_english: "not in English" };

export async function overviewView(law) {
  const { group, period } = state;
  const [changes, contradictions] = await Promise.all([
    selectChanges(law, { group, period, doubt: "firm" }),
    selectContradictions(law, { group }),
  ]);
  const first = !law.isAsked && firstBusinesses(law);
  const columns = [mainResults(law), h("div.stack", first, alsoFound(changes, contradictions))];
  return {
    title: law.name,
    intro: [whatWasRead(law), about.lake.warning && notice(about.lake.warning)],
    filters: [periodFilter(), groupFilter(law)],
    results: h("div.overview", columns),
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
  const body = standings.length ? [muted(summary), table, verdictKey(law)] : emptyNote("No site here has a verdict.");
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

function firstBusinesses(law) {
  const businesses = selectLeads(law, { group: state.group });
  const items = businesses.slice(0, FIRST_BUSINESSES).map(({ name, rank, leads: [top, ...others] }) => {
    const more = others.length > 0 && ` · ${countOf(others.length, "more lead")}`;
    const why = [h("p", top.summary), h("p.muted.small", top.citation, more)];
    return h("li", h("span.rank", rank), h("div", h("h3", link(toSite(name), name)), why));
  });
  const all = link(
    toView("leads", { group: state.group }),
    `All ${countOf(businesses.length, "business", "businesses")}`,
  );
  const header = h("header", h("h2", "Look at these first"), items.length > 0 && all);
  return h("section.card.first", header, items.length ? h("ol.ranked", items) : emptyNote("There is no open lead."));
}

/** Links to the changes and the contradictions, with their counts. */
function alsoFound(changes, contradictions) {
  const kinds = [...groupBy(changes, (row) => row.change)].sort((one, other) => other[1].length - one[1].length);
  const chip = (href, count, words) => h("li", link(href, h("strong", number(count)), ` ${words}`));
  const chips = kinds.map(([change, rows]) =>
    chip(toScope("changes", { change, doubt: "firm" }), rows.length, asWords(change)),
  );
  const contradicting = link(toView("contradictions", { group: state.group }), countOfSites(contradictions));
  return h(
    "section.card",
    h(
      "header",
      h("h2", asTitle(state.period ? `changes in ${state.period}` : "changes")),
      link(toScope("changes"), "All changes"),
    ),
    chips.length ? h("ul.chips", chips) : muted("No firm change was seen."),
    contradictions.length > 0 && muted("The latest policy may contradict itself at ", contradicting, "."),
  );
}
