// A site's leads and verdicts beside its policy. Printed, it is the case file.
import { about, asTitle, asWords, dayOrUndated, errorRate, VERDICT_SETS } from "../about.js";
import { state, toSite } from "../address.js";
import { rowsOf, withDetails } from "../data.js";
import { statusOf } from "../decisions.js";
import { button, facts, h, joined, link, notice, section } from "../dom.js";
import { badge, passage } from "../widgets.js";
import { changeItem } from "./changes.js";
import { leadItem } from "./lead.js";
import { policyText } from "./site_text.js";

const DATE_LENGTHS = { day: 10, month: 7, year: 4 };
const EVIDENCE_CAPTIONS = { not_found: "Why it is owed", refers_elsewhere: "The pointer" };

export async function caseTab(law, site) {
  const isLatest = site.standing && site.standing === site.standings.at(-1);
  const [read, leads, changes] = await Promise.all([
    Promise.all(site.shown.map((doc) => readDocument(law, doc))),
    withDetails(isLatest ? law.leads.filter((lead) => lead.site === site.number) : []),
    withDetails(site.changes),
  ]);
  leads.sort((one, other) => (statusOf(one) === "dismissed") - (statusOf(other) === "dismissed"));
  const findings = law.rules.map((rule) => decidingFinding(law, site, read, rule)).filter(Boolean);
  const asked = findings.find(({ mandate }) => mandate === state.mandate);
  const open = read.find(({ doc }) => doc === site.named) ?? asked?.read ?? read[0];
  const isGap = ({ verdict }) => VERDICT_SETS.gap.verdicts.includes(verdict);
  const items = findings.sort((one, other) => isGap(other) - isGap(one)).map((each) => findingItem(site, each, read));
  const column = h(
    "div.stack",
    leads.length > 0 && section("Leads", leads.map(leadItem)),
    items.length > 0 && section("Verdicts", items),
    read.map(({ doc }) => sourceOf(doc)),
    changes.length > 0 &&
      h(
        "section.card.printed",
        h("h2", "Changes"),
        changes.map((each) => changeItem(law, each)),
      ),
    h("p.printed.small", law.caveat, ` Models: ${Object.values(about.models).join(", ")}. Rules: ${about.rules}.`),
  );
  const text = policyText(law, site, open, read, targetIn(open, leads));
  return { results: [caseTools(site), caseNotices(site, isLatest), h("div.case", column, text)] };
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

/** The place of the sentence that the address points at: by number, or as that of a lead or a verdict. */
function targetIn({ segments, findings }, leads) {
  if (state.at) return Number(state.at);
  const quoted = state.lead && leads.find((lead) => lead.mandate === state.mandate)?.passage;
  const starts = ({ text }) =>
    quoted === text || quoted.startsWith(`${text} `) || text.startsWith(quoted.replace(/…$/, ""));
  const place = quoted ? segments.findIndex(starts) : -1;
  const finding = findings.find(({ mandate }) => mandate === state.mandate);
  return place >= 0 ? place : (finding?.evidence[0] ?? finding?.nearest);
}

/** A rule's citation as it was in force on a day, or today for an undated document. */
function citationOn(rule, day) {
  const begun = rule.amendments.filter(
    (each) => each.citation && each.in_force_from <= (day ?? new Date().toISOString()),
  );
  return begun.at(-1)?.citation ?? rule.citation;
}

function findingItem(site, { rule, verdict, evidence, nearest, reason, granted_to: grantedTo, read }, all) {
  const { doc, segments } = read;
  const at = evidence[0] ?? nearest;
  const href = toSite(site.name, { on: state.on, doc: doc.doc_id, at });
  const caption = evidence.length ? (EVIDENCE_CAPTIONS[verdict] ?? "Evidence") : "The nearest passage";
  const from = all.length > 1 && ` (${documentName(doc).toLowerCase()})`;
  const isGap = VERDICT_SETS.gap.verdicts.includes(verdict);
  const notes = [citationOn(rule, doc.captured_at), grantedTo && `granted to ${asWords(grantedTo)}`, reason];
  return h(
    "article.finding",
    h("header", h("h3", rule.title), badge(verdict)),
    h("p.muted.small", joined(notes, " · ")),
    passage([caption, from], segments[at]?.text, h("span.onscreen", " · ", link(href, "See it in the policy"))),
    isGap && h("p.muted.small", errorRate(rule.mandate)),
  );
}

export const documentName = (doc) =>
  `${doc.is_state_notice ? "State notice" : doc.status === "ok" ? "Policy" : "Document"}, ${dayOrUndated(doc.captured_at)}`;

/** The section on a document's file, address, hash and facts. */
function sourceOf(doc) {
  const updated =
    doc.last_updated && `${doc.last_updated.slice(0, DATE_LENGTHS[doc.precision])} (${doc.freshness} at the capture)`;
  const named = [doc.mentions_ccpa && "the CCPA", doc.mentions_opt_out_signal && "opt-out preference signals"];
  const ofText = [
    ["Last updated", updated ?? "no date found"],
    ["Audience", joined([asWords(doc.audience), doc.audience_evidence && h("q", doc.audience_evidence)], " ")],
    ["Sells", doc.sells],
    ["Request methods", (doc.request_methods ?? []).map(asWords).join(", ")],
    ["Categories named", (doc.categories ?? []).map(asWords).join(", ")],
    ["Mentions", named.filter(Boolean).join(", ")],
  ];
  const ofFile = [
    ["Captured", dayOrUndated(doc.captured_at)],
    ["File", [doc.source, doc.member].filter(Boolean).join(" ")],
    ["Address", doc.url],
    ["SHA-256", doc.sha256 && h("code", doc.sha256)],
  ];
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
