// Disclosures and practices that came or went between two captures.
import { asTitle, countOf, groupBy } from "../about.js";
import { state, toSite } from "../address.js";
import { loadList, withDetails } from "../data.js";
import { h, link } from "../dom.js";
import { saveRows } from "../download.js";
import { choice, groupFilter, mandateFilter, namedOptions, periodFilter, searchFilter } from "../filters.js";
import { doubtOf, selectChanges } from "../select.js";
import { countOfSites, emptyNote, paged, passage, tag, toolbar } from "../widgets.js";
import { isRewording, wordChanges } from "../words.js";

const CHANGES_A_PAGE = 25;
const DOUBTS = [
  ["", "Firm or in doubt"],
  ["firm", "Firm"],
  ["doubted", "In doubt"],
];
const CHANGE_TONES = new Map([
  ...["added", "stopped_selling", "stopped_sharing", "stopped_contradicting"].map((kind) => [kind, "good"]),
  ["moved", "plain"],
]);

export async function changesView(law) {
  const changes = await selectChanges(law, state);
  const [shown, pager] = paged(changes, CHANGES_A_PAGE);
  const bySiteAndDay = groupBy(await withDetails(shown), (change) => `${change.site} ${change.after}`);
  const cards = [...bySiteAndDay.values()].map((together) => {
    const name = law.names[together[0].site];
    return h(
      "section.card",
      h("h2", link(toSite(name), name)),
      together.map((change) => changeItem(law, change)),
    );
  });
  const kinds = (await loadList(`changes/${law.id}`)).column("change");
  return {
    title: "Changes",
    intro: h("p.lede", "Disclosures and practices that came or went between two captures, the latest first."),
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

/** One change with its passages. It must have come through `withDetails`. */
export function changeItem(law, change) {
  const { mandate, before_text: before, after_text: after } = change;
  const versions = { tab: "compare", from: change.before_doc_id, to: change.after_doc_id, mandate };
  const compare = link(toSite(law.names[change.site], versions), "Compare the versions");
  const doubt = doubtOf(change);
  const sides = [
    passage(change.change === "added" ? "Before, the nearest passage" : "Before", before),
    passage(change.change === "removed" ? "After, the nearest passage" : "After", after),
  ];
  const isReworded = before && after && isRewording(before, after);
  return h(
    "article.change",
    h(
      "p.summary",
      tag(asTitle(change.change), CHANGE_TONES.get(change.change) ?? "bad"),
      " ",
      change.summary ?? law.title(mandate),
    ),
    h(
      "p.muted.small",
      `Between ${change.before} and ${change.after}`,
      change.audience === "non_us" && " · non-US edition",
      h("span.onscreen", " · ", compare),
    ),
    doubt && h("p.small", tag("In doubt", "warn"), ` ${doubt}`),
    isReworded ? passage("Before and after", wordChanges(before, after)) : h("div.sides", sides),
  );
}

async function saveChanges(law, changes) {
  const rows = (await withDetails(changes)).map((row) => ({ ...row, site: law.names[row.site], doubt: doubtOf(row) }));
  const columns = ["site", "law", "mandate", "change", "summary", "doubt", "before", "after"];
  saveRows("changes-shown.csv", [...columns, "before_text", "after_text", "before_doc_id", "after_doc_id"], rows);
}
