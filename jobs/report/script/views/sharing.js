// Who gets which data, which third parties are named, and which practices the policies describe.
import { about, countOf, groupBy, number } from "../about.js";
import { accuracyOf, accuracyOfPractices } from "../accuracy.js";
import { state, toScope } from "../address.js";
import { loadList } from "../data.js";
import { countLink, dataTable, h, muted, rowHead, section } from "../dom.js";
import { saveRows } from "../download.js";
import { choice, groupFilter } from "../filters.js";
import { asTitle, asWords } from "../names.js";
import { inScope, STANCES, stanceOf } from "../select.js";
import { emptyNote, notRead, slantedHead, toolbar } from "../widgets.js";

const COMPANIES_SHOWN = 25;
const FROM_FLOWS =
  "This lake has no table of sharing, so these are the flows that name both the data and who is sent it.";

export async function sharingView(law) {
  delete state.period;
  const [sharing, parties, practices] = await Promise.all(
    ["sharing", "parties", "practices"].map((list) => loadList(`${list}/${law.area}`)),
  );
  const isInScope = inScope(law, { group: state.group });
  const isCounted = law.names.map((_, site) => isInScope(site) && law.rowsIn()[site] >= 0);
  const total = isCounted.filter(Boolean).length;
  const cells = sharingCells(sharing.rows().filter(stanceOf(state.stance).holds), isCounted);
  const stances = (about.hasSharing ? Object.keys(STANCES) : ["", "denied"]).map((each) => [each, STANCES[each].name]);
  const source = !about.hasSharing && cells.length > 0 && muted(FROM_FLOWS);
  const lines = cells.map((cell) => {
    const title = `${stanceOf(state.stance).name}: ${asWords(cell.category)} → ${asWords(cell.receiver_kind)}`;
    return { ...cell, title, of_sites: total };
  });
  const save = () => saveRows("sharing-shown.csv", ["category", "receiver_kind", "title", "sites", "of_sites"], lines);
  const counts = (list, key) => list.rows().map((row) => [row[key], row.site.filter((site) => isCounted[site]).length]);
  const companies = counts(parties, "company").filter(([, count]) => count);
  const cut =
    companies.length > COMPANIES_SHOWN && muted(`The ${COMPANIES_SHOWN} commonest of ${number(companies.length)}.`);
  const none = sharing.length ? emptyNote("No site says so.") : notRead("flows");
  return {
    title: "Sharing",
    intro: [
      h(
        "p.lede",
        "What the latest policies say about who gets which data. Each figure counts sites, and leads to them and their passages.",
      ),
      accuracyOf("sharing", "third_parties"),
    ],
    filters: [choice("stance", "The policy", stances), groupFilter(law)],
    results: [
      toolbar(countOf(total, "judged site"), save),
      h(
        "div.stack",
        section("Who gets which data", cells.length ? sharingMatrix(cells, total) : none, source),
        companies.length > 0 &&
          section("Third parties that the policies name", cut, shareTable("company", companies, total)),
        section(
          "Practices that the policies describe",
          practices.length
            ? [shareTable("practice", counts(practices, "label"), total), accuracyOfPractices()]
            : notRead("practices"),
        ),
      ),
    ],
  };
}

/** The sites of each pair of a kind of data and a kind of receiver. A site counts once, for however many purposes. */
function sharingCells(rows, isCounted) {
  const lastCell = new Int32Array(isCounted.length).fill(-1);
  const cells = [...groupBy(rows, (row) => `${row.category} ${row.receiver_kind}`).values()].map((ofCell, cell) => {
    let sites = 0;
    for (const row of ofCell) {
      for (const site of row.site) {
        sites += isCounted[site] && lastCell[site] !== cell;
        lastCell[site] = cell;
      }
    }
    return { category: ofCell[0].category, receiver_kind: ofCell[0].receiver_kind, sites };
  });
  return cells.filter((cell) => cell.sites);
}

function sharingMatrix(cells, total) {
  const weight = ([, ofLine]) => ofLine.reduce((sum, cell) => sum + cell.sites, 0);
  const linesBy = (key) => [...groupBy(cells, (cell) => cell[key])].sort((one, other) => weight(other) - weight(one));
  const receivers = linesBy("receiver_kind").map(([receiver]) => receiver);
  const rows = linesBy("category").map(([category, ofCategory]) => {
    const counts = receivers.map((receiver) => {
      const sites = ofCategory.find((cell) => cell.receiver_kind === receiver)?.sites;
      if (!sites) return h("td.heat");
      const href = toScope("sites", { category, receiver, stance: state.stance });
      const title = `${asTitle(category)} → ${asWords(receiver)}: ${countOf(sites, "site")}`;
      return h("td.heat", { style: `--heat: ${Math.sqrt(sites / total)}` }, h("a", { href, title }, number(sites)));
    });
    return h("tr", rowHead(asTitle(category)), counts, h("td.spare"));
  });
  const heads = ["Data", ...receivers.map((receiver) => slantedHead(asTitle(receiver))), h("td.spare")];
  return h("div.matrix", dataTable("Who gets which data", heads, rows));
}

/** The commonest of some names, with their counts of sites. `key` is the filter of Sites that takes such a name. */
function shareTable(key, counts, total) {
  const rows = counts
    .sort((one, other) => other[1] - one[1])
    .slice(0, COMPANIES_SHOWN)
    .map(([name, count]) => {
      const bar = h(
        "div.slices",
        h("span.found", { style: `flex-grow: ${count}` }),
        h("span", { style: `flex-grow: ${total - count}` }),
      );
      return h(
        "tr",
        rowHead(name),
        h("td.shares", bar),
        h("td.count", countLink(count, toScope("sites", { [key]: name }))),
      );
    });
  return h(
    "table.results",
    h("thead", h("tr", h("th", asTitle(key)), h("td.shares"), h("th.count", "Sites"))),
    h("tbody", rows),
  );
}
