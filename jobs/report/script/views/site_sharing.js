// What a site's documents say of who gets which data, with their contradictions, practices and flows.
import { about, asTitle, asWords, countOf, distinct, groupBy } from "../about.js";
import { state, toSite, toThisView } from "../address.js";
import { rowsOf } from "../data.js";
import { dataTable, h, joined, link, rowHead, section } from "../dom.js";
import { emptyNote, notRead, passage, tag } from "../widgets.js";
import { contradictionItem, quotedContradiction } from "./contradictions.js";
import { documentName } from "./site_case.js";

const FLOW_PARTS = ["sender", "receiver", "subject", "attribute", "transmission_principle"];
const STANCE_TAGS = {
  affirmed: ["Shares", "bad"],
  conditional: ["On a condition", "warn"],
  denied: ["Denies", "good"],
};

export async function sharingTab(_, site) {
  const sections = await Promise.all(site.shown.map((doc) => sharingSections(site.name, doc)));
  return { results: h("div.stack", sections) };
}

/** The sections on one document's sharing, contradictions, practices and flows. */
async function sharingSections(name, doc) {
  const tables = ["segments", "sharing", "contradictions", "practices", "flows"];
  const [segments, stored, contradictions, practices, flows] = await Promise.all(
    tables.map((table) => rowsOf(doc, table)),
  );
  const sharing = about.hasSharing ? stored : flows.filter(({ action }) => action === "send").flatMap(asSharing);
  const toSentence = (at) => toSite(name, { on: state.on, doc: doc.doc_id, at });
  const quote = (caption, at) =>
    passage(caption, segments[at].text, " · ", link(toSentence(at), "See it in the policy"));
  const cell = sharing.filter((row) => row.category === state.category && row.receiver_kind === state.receiver);
  const cited = [
    ...groupBy(
      cell.flatMap((row) => row.evidence.map((at) => ({ ...row, at }))),
      ({ at }) => at,
    ),
  ];
  const ofCell = cited.map(([at, rows]) => quote([stanceTags(rows), " ", purposesOf(rows)], at));
  const ofPractice = practices
    .filter(({ label }) => label === state.practice)
    .map(({ position }) => quote("Passage", position));
  const chosen = (title, quotes) =>
    quotes.length > 0 && h("section.card", { "data-target": true, tabindex: -1 }, h("h2", title), quotes);
  const pairs = contradictions.map((row) => contradictionItem(quotedContradiction(name, doc, segments, row)));
  return [
    chosen(`${asTitle(state.category)} → ${asWords(state.receiver)}`, ofCell),
    chosen(state.practice, ofPractice),
    pairs.length > 0 && section("Possible contradictions", pairs),
    section(
      `Who gets which data: ${documentName(doc).toLowerCase()}`,
      sharing.length ? receiverTable(sharing) : notRead("flows"),
    ),
    practices.length > 0 && section("Practices, with their number of passages", practiceChips(practices)),
    section("Flows", flows.length ? flowTable(flows, toSentence) : emptyNote("None was read.")),
  ];
}

/** A flow as rows of `sharing`, for a lake that has only flows. `sharing.py` does the same for all sites. */
function asSharing({ categories, receiver_kinds: kinds, negated, position }) {
  const said = { stance: negated ? "denied" : "affirmed", evidence: [position] };
  const outsiders = kinds.filter((kind) => !["first_party", "user"].includes(kind));
  return categories.flatMap((category) => outsiders.map((kind) => ({ ...said, category, receiver_kind: kind })));
}

const stanceTags = (rows) => distinct(rows.map((row) => row.stance)).map((stance) => tag(...STANCE_TAGS[stance]));
const purposesOf = (rows) =>
  distinct(rows.map((row) => asWords(row.purpose)))
    .filter(Boolean)
    .sort()
    .join(", ");

function receiverTable(sharing) {
  const lines = [...groupBy(sharing, (row) => `${row.receiver_kind} ${row.stance}`)].sort(([one], [other]) =>
    one.localeCompare(other),
  );
  const rows = lines.map(([, ofLine]) => {
    const receiver = ofLine[0].receiver_kind;
    const categories = distinct(ofLine.map((row) => row.category));
    const links = categories.map((category) =>
      link(toThisView({ category, receiver, practice: null }), asWords(category)),
    );
    return h(
      "tr",
      rowHead(asTitle(receiver)),
      h("td", stanceTags(ofLine)),
      h("td", joined(links, ", ")),
      h("td", purposesOf(ofLine)),
    );
  });
  return dataTable("Who gets which data", ["Receiver", "Stance", "Data", "Purpose"], rows);
}

function practiceChips(practices) {
  const chips = [...groupBy(practices, (row) => row.label)].map(([practice, rows]) =>
    h("li", link(toThisView({ practice, category: null, receiver: null }), `${practice} `, h("strong", rows.length))),
  );
  return h("ul.chips", chips);
}

function flowTable(flows, toSentence) {
  const rows = flows.map((flow) => {
    const verb = link(toSentence(flow.position), flow.negated && "not ", flow.verb || "(no verb)");
    return h(
      "tr",
      rowHead(verb, " ", flow.tangled && tag("tangled")),
      FLOW_PARTS.map((part) => h("td", flow[part].join("; "))),
    );
  });
  const table = dataTable("Flows", ["Verb", ...FLOW_PARTS.map(asTitle)], rows);
  return h("details.flows", h("summary", `${countOf(flows.length, "statement")}, with who sends what to whom`), table);
}
