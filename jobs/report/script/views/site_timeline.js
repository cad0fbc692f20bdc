// A site's verdicts on each date, its changes, and all its documents.
import { asTitle, dayOrUndated, number } from "../about.js";
import { toSite } from "../address.js";
import { withDetails } from "../data.js";
import { dataTable, h, link, rowHead, section } from "../dom.js";
import { emptyNote, markCell, slantedHead, verdictKey } from "../widgets.js";
import { changeItem } from "./changes.js";

export async function timelineTab(law, site) {
  const changes = (await withDetails(site.changes)).map((change) => changeItem(law, change));
  const sections = [
    site.standings.length > 0 && section("Verdicts on each date", verdictGrid(law, site), verdictKey(law)),
    section("Changes that the text bears out", changes.length ? changes : emptyNote("None was seen.")),
    section("Documents", documentTable(site)),
  ];
  return { results: h("div.stack", sections) };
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
