// Businesses by rank, each with its leads.
import { countOf, groupBy, number } from "../about.js";
import { accuracyOf } from "../accuracy.js";
import { state, toSite, toThisView, toView } from "../address.js";
import { loadList, withDetails } from "../data.js";
import { sheetCellsOf } from "../decisions.js";
import { h, joined, link, muted } from "../dom.js";
import { saveRows } from "../download.js";
import { choice, groupFilter, mandateFilter, namedOptions, periodFilter, searchFilter } from "../filters.js";
import { selectLeads } from "../select.js";
import { emptyNote, toolbar } from "../widgets.js";
import { leadItem, quotedLeads } from "./lead.js";

const BUSINESSES_A_STEP = 20;
const LEADS_UNFOLDED = 2;
const DECISIONS = [
  ["", "Not dismissed"],
  ["undecided", "Undecided"],
  ["confirmed", "Confirmed or other"],
  ["dismissed", "Dismissed"],
  ["all", "All"],
];

export async function leadsView(law) {
  const businesses = selectLeads(law, state);
  // The list grows instead of turning pages, since each dismissal would move an unseen business to an earlier page.
  const shown = Math.max(Number.parseInt(state.shown, 10) || 0, BUSINESSES_A_STEP);
  const cards = await Promise.all(
    businesses.slice(0, shown).map((business, place) => businessCard(law, business, place)),
  );
  const leads = businesses.reduce((sum, business) => sum + business.leads.length, 0);
  const count = `${countOf(leads, "lead")} at ${countOf(businesses.length, "business", "businesses")}`;
  const more = h(
    "a.button",
    { href: toThisView({ shown: shown + BUSINESSES_A_STEP }), "data-then-focus": `business-${shown}` },
    "Show more",
  );
  const kinds = law.leads.map((lead) => lead.kind);
  return {
    title: "Leads",
    intro: [
      h("p.lede", "Read each passage, then confirm or dismiss the lead. Save your decisions when you are done."),
      accuracyOf("leads"),
    ],
    filters: [
      searchFilter(),
      mandateFilter(law),
      choice("kind", "Kind", namedOptions("Any", kinds)),
      choice("decision", "Decision", DECISIONS),
      periodFilter("Captured in", "Any period"),
      groupFilter(law),
    ],
    results: [
      toolbar(count, () => saveLeads(law, businesses)),
      cards.length ? h("div.stack", cards) : emptyNote("No lead fits."),
      businesses.length > shown && h("p.pager", more),
      await omittedSites(law),
    ],
  };
}

async function businessCard(law, { name, rank, leads }, place) {
  const items = (await quotedLeads(law, leads)).map(leadItem);
  const folded = items.splice(LEADS_UNFOLDED);
  return h(
    "section.card.business",
    h(
      "header",
      h("h2", rank && h("span.rank", number(rank)), h("a", { id: `business-${place}`, href: toSite(name) }, name)),
    ),
    items,
    folded.length > 0 && h("details", h("summary", countOf(folded.length, "more lead")), folded),
  );
}

/** A line that counts the sites which get no leads, by reason. */
async function omittedSites(law) {
  const reasons = groupBy((await loadList(`omitted/${law.id}`)).rows(), (row) => row.reason);
  const links = [...reasons].map(([omitted, rows]) => [
    link(toView("sites", { omitted }), countOf(rows.length, "site")),
    ` (${omitted})`,
  ]);
  return links.length > 0 && muted("With no leads, or only those of an earlier capture: ", joined(links, "; "), ".");
}

async function saveLeads(law, businesses) {
  const ranked = businesses.flatMap(({ rank, leads }) =>
    leads.map((lead) => ({ ...lead, ...sheetCellsOf(lead), rank })),
  );
  const rows = (await withDetails(ranked)).map((lead) => ({
    ...lead,
    site: lead.name,
    title: law.title(lead.mandate),
  }));
  const columns = [
    "rank",
    "site",
    "law",
    "mandate",
    "title",
    "kind",
    "summary",
    "decision",
    "note",
    "captured_at",
    "citation",
  ];
  const details = ["passage", "priority", "source", "url", "sha256", "doc_id", "as_exported"];
  saveRows("leads-shown.csv", [...columns, ...details], rows);
}
