// Policies that deny in one place what they admit in another.
import { about, asWords, countOf, dayOrUndated } from "../about.js";
import { state, toSite } from "../address.js";
import { documentsOf, loadList, rowsOf } from "../data.js";
import { h, link } from "../dom.js";
import { saveRows } from "../download.js";
import { choice, groupFilter, namedOptions, searchFilter } from "../filters.js";
import { selectContradictions } from "../select.js";
import { countOfSites, emptyNote, paged, passage, toolbar } from "../widgets.js";

const CONTRADICTIONS_A_PAGE = 10;

export async function contradictionsView(law) {
  const [all, rows] = [await loadList(`contradictions/${law.area}`), await selectContradictions(law, state)];
  const [shown, pager] = paged(rows, CONTRADICTIONS_A_PAGE);
  const cards = (await Promise.all(shown.map((row) => withSentences(law, row)))).map((row) =>
    h("section.card", h("h2", link(toSite(row.site), row.site)), contradictionItem(row)),
  );
  const cure = "Run smallprint annotate with the task flows and a model that was trained on sharing.";
  const none = emptyNote(about.hasSharing ? "No contradiction was found here." : `None was looked for. ${cure}`);
  return {
    title: "Contradictions",
    intro: h(
      "p.lede",
      "Latest policies that seem to deny what they admit elsewhere. Read both passages in their place.",
    ),
    filters: [searchFilter(), choice("act", "About", namedOptions("Anything", all.column("act"))), groupFilter(law)],
    results: [
      toolbar(`${countOf(rows.length, "contradiction")} at ${countOfSites(rows)}`, () => saveContradictions(law, rows)),
      cards.length ? h("div.stack", cards) : none,
      pager,
    ],
  };
}

async function withSentences(law, row) {
  const doc = (await documentsOf(row.site))[row.document];
  return quotedContradiction(law.names[row.site], doc, await rowsOf(doc, "segments"), row);
}

/** A contradiction with the text of its two sentences, its site's name and its document. */
export function quotedContradiction(site, { doc_id, captured_at }, segments, row) {
  const texts = { denial_text: segments[row.denial].text, admission_text: segments[row.admission].text };
  return { ...row, site, doc_id, captured_at, ...texts };
}

export function contradictionItem(row) {
  const inText = (at) =>
    h("span.onscreen", " · ", link(toSite(row.site, { doc: row.doc_id, at }), "See it in the policy"));
  return h(
    "article.change",
    h("p.summary", `Does it ${row.act} ${asWords(row.about)} data?`),
    h("p.muted.small", `Captured ${dayOrUndated(row.captured_at)}`),
    h(
      "div.sides",
      passage("Denies", row.denial_text, inText(row.denial)),
      passage("Admits", row.admission_text, inText(row.admission)),
    ),
  );
}

/** Downloads the contradictions. They are quoted one at a time, since each loads a piece of the texts. */
async function saveContradictions(law, rows) {
  const quoted = [];
  for (const row of rows) quoted.push(await withSentences(law, row));
  const columns = ["site", "captured_at", "act", "about", "denial_text", "admission_text", "doc_id"];
  saveRows("contradictions-shown.csv", columns, quoted);
}
