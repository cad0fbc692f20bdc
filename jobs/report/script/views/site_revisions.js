// A site's revisions with their changes and edits, its verdicts on each date, and all its documents.
import { ascending, countOf, dayOrUndated, groupBy, number } from "../about.js";
import { accuracyOf } from "../accuracy.js";
import { state, toSite } from "../address.js";
import { rowsOf, withDetails } from "../data.js";
import { dataTable, h, link, rowHead, section } from "../dom.js";
import { choice } from "../filters.js";
import { asTitle } from "../names.js";
import { emptyNote, markCell, paged, slantedHead, tag, verdictKey } from "../widgets.js";
import { changeItem, editItem, quotedChange, quotedEdit } from "./change.js";

const REVISIONS_A_PAGE = 5;
const EDITS_UNFOLDED = 3;
const REVISION_ORDERS = [
  ["", "The worst first"],
  ["latest", "The latest first"],
];

export async function revisionsTab(law, site) {
  const revisions = await revisionsOf(site);
  const asked = revisions.findIndex((revision) => revision.after === state.after);
  if (asked >= 0) state.page ??= String(1 + Math.floor(asked / REVISIONS_A_PAGE));
  const [shown, pager] = paged(revisions, REVISIONS_A_PAGE);
  const cards = await Promise.all(shown.map((each) => revisionCard(law, site, each, each === revisions[asked])));
  const sections = [
    cards.length ? [accuracyOf("changes", "edits"), cards, pager] : emptyNote("No revision was seen."),
    site.standings.length > 0 && section("Verdicts on each date", verdictGrid(law, site), verdictKey(law)),
    section("Documents", documentTable(site)),
  ];
  const filters = [revisions.length > 1 && choice("order", "Revisions", REVISION_ORDERS)];
  return { filters, results: h("div.stack", sections) };
}

/** The site's revisions, by their gravest firm change for the worse and then by their weightiest firm edit. */
async function revisionsOf(site) {
  const edits = (await Promise.all(site.documents.map((doc) => rowsOf(doc, "edits")))).flat();
  const rows = [...(await withDetails(site.changes)), ...edits];
  const revisions = [...groupBy(rows, (row) => row.revision ?? row.after).values()].map((own) => {
    const highest = (name) => own.reduce((top, row) => Math.max(top, (!row.doubt && row[name]) || 0), 0);
    const [changes, ofText] = [own.filter((row) => row.change), own.filter((row) => !row.change)];
    ofText.sort((one, other) => one.rank - other.rank);
    const { before, after } = ofText[0] ?? changes[0];
    return { before, after, changes, edits: ofText, gravity: highest("gravity"), weight: highest("weight") };
  });
  revisions.sort((one, other) => ascending(other.after, one.after));
  if (state.order === "latest") return revisions;
  return revisions.sort((one, other) => other.gravity - one.gravity || other.weight - one.weight);
}

async function revisionCard(law, site, { before, after, changes, edits }, isTarget) {
  const quoted = await Promise.all(changes.map(quotedChange));
  const [worse, others] = [true, false].map((isWorse) =>
    quoted.filter((change) => change.gravity > 0 === isWorse).map((change) => changeItem(law, change)),
  );
  const ofText = await Promise.all(edits.map(async (edit) => editItem(site.name, await quotedEdit(site.number, edit))));
  const folded = (items, noun) => items.length > 0 && h("details", h("summary", countOf(items.length, noun)), items);
  return h(
    "section.card.revision",
    isTarget ? { "data-target": true, tabindex: -1 } : {},
    h(
      "header",
      h("h2", `Between ${before} and ${after}`),
      worse.length > 0 && tag(`${worse.length} for the worse`, "bad"),
    ),
    worse,
    folded(others, worse.length ? "other change" : "change"),
    ofText.length > 0 && h("h3", "Edits, the weightiest first"),
    ofText.slice(0, EDITS_UNFOLDED),
    folded(ofText.slice(EDITS_UNFOLDED), "more edit"),
  );
}

function verdictGrid(law, { name, standings }) {
  const newestFirst = [...standings].reverse();
  const heads = newestFirst.map(({ day }) =>
    slantedHead(dayOrUndated(day), link(toSite(name, { on: day }), dayOrUndated(day))),
  );
  const rows = law.rules.map(({ title, mandate }, place) => {
    const cells = newestFirst.map(({ row, day }) =>
      markCell(law.verdict(row, place), title, toSite(name, { on: day, mandate })),
    );
    return h("tr", rowHead(title), cells, h("td.spare"));
  });
  return h("div.timeline", dataTable("Verdicts on each date", ["Latest first", ...heads, h("td.spare")], rows));
}

function documentTable({ name, documents, standings }) {
  const deciding = new Set(standings.flatMap((standing) => standing.documents));
  const rows = documents.map((doc) => {
    const role = deciding.has(doc)
      ? "Judged"
      : "Judged, but decides no verdict: cut off, another edition, or outweighed";
    const status = doc.status === "ok" ? role : `${asTitle(doc.status)}: ${doc.reason}`;
    return h(
      "tr",
      h("th.day", { scope: "row" }, link(toSite(name, { doc: doc.doc_id }), dayOrUndated(doc.captured_at))),
      h("td", status, doc.is_state_notice && "; a state notice", doc.partial && `; read in part: ${doc.partial}`),
      h("td.count", number(doc.words ?? 0)),
      h("td.day", h("code", { title: doc.sha256 }, doc.sha256?.slice(0, 12))),
    );
  });
  return dataTable("Documents", ["Captured", "Status", "#Words", "SHA-256"], rows.reverse());
}
