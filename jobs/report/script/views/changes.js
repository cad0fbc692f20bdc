// What came, went or changed between two captures, at all sites.
import { countOf, groupBy } from "../about.js";
import { accuracyOf } from "../accuracy.js";
import { state, toSite } from "../address.js";
import { loadList, withDetails } from "../data.js";
import { h, link } from "../dom.js";
import { saveRows } from "../download.js";
import { choice, groupFilter, mandateFilter, namedOptions, periodFilter, searchFilter } from "../filters.js";
import { unmarkedPassage } from "../quotes.js";
import { doubtOf, selectChanges } from "../select.js";
import { countOfSites, emptyNote, paged, toolbar } from "../widgets.js";
import { changeItem, quotedChange } from "./change.js";

const CHANGES_A_PAGE = 25;
const DOUBTS = [
  ["", "Firm or in doubt"],
  ["worse", "Firm, for the worse"],
  ["firm", "Firm"],
  ["doubted", "In doubt"],
];

export async function changesView(law) {
  const changes = await selectChanges(law, state);
  const [shown, pager] = paged(changes, CHANGES_A_PAGE);
  const quoted = await Promise.all((await withDetails(shown)).map(quotedChange));
  const cards = [...groupBy(quoted, (change) => `${change.site} ${change.after}`).values()].map((together) => {
    const [{ site, before, after }] = together;
    const name = link(toSite(law.names[site], { tab: "timeline", after }), law.names[site]);
    return h(
      "section.card",
      h("header", h("h2", name), h("span.muted", `Between ${before} and ${after}`)),
      together.map((change) => changeItem(law, change)),
    );
  });
  const kinds = (await loadList(`changes/${law.id}`)).column("change");
  return {
    title: "Changes",
    intro: [h("p.lede", "What came, went or changed between two captures, the latest first."), accuracyOf("changes")],
    filters: [
      searchFilter(),
      mandateFilter(law),
      choice("change", "Change", namedOptions("Any", kinds)),
      choice("doubt", "Certainty", DOUBTS),
      periodFilter("Seen in", "Any period"),
      groupFilter(law),
    ],
    results: [
      toolbar(`${countOf(changes.length, "change")} at ${countOfSites(changes)}`, () => saveChanges(law, changes)),
      cards.length ? h("div.stack", cards) : emptyNote("No change fits."),
      pager,
    ],
  };
}

async function saveChanges(law, changes) {
  const rows = (await withDetails(changes)).map((row) => {
    const texts = { before_text: unmarkedPassage(row.before_text), after_text: unmarkedPassage(row.after_text) };
    return { ...row, ...texts, site: law.names[row.site], title: law.title(row.mandate), doubt: doubtOf(row) };
  });
  const columns = ["site", "law", "mandate", "title", "change", "direction", "summary", "doubt", "before", "after"];
  saveRows("changes-shown.csv", [...columns, "before_text", "after_text", "before_doc_id", "after_doc_id"], rows);
}
