// Finds the rows behind what a list says of a site, for its page and for downloads.
import { ascending } from "./about.js";
import { documentsOf, rowsOf } from "./data.js";
import { quoteAt } from "./quotes.js";
import { stanceOf } from "./select.js";

export const MOST_QUOTED = 5;

/**
 * Maps items, which each have a `doc`, one at a time and in the order of their pieces of `table`.
 * So each piece is loaded once, however many items there are.
 */
export async function mapByPiece(items, table, make) {
  const pieceOf = (at) => items[at].doc?.[table][0] ?? "";
  const made = [];
  for (const at of [...items.keys()].sort((one, other) => ascending(pieceOf(one), pieceOf(other)))) {
    made[at] = await make(items[at]);
  }
  return made;
}

/** Returns rows that have a `site` and the place of a `document` there, each with that `doc`. */
export async function withDocuments(rows) {
  const found = [];
  for (const at of [...rows.keys()].sort((one, other) => rows[one].site - rows[other].site)) {
    found[at] = { ...rows[at], doc: (await documentsOf(rows[at].site))[rows[at].document] };
  }
  return found;
}

/** The table and the test of the rows that the address's filters claim of a site, or null if they claim nothing. */
export function claimOf(law, { mandate, category, receiver, stance, practice, company, term, value }) {
  const isCell = (row) => row.category === category && row.receiver_kind === receiver && stanceOf(stance).holds(row);
  if (category) return ["sharing", isCell];
  if (practice) return ["practices", (row) => row.label === practice];
  if (company) return ["third_parties", (row) => row.company === company];
  if (term) return ["terms", (row) => row.term === term && row.value === value];
  return mandate ? ["findings", (row) => row.law === law.id && row.mandate === mandate] : null;
}

/** Maps each site to the quote that shows a claim. `documents` have a row for each `site` and `document`. */
export async function quotesOfClaim([table, isClaimed], documents) {
  const cited = await mapByPiece(await withDocuments(documents), table, async (item) => {
    const row = (await rowsOf(item.doc, table)).find(isClaimed);
    const positions = row ? (row.evidence ?? [row.position]) : [];
    const isOther = table === "findings" && row?.verdict !== item.verdict;
    return { ...item, positions: isOther ? [] : positions.slice(0, MOST_QUOTED) };
  });
  const quotes = await mapByPiece(cited, "segments", ({ doc, positions }) => quoteAt(doc, positions));
  return new Map(cited.map(({ site }, at) => [site, quotes[at]]).filter(([, quote]) => quote));
}
