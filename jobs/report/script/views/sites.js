// Every site, with its verdicts.
import { ascending, asWords, countOf, dayOrUndated, memoised, number, VERDICT_SETS } from "../about.js";
import { state, toSite, toThisView } from "../address.js";
import { dataTable, h, link, rowHead } from "../dom.js";
import { saveCsv } from "../download.js";
import { groupFilter, mandateFilter, periodFilter, searchFilter, verdictFilter } from "../filters.js";
import { selectSites, stanceOf } from "../select.js";
import { badge, emptyNote, markCell, paged, slantedHead, toolbar, verdictKey } from "../widgets.js";

const SITES_A_PAGE = 50;
const lowerNames = memoised((names) => names.map((name) => name.toLowerCase()));

export async function sitesView(law) {
  const rows = law.rowsIn(state.period);
  const sites = sortedSites(law, rows, await selectSites(law, state));
  const [shown, pager] = paged(sites, SITES_A_PAGE);
  const heads = [
    sortingHead("th", "name", "Site"),
    sortingHead("th.count", "rank", "Lead rank"),
    sortingHead("th.count", "-gaps", law.gapsName),
    sortingHead("th.count.wide", "-documents", "Documents"),
    sortingHead("th.wide", "-captured", "Captured"),
    ...law.rules.map(({ title, mandate }) => slantedHead(title, link(toThisView({ mandate, verdict: "gap" }), title))),
    h("td.spare"),
  ];
  const table = dataTable(
    "Sites",
    heads,
    shown.map((site) => siteRow(law, site, rows[site])),
  );
  const total = sites.length < law.names.length ? ` of ${number(law.names.length)}` : "";
  return {
    title: "Sites",
    filters: [searchFilter(), mandateFilter(law), verdictFilter(law), periodFilter(), groupFilter(law)],
    results: [
      toolbar(`${countOf(sites.length, "site")}${total}`, () => saveSites(law, rows, sites)),
      furtherConditions(),
      sites.length ? h("div.card.grid", table, verdictKey(law)) : emptyNote("No site fits."),
      pager,
    ],
  };
}

/** Removable tags for the filters that another view's link has set, and that no menu shows. */
function furtherConditions() {
  const { status, category, receiver, stance, practice, omitted } = state;
  const conditions = [
    status && [`Has a document set aside as ${asWords(status)}`, { status: null }],
    category && [
      `${stanceOf(stance).name}: ${asWords(category)} → ${asWords(receiver)}`,
      { category: null, receiver: null, stance: null },
    ],
    practice && [`Describes: ${practice}`, { practice: null }],
    omitted && [`Left out of the leads as ${omitted}`, { omitted: null }],
  ].filter(Boolean);
  const chips = conditions.map(([words, without]) =>
    h("li", h("a", { href: toThisView(without), title: "Remove" }, words, " ×")),
  );
  return chips.length > 0 && h("ul.chips", chips);
}

function gapsOf(law, row) {
  return row < 0 ? [] : law.rules.filter((_, place) => VERDICT_SETS.gap.verdicts.includes(law.verdict(row, place)));
}

function sortedSites(law, rows, sites) {
  const [{ ranks }, names] = [law.ranking, lowerNames(law.names)];
  const keys = new Map([
    ["name", (site) => names[site]],
    ["rank", (site) => ranks[site] || law.names.length + (rows[site] < 0 ? 2 : 1)],
    ["gaps", (site) => gapsOf(law, rows[site]).length],
    ["documents", (site) => law.sites.column("documents")[site]],
    ["captured", (site) => law.standings.column("day")[rows[site]] ?? ""],
  ]);
  const sign = state.sort?.startsWith("-") ? -1 : 1;
  const keyOf = keys.get(state.sort?.replace("-", "")) ?? keys.get("rank");
  const keyed = sites.map((site) => ({ site, key: keyOf(site) }));
  return keyed.sort((one, other) => sign * ascending(one.key, other.key)).map(({ site }) => site);
}

/** A heading that sorts its column. `first` is the order of a first click: a key, after a minus for largest first. */
function sortingHead(selector, first, words) {
  const [current, key] = [state.sort ?? "rank", first.replace("-", "")];
  const isSorted = current.replace("-", "") === key;
  const isDescending = current.startsWith("-");
  const sort = isSorted ? `${isDescending ? "" : "-"}${key}` : first;
  const attributes = { scope: "col", "aria-sort": isSorted && (isDescending ? "descending" : "ascending") };
  return h(selector, attributes, h("a", { id: `sort-${key}`, href: toThisView({ sort }) }, words));
}

function siteRow(law, site, row) {
  const [name, day, rank] = [law.names[site], law.standings.column("day")[row], law.ranking.ranks[site]];
  const { mandate, category, receiver, practice, status } = state;
  const on = state.period && day;
  const tab = category || practice ? "sharing" : status && "timeline";
  const head = link(toSite(name, { on, tab, mandate, category, receiver, practice }), name);
  const documents = h(
    "td.count.wide",
    link(toSite(name, { tab: "timeline" }), number(law.sites.column("documents")[site])),
  );
  if (row < 0) {
    const why = h("td.wide.muted", { colspan: law.rules.length + 2 }, "Nothing judged");
    return h("tr", rowHead(head, h("p.narrow", "Nothing judged")), h("td"), h("td"), documents, why);
  }
  const gaps = gapsOf(law, row).map((rule) => rule.title);
  const listed = `${law.gapsName}: ${gaps.join("; ")}`;
  const inWords = mandate ? badge(law.verdict(row, law.place(mandate))) : gaps.length > 0 && listed;
  return h(
    "tr",
    rowHead(head, h("p.narrow", h("span.day", dayOrUndated(day)), inWords)),
    h("td.count", rank ? number(rank) : ""),
    h("td.count", number(gaps.length)),
    documents,
    h("td.wide.day", dayOrUndated(day)),
    law.rules.map((rule, place) =>
      markCell(law.verdict(row, place), rule.title, toSite(name, { on, mandate: rule.mandate })),
    ),
    h("td.spare"),
  );
}

function saveSites(law, rows, sites) {
  const [days, { ranks }] = [law.standings.column("day"), law.ranking];
  const lines = sites.map((site) => {
    const verdicts = law.rules.map((_, place) => (rows[site] < 0 ? null : law.verdict(rows[site], place)));
    return [law.names[site], law.id, days[rows[site]], ranks[site] || null, ...verdicts];
  });
  saveCsv("sites-shown.csv", ["site", "law", "captured_at", "rank", ...law.rules.map((rule) => rule.mandate)], lines);
}
