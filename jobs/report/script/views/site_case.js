// A site's leads and verdicts beside its policy. Printed, it is the case file.
import { about, dayOrUndated, distinct, VERDICT_SETS } from "../about.js";
import { accuracyOf, errorRate } from "../accuracy.js";
import { state, toSite } from "../address.js";
import { loadList, rowsOf, withDetails } from "../data.js";
import { statusOf } from "../decisions.js";
import { button, facts, h, joined, link, notice, section } from "../dom.js";
import { asTitle, asWords } from "../names.js";
import { quotation, quoteAt } from "../quotes.js";
import { badge } from "../widgets.js";
import { changeItem, quotedChange } from "./change.js";
import { concernItem, quotedConcern, quotedConcerns } from "./concerns.js";
import { leadItem, quotedLeads } from "./lead.js";
import { letterSection } from "./site_letter.js";
import { statedTerms } from "./site_terms.js";
import { policyText } from "./site_text.js";

const PASSAGES_A_VERDICT = 3;
const CHANGES_PRINTED = 10;
const DATE_LENGTHS = { day: 10, month: 7, year: 4 };
const EVIDENCE_CAPTIONS = { not_found: "The policy says", refers_elsewhere: "The pointer" };

export async function caseTab(law, site) {
  const isLatest = site.standing && site.standing === site.standings.at(-1);
  const [read, leads, concerns, business] = await Promise.all([
    Promise.all(site.shown.map((doc) => readDocument(law, doc))),
    quotedLeads(law, isLatest ? law.leads.filter((lead) => lead.site === site.number) : []),
    isLatest ? concernsOf(law, site) : [],
    businessOf(site),
  ]);
  leads.sort((one, other) => (statusOf(one) === "dismissed") - (statusOf(other) === "dismissed"));
  const findings = law.rules.map((rule) => decidingFinding(law, site, read, rule)).filter(Boolean);
  const asked = findings.find(({ mandate }) => mandate === state.mandate);
  const open = read.find(({ doc }) => doc === site.named) ?? asked?.read ?? read[0];
  const isGap = ({ verdict }) => VERDICT_SETS.gap.verdicts.includes(verdict);
  findings.sort((one, other) => isGap(other) - isGap(one));
  const items = await Promise.all(findings.map((each) => findingItem(site, each, read)));
  const isLead = ({ concern }) => leads.some(({ mandate, kind }) => [mandate, kind].includes(concern));
  const further = concerns.filter((concern) => !isLead(concern));
  const changes = await latestWorsenings(site, leads);
  const cited = [...leads.map((lead) => lead.behind), ...changes].flatMap((each) => [each?.old, each?.now]);
  const earlier = distinct(cited).filter((doc) => doc && !site.shown.includes(doc));
  const column = h(
    "div.stack",
    businessSection(business),
    leads.length > 0 && section("Leads", leads.map(leadItem), accuracyOf("leads")),
    letterSection(law, business, leads),
    further.length > 0 && section("Concerns", further.map(concernItem), accuracyOf("concerns", "contradictions")),
    items.length > 0 && section("Verdicts", items),
    read.map(({ doc }) => sourceOf(doc)),
    changes.length > 0 &&
      h(
        "section.card.printed",
        h("h2", "Latest changes for the worse"),
        changes.map((each) => changeItem(law, each)),
        accuracyOf("changes"),
      ),
    earlier.map((doc) =>
      h("section.card.printed", h("h2", `Also quoted: ${documentName(doc).toLowerCase()}`), facts(fileFacts(doc))),
    ),
    h("p.printed.small", law.caveat, ` Models: ${Object.values(about.models).join(", ")}. Rules: ${about.rules}.`),
  );
  const text = policyText(law, site, open, read, targetIn(open));
  return { results: [caseTools(site), caseNotices(site, isLatest), h("div.case", column, text)] };
}

/** The concerns and contradictions of the site's latest standing, with their quotes. */
async function concernsOf(law, { number, name, shown }) {
  const raised = await quotedConcerns(law, (await loadList(`concerns/${law.id}`)).where("site", number));
  const pairs = await Promise.all(
    shown.map(async (doc) =>
      (await rowsOf(doc, "contradictions")).map((row) => ({ ...row, name, doc, concern: "contradiction" })),
    ),
  );
  return [...raised, ...(await Promise.all(pairs.flat().map(quotedConcern)))];
}

/** The latest firm changes for the worse up to the capture that is shown, without those that a lead already quotes. */
async function latestWorsenings({ changes, standing }, leads) {
  const isQuoted = ({ piece, row }) => leads.some(({ behind }) => behind?.piece === piece && behind.row === row);
  const worse = changes.filter((change) => change.gravity && change.after <= standing?.day && !isQuoted(change));
  return Promise.all((await withDetails(worse.slice(0, CHANGES_PRINTED))).map(quotedChange));
}

/** The site's name, with the legal name and the contacts that its policy gives. */
async function businessOf({ name, shown }) {
  const terms = (await Promise.all(shown.map(statedTerms))).flat();
  const values = (term) => distinct(terms.filter((row) => row.term === term).map((row) => row.value));
  return { name, legalName: values("legal_name")[0], contacts: values("contacts").join(", ") };
}

function businessSection({ legalName, contacts }) {
  const pairs = [
    ["Legal name", legalName ?? "none found in the policy"],
    ["Contact", contacts || "none found in the policy"],
    ["Report written on", about.written],
  ];
  return h("section.card.party", facts(pairs));
}

async function readDocument(law, doc) {
  const [segments, findings] = await Promise.all([rowsOf(doc, "segments"), rowsOf(doc, "findings")]);
  return { doc, segments, findings: findings.filter((finding) => finding.law === law.id) };
}

/** The finding on a rule in the document that gave the site its verdict. */
function decidingFinding(law, site, read, rule) {
  const verdict = site.standing && law.verdict(site.standing.row, law.place(rule.mandate));
  const all = read.flatMap((each) => {
    const finding = each.findings.find(({ mandate }) => mandate === rule.mandate);
    return finding && each.doc.status === "ok" ? [{ ...finding, rule, read: each }] : [];
  });
  return all.find((finding) => finding.verdict === verdict) ?? all[0];
}

/** The place of the sentence that the address points at: by number, or as that of a verdict. */
function targetIn({ findings }) {
  if (state.at) return Number(state.at);
  const finding = findings.find(({ mandate }) => mandate === state.mandate);
  return finding?.evidence[0] ?? finding?.nearest;
}

/** A rule's citation as it was in force on a day, or today for an undated document. */
function citationOn(rule, day) {
  const begun = rule.amendments.filter(
    (each) => each.citation && each.in_force_from <= (day ?? new Date().toISOString()),
  );
  return begun.at(-1)?.citation ?? rule.citation;
}

async function findingItem(site, { rule, verdict, evidence, nearest, reason, granted_to: grantedTo, read }, all) {
  const { doc } = read;
  const quote = await quoteAt(doc, evidence.length ? evidence.slice(0, PASSAGES_A_VERDICT) : [nearest], {
    isOfScope: verdict === "other_region",
  });
  const caption = evidence.length
    ? (EVIDENCE_CAPTIONS[verdict] ?? "Evidence")
    : "The nearest passage, which does not say it";
  const from = all.length > 1 && ` (${documentName(doc).toLowerCase()})`;
  const isGap = VERDICT_SETS.gap.verdicts.includes(verdict);
  const notes = [citationOn(rule, doc.captured_at), grantedTo && `granted to ${asWords(grantedTo)}`, reason];
  return h(
    "article.finding",
    h("header", h("h3", rule.title), badge(verdict)),
    h("p.muted.small", joined(notes, " · ")),
    quotation(site.name, [caption, from], quote),
    isGap && h("p.muted.small", errorRate(rule.mandate)),
  );
}

export const documentName = (doc) =>
  `${doc.is_state_notice ? "State notice" : doc.status === "ok" ? "Policy" : "Document"}, ${dayOrUndated(doc.captured_at)}`;

const fileFacts = (doc) => [
  ["Captured", dayOrUndated(doc.captured_at)],
  ["File", [doc.source, doc.member].filter(Boolean).join(" ")],
  ["Address", doc.url],
  ["SHA-256", doc.sha256 && h("code", doc.sha256)],
];

/** The section on a document's file, address, hash and facts. */
function sourceOf(doc) {
  const updated =
    doc.last_updated && `${doc.last_updated.slice(0, DATE_LENGTHS[doc.precision])} (${doc.freshness} at the capture)`;
  const ofText = [
    ["Last updated", updated ?? "no date found"],
    ["Audience", joined([asWords(doc.audience), doc.audience_evidence && h("q", doc.audience_evidence)], " ")],
    ["Sells", doc.sells],
    ["Categories named", (doc.categories ?? []).map(asWords).join(", ")],
  ];
  const ofFile = fileFacts(doc);
  return h(
    "section.card.source",
    h("h2", `Source: ${documentName(doc).toLowerCase()}`),
    facts(doc.freshness ? [...ofFile, ...ofText] : ofFile),
  );
}

function caseNotices({ name, standing, standings, shown }, isLatest) {
  const latest = standings.length > 0 && h("span.onscreen", link(toSite(name), "Go to the latest"), ".");
  const [{ status, reason }] = shown;
  const why =
    status === "ok"
      ? "This capture decides none of the site's verdicts under this law."
      : `${asTitle(status)}, so not judged: ${reason}.`;
  return [
    !standing && notice(why, " ", latest),
    standing && !isLatest && notice(`This is how the site stood on ${standing.day}. `, latest),
    shown.map(({ partial }) => partial && notice(`Only partly read, so what is absent is not assessed: ${partial}`)),
  ];
}

/** The bar to choose a capture date and to print. */
function caseTools({ name, standing, standings }) {
  const options = standings.map(({ day }) =>
    h("option", { value: day, selected: day === standing?.day }, dayOrUndated(day)),
  );
  const change = (event) => location.assign(toSite(name, { on: event.target.value, mandate: state.mandate }));
  const dates = h(
    "select",
    { id: "choose-on", change },
    !standing && h("option", { selected: true }, "–"),
    options.reverse(),
  );
  const toggle = (event) => document.body.classList.toggle("with-text", event.target.checked);
  const withText = h("input", {
    type: "checkbox",
    checked: document.body.classList.contains("with-text"),
    change: toggle,
  });
  return h(
    "div.toolbar",
    h("p", standings.length > 1 && [h("label", { for: "choose-on" }, "As captured on"), dates]),
    h(
      "div.actions",
      h("label.small", withText, " with the full text"),
      button(() => print(), "Print the case file"),
    ),
  );
}
