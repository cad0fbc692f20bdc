// What a site's documents say of who gets which data, with their third parties, practices and flows.
import { about, countOf, distinct, groupBy } from "../about.js";
import { accuracyOf, accuracyOfPractices } from "../accuracy.js";
import { state, toSite, toThisView } from "../address.js";
import { rowsOf } from "../data.js";
import { dataTable, h, joined, link, rowHead, section } from "../dom.js";
import { asTitle, asWords } from "../names.js";
import { quotation, quoteAt } from "../quotes.js";
import { emptyNote, notRead, tag } from "../widgets.js";
import { documentName } from "./site_case.js";

const NO_CHOICE = { category: null, receiver: null, practice: null, company: null };
const FLOW_PARTS = ["sender", "receiver", "subject", "attribute", "transmission_principle"];
const STANCE_TAGS = {
  affirmed: ["Shares", "bad"],
  conditional: ["On a condition", "warn"],
  denied: ["Denies", "good"],
};

export async function sharingTab(_, site) {
  const sections = await Promise.all(site.shown.map((doc) => sharingSections(site.name, doc)));
  return { results: [accuracyOf("sharing", "third_parties"), h("div.stack", sections)] };
}

/** The sections on one document's sharing, third parties, practices and flows. */
async function sharingSections(name, doc) {
  const tables = ["sharing", "third_parties", "practices", "flows"];
  const [stored, parties, practices, flows] = await Promise.all(tables.map((table) => rowsOf(doc, table)));
  const sharing = about.hasSharing ? stored : flows.filter(({ action }) => action === "send").flatMap(asSharing);
  const toSentence = (at) => toSite(name, { on: state.on, doc: doc.doc_id, at });
  const quoted = async (caption, positions) => quotation(name, caption, await quoteAt(doc, positions));
  const cell = sharing.filter((row) => row.category === state.category && row.receiver_kind === state.receiver);
  const ofCell = [...groupBy(cell, (row) => row.evidence.join()).values()].map((rows) =>
    quoted([stanceTags(rows), " ", purposesOf(rows)], rows[0].evidence.toReversed()),
  );
  const ofCompany = parties.filter((row) => row.company === state.company).map((row) => quoted(row.name, row.evidence));
  const ofPractice = practices
    .filter((row) => row.label === state.practice)
    .map((row) => quoted("Passage", [row.position]));
  const chosen = async (title, quotes) =>
    quotes.length > 0 &&
    h("section.card", { "data-target": true, tabindex: -1 }, h("h2", title), await Promise.all(quotes));
  return [
    await chosen(`${asTitle(state.category)} → ${asWords(state.receiver)}`, ofCell),
    await chosen(state.company, ofCompany),
    await chosen(state.practice, ofPractice),
    section(
      `Who gets which data: ${documentName(doc).toLowerCase()}`,
      sharing.length ? receiverTable(sharing) : notRead("flows"),
    ),
    parties.length > 0 && section("Third parties that it names", partyTable(parties)),
    practices.length > 0 &&
      section("Practices, with their number of passages", practiceChips(practices), accuracyOfPractices()),
    section("Flows", flows.length ? flowTable(flows, toSentence) : emptyNote("None was read.")),
  ];
}

/** A flow as rows of `sharing`, for a lake that has only flows. `latest.py` does the same for all sites. */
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
      link(toThisView({ ...NO_CHOICE, category, receiver }), asWords(category)),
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

function partyTable(parties) {
  const rows = [...groupBy(parties, (row) => row.company)].map(([company, named]) =>
    h(
      "tr",
      rowHead(link(toThisView({ ...NO_CHOICE, company }), company)),
      h("td", named.map((row) => row.name).join(", ")),
      h("td", distinct(named.map((row) => asWords(row.kind))).join(", ")),
    ),
  );
  return dataTable("Third parties", ["Company", "Named as", "Kind"], rows);
}

function practiceChips(practices) {
  const chips = [...groupBy(practices, (row) => row.label)].map(([practice, rows]) =>
    h("li", link(toThisView({ ...NO_CHOICE, practice }), `${practice} `, h("strong", rows.length))),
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
