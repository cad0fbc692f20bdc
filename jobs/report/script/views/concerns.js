// What the latest policies say that the law forbids or finds too little, and where they contradict themselves.
import { about, countOf, dayOrUndated, groupBy, number } from "../about.js";
import { accuracyOf } from "../accuracy.js";
import { state, toSite } from "../address.js";
import { loadList, rowsOf } from "../data.js";
import { h, joined, link } from "../dom.js";
import { saveRows } from "../download.js";
import { MOST_QUOTED, mapByPiece, withDocuments } from "../evidence.js";
import { choice, groupFilter, searchFilter } from "../filters.js";
import { asWords } from "../names.js";
import { quotation, quoteAt } from "../quotes.js";
import { CONTRADICTION, selectConcerns } from "../select.js";
import { countOfSites, emptyNote, omissionWords, paged, tag, toolbar } from "../widgets.js";

const CONCERNS_A_PAGE = 10;

export const concernTitle = (law, concern) =>
  concern === CONTRADICTION ? "It denies in one place what it admits in another" : (law.concerns[concern] ?? concern);

export async function concernsView(law) {
  const [all, rows] = [await selectConcerns(law, { group: state.group }), await selectConcerns(law, state)];
  const [shown, pager] = paged(rows, CONCERNS_A_PAGE);
  const omitted = await loadList(`omitted/${law.id}`);
  const cards = (await quotedConcerns(law, shown)).map((row) => {
    const why = omitted.where("site", row.site).map(({ reason }) => tag(omissionWords(reason), "warn"));
    return h("section.card", h("header", h("h2", link(toSite(row.name), row.name)), why), concernItem(row));
  });
  const kinds = [...groupBy(all, (row) => row.concern)].map(([concern, ofKind]) => [
    concern,
    `${concernTitle(law, concern)} (${number(ofKind.length)})`,
  ]);
  const unread = !about.hasSharing && " Contradictions were not looked for: that takes the task flows.";
  const lede =
    "What the latest policies say that this law forbids or finds too little, and where they contradict themselves.";
  return {
    title: "Concerns",
    intro: [h("p.lede", lede, unread), accuracyOf("concerns", "contradictions")],
    filters: [searchFilter(), choice("concern", "Concern", [["", "Any"], ...kinds]), groupFilter(law)],
    results: [
      toolbar(`${countOf(rows.length, "concern")} at ${countOfSites(rows)}`, () => saveConcerns(law, rows)),
      cards.length ? h("div.stack", cards) : emptyNote("No concern fits."),
      pager,
    ],
  };
}

/** Returns rows of `selectConcerns` with their site's `name`, their `doc`, their citation and their quotes. */
export async function quotedConcerns(law, rows) {
  const cited = await mapByPiece(await withDocuments(rows), "concerns", async (row) => {
    const ofLaw = (await rowsOf(row.doc, "concerns")).filter((each) => each.law === law.id);
    return { ...row, name: law.names[row.site], ...ofLaw.find(({ concern }) => concern === row.concern) };
  });
  return mapByPiece(cited, "segments", quotedConcern);
}

/** Adds to a row of `concerns` its `quote`, and to a row of `contradictions` its `title`, `denied` and `quote`. */
export async function quotedConcern(row) {
  if (row.evidence) return { ...row, quote: await quoteAt(row.doc, row.evidence.slice(0, MOST_QUOTED)) };
  const what = ["any", "personal"].includes(row.about) ? "personal information" : `such data (${asWords(row.about)})`;
  return {
    ...row,
    title: `It says both that it does not, and that it does, ${row.act} ${what}`,
    denied: await quoteAt(row.doc, [row.denial]),
    quote: await quoteAt(row.doc, [row.admission]),
  };
}

export function concernItem({ name, doc, title, citation, unfair_if: unfairIf, denied, quote }) {
  return h(
    "article.change",
    h("p.summary", tag(denied ? "Contradiction" : "Concern", "bad"), " ", title),
    h("p.muted.small", joined([citation, `captured ${dayOrUndated(doc.captured_at)}`], " · ")),
    h("div.sides", quotation(name, "Denies", denied), quotation(name, denied ? "Admits" : "The policy says", quote)),
    unfairIf && h("p.muted.small", `No concern if ${unfairIf}.`),
  );
}

async function saveConcerns(law, rows) {
  const lines = (await quotedConcerns(law, rows)).map(({ name, doc, quote, denied, ...row }) => {
    const texts = { quote: quote?.text, denial: denied?.text };
    return { ...row, ...texts, site: name, law: law.id, captured_at: doc.captured_at, doc_id: doc.doc_id };
  });
  const columns = ["site", "law", "concern", "title", "citation", "captured_at", "quote", "denial", "unfair_if"];
  saveRows("concerns-shown.csv", [...columns, "doc_id"], lines);
}
