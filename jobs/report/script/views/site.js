// One site: its case, its revisions, its terms, a comparison of any two versions, and what it shares.
import { about, countOf, dayOrUndated } from "../about.js";
import { state, toSite, toView } from "../address.js";
import { documentsOf, loadList } from "../data.js";
import { h, joined, link, notice } from "../dom.js";
import { asWords } from "../names.js";
import { emptyNote, omissionWords } from "../widgets.js";
import { caseTab } from "./site_case.js";
import { compareTab } from "./site_compare.js";
import { revisionsTab } from "./site_revisions.js";
import { sharingTab } from "./site_sharing.js";
import { termsTab } from "./site_terms.js";

export async function siteView(law) {
  const number = about.lake ? law.names.indexOf(state.site) : 0;
  if (number < 0) {
    const search = link(toView("sites", { q: state.site }), "Search the sites");
    return { title: state.site ?? "No site", results: emptyNote(["This report has no such site. ", search]) };
  }
  const site = await siteUnder(law, number);
  const tabs = new Map([
    ["", ["Findings", caseTab]],
    ["timeline", ["Revisions", revisionsTab]],
    ["compare", ["Compare versions", compareTab]],
    ["terms", ["Terms", termsTab]],
    ["sharing", ["Sharing", sharingTab]],
  ]);
  const tab = tabs.has(state.tab) ? state.tab : "";
  const links = [...tabs].map(([id, [words]]) => {
    const href = toSite(site.name, { tab: id, on: state.on, doc: state.doc });
    return h("a", { id: `tab-${id}`, href, "aria-current": id === tab && "page" }, words);
  });
  const intro = [siteSummary(law, site), h("nav.tabs", { "aria-label": "This site" }, links)];
  return { title: site.name, intro, ...(await tabs.get(tab)[1](law, site)) };
}

/** Loads a site under a law. `standing` is the one that the address names, and `shown` are the documents to show. */
async function siteUnder(law, number) {
  const [documents, changes, omitted] = await Promise.all([
    documentsOf(number),
    ...["changes", "omitted"].map(async (list) => (await loadList(`${list}/${law.id}`)).where("site", number)),
  ]);
  const first = law.standings.column("site").indexOf(number);
  const standings = law.standings.where("site", number).map((standing, at) => {
    return { ...standing, row: first + at, documents: standing.documents.map((place) => documents[place]) };
  });
  const named = documents.find((doc) => doc.doc_id === state.doc);
  const fitting = standings.filter((standing) => !named || standing.documents.includes(named));
  const standing = fitting.find(({ day }) => day === state.on) ?? fitting.at(-1);
  const shown = standing?.documents ?? [named ?? documents.at(-1)];
  return { number, name: law.names[number], documents, standings, standing, shown, named, changes, omitted };
}

function siteSummary(law, { number, documents, omitted }) {
  const days = documents.map((doc) => doc.captured_at).filter(Boolean);
  const span = days[0] === days.at(-1) ? dayOrUndated(days[0]) : `${days[0]} to ${days.at(-1)}`;
  const rank = about.lake && law.ranking.ranks[number];
  const words = [law.name, `${countOf(documents.length, "document")}, ${span}`, rank && `lead rank ${rank}`];
  const notices = omitted.map(({ reason, captured_at: day, detail }) =>
    notice(
      omissionWords(reason),
      reason === about.failed && [day && `, from ${day}`, detail && ` (${asWords(detail)})`],
      ".",
    ),
  );
  return [h("p.lede", joined(words, " · ")), notices];
}
