// Who gets which data, and which practices the policies describe.
import { about, asTitle, asWords, countOf, groupBy, number } from "../about.js";
import { state, toScope } from "../address.js";
import { loadList } from "../data.js";
import { countLink, dataTable, h, muted, rowHead, section } from "../dom.js";
import { saveRows } from "../download.js";
import { choice, groupFilter } from "../filters.js";
import { inScope, STANCES, stanceOf } from "../select.js";
import { emptyNote, notRead, slantedHead, toolbar } from "../widgets.js";

const FROM_FLOWS =
  "This lake has no table of sharing, so these are the flows that name both the data and who is sent it.";

export async function sharingView(law) {
  delete state.period;
  const [sharing, practices] = await Promise.all(
    ["sharing", "practices"].map((list) => loadList(`${list}/${law.area}`)),
  );
  const isInScope = inScope(law, { group: state.group });
  const isCounted = law.names.map((_, site) => isInScope(site) && law.rowsIn()[site] >= 0);
  const total = isCounted.filter(Boolean).length;
  const cells = sharingCells(sharing.rows().filter(stanceOf(state.stance).holds), isCounted);
  const stances = (about.hasSharing ? Object.keys(STANCES) : ["", "denied"]).map((each) => [each, STANCES[each].name]);
  const source = !about.hasSharing && cells.length > 0 && muted(FROM_FLOWS);
  const save = () => saveRows("sharing-shown.csv", ["category", "receiver_kind", "sites"], cells);
  const none = sharing.length ? emptyNote("No site says so.") : notRead("flows");
  return {
    title: "Sharing",
    intro: h("p.lede", "What the sites' latest policies say about who gets which data. Each figure counts sites."),
    filters: [choice("stance", "The policy", stances), groupFilter(law)],
    results: [
      toolbar(countOf(total, "judged site"), save),
      h(
        "div.stack",
        section("Who gets which data", cells.length ? sharingMatrix(cells, total) : none, source),
        section("Practices that the policies describe", practiceTable(practices.rows(), isCounted, total)),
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

function practiceTable(practices, isCounted, total) {
  if (!practices.length) return notRead("practices");
  const counts = practices.map(({ label, site }) => [label, site.filter((each) => isCounted[each]).length]);
  const rows = counts
    .sort((one, other) => other[1] - one[1])
    .map(([practice, count]) => {
      const bar = h(
        "div.slices",
        h("span.found", { style: `flex-grow: ${count}` }),
        h("span", { style: `flex-grow: ${total - count}` }),
      );
      return h(
        "tr",
        rowHead(practice),
        h("td.shares", bar),
        h("td.count", countLink(count, toScope("sites", { practice }))),
      );
    });
  return h(
    "table.results",
    h("thead", h("tr", h("th", "Practice"), h("td.shares"), h("th.count", "Sites"))),
    h("tbody", rows),
  );
}
