// A document's terms, each with the passage that gives it.
import { groupBy } from "../about.js";
import { accuracyOf } from "../accuracy.js";
import { state } from "../address.js";
import { rowsOf } from "../data.js";
import { h, section } from "../dom.js";
import { termTitle, valueWords } from "../names.js";
import { quotation, quoteAt } from "../quotes.js";
import { emptyNote } from "../widgets.js";
import { documentName } from "./site_case.js";

/** The rows of `terms` that the document states, in the order of the terms. */
export const statedTerms = async (doc) => (await rowsOf(doc, "terms")).filter((row) => row.evidence.length);

export async function termsTab(_, site) {
  const sections = await Promise.all(site.shown.map((doc) => termsSection(site.name, doc)));
  return { results: [accuracyOf("terms"), h("div.stack", sections)] };
}

async function termsSection(name, doc) {
  const stated = await statedTerms(doc);
  const quotes = await Promise.all(stated.map((row) => quoteAt(doc, row.evidence.slice(0, 1))));
  const quoted = stated.map((row, at) => ({ ...row, quote: quotes[at] }));
  const items = [...groupBy(quoted, (row) => row.term)].map(([term, rows]) => {
    const passages = [...groupBy(rows, (row) => row.quote.at).values()].map((together) => {
      const values = together.map((row) => valueWords(term, row.value)).join(", ");
      const figure = quotation(name, h("strong", values), together[0].quote);
      const isAsked = term === state.term && together.some((row) => row.value === state.value);
      return h("div", isAsked ? { "data-target": true, tabindex: -1 } : {}, figure);
    });
    return h("article.finding", h("h3", termTitle(term)), passages);
  });
  const unstated = [...groupBy(await rowsOf(doc, "terms"), (row) => row.term).keys()]
    .filter((term) => !stated.some((row) => row.term === term))
    .map(termTitle);
  return section(
    `Terms: ${documentName(doc).toLowerCase()}`,
    items.length ? items : emptyNote("No term was read."),
    unstated.length > 0 && h("p.muted.small", `Not found: ${unstated.join("; ")}.`),
  );
}
