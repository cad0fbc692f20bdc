// Every site, with its verdicts.
import { about, ascending, countOf, dayOrUndated, memoised, number, VERDICT_SETS } from "../about.js";
import { accuracyOfVerdicts } from "../accuracy.js";
import { state, toSite, toThisView } from "../address.js";
import { loadList } from "../data.js";
import { dataTable, h, link, rowHead } from "../dom.js";
import { saveRows } from "../download.js";
import { claimOf, quotesOfClaim } from "../evidence.js";
import { groupFilter, mandateFilter, periodFilter, searchFilter, verdictFilter } from "../filters.js";
import { asWords, termTitle, valueWords } from "../names.js";
import { selectSites, stanceOf } from "../select.js";
import { badge, emptyNote, markCell, omissionWords, paged, slantedHead, tag, toolbar, verdictKey } from "../widgets.js";

const SITES_A_PAGE = 50;
const lowerNames = memoised((names) => names.map((name) => name.toLowerCase()));

export async function sitesView(law) {
  const rows = law.rowsIn(state.period);
  const sites = sortedSites(law, rows, await selectSites(law, state));
  const [shown, pager] = paged(sites, SITES_A_PAGE);
  const failed = new Set((await loadList(`omitted/${law.id}`)).where("reason", about.failed).map(({ site }) => site));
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
    shown.map((site) => siteRow(law, site, rows[site], failed.has(site))),
  );
  const total = sites.length < law.names.length ? ` of ${number(law.names.length)}` : "";
  return {
    title: "Sites",
    intro: accuracyOfVerdicts(law.rules.filter((rule) => !state.mandate || rule.mandate === state.mandate)),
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
  const { status, category, receiver, stance, practice, company, term, value, omitted } = state;
  const conditions = [
    status && [`Has a document set aside: ${asWords(status)}`, { status: null }],
    category && [
      `${stanceOf(stance).name}: ${asWords(category)} → ${asWords(receiver)}`,
      { category: null, receiver: null, stance: null },
    ],
    practice && [`Describes: ${practice}`, { practice: null }],
    company && [`Names ${company}`, { company: null }],
    term && [`${termTitle(term)}: ${valueWords(term, value)}`, { term: null, value: null }],
    omitted && [omissionWords(omitted), { omitted: null }],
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

function siteRow(law, site, row, hasFailed) {
  const [name, day, rank] = [law.names[site], law.standings.column("day")[row], law.ranking.ranks[site]];
  const { mandate, category, receiver, practice, company, term, value, status } = state;
  const on = state.period && day;
  const tab = category || practice || company ? "sharing" : term ? "terms" : status && "timeline";
  const href = toSite(name, { on, tab, mandate, category, receiver, practice, company, term, value });
  const head = [link(href, name), hasFailed && !state.period && [" ", tag("latest captures failed", "warn")]];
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

/** Downloads the sites with their verdicts, and with the passage that shows what the filters claim of each. */
async function saveSites(law, rows, sites) {
  const [days, documents, { ranks }] = [...["day", "documents"].map(law.standings.column), law.ranking];
  const claim = claimOf(law, state);
  const pages = sites.flatMap((site) => {
    const verdict = state.mandate && rows[site] >= 0 && law.verdict(rows[site], law.place(state.mandate));
    return (documents[rows[site]] ?? []).map((document) => ({ site, document, verdict }));
  });
  const quotes = claim && (await quotesOfClaim(claim, pages));
  const headings = law.rules.map(({ mandate, title }) => `${mandate}: ${title}`);
  const lines = sites.map((site) => ({
    site: law.names[site],
    law: law.id,
    captured_at: days[rows[site]],
    rank: ranks[site] || null,
    quote: quotes?.get(site)?.text,
    ...Object.fromEntries(
      headings.map((name, place) => [name, rows[site] < 0 ? null : law.verdict(rows[site], place)]),
    ),
  }));
  saveRows("sites-shown.csv", ["site", "law", "captured_at", "rank", ...(claim ? ["quote"] : []), ...headings], lines);
}
