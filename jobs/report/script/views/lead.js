// One lead, with its proof and the means to decide on it.
import { about, dayOrUndated } from "../about.js";
import { toSite } from "../address.js";
import { documentsOf, loadList, withDetails } from "../data.js";
import { decide, decisionOn, readDecisions, statusOf } from "../decisions.js";
import { h, joined, link, setChildren } from "../dom.js";
import { asTitle } from "../names.js";
import { quotation, quoteOf } from "../quotes.js";
import { tag } from "../widgets.js";
import { bothSides, quotedChange, toComparison } from "./change.js";

const KINDS_OF_CHANGE = ["removal", "withdrawn_promise", "worsened_term"];
const PLAIN_DECISIONS = ["confirmed", "dismissed", "undecided"];

/**
 * Returns leads with their details and proof: the change `behind` a lead, or else its `quote`, which for a
 * contradiction is the admission beside what is `denied`.
 */
export async function quotedLeads(law, leads) {
  return Promise.all((await withDetails(leads)).map(async (lead) => ({ ...lead, ...(await proofOf(law, lead)) })));
}

async function proofOf(law, lead) {
  const change = KINDS_OF_CHANGE.includes(lead.kind) && (await changeBehind(lead));
  if (change) return { behind: await quotedChange(change) };
  const doc = (await documentsOf(lead.site)).find((each) => each.doc_id === lead.doc_id);
  const [hint, place] = [lead.position, law.place(lead.mandate)];
  const isOfScope = place >= 0 && law.verdict(law.rowsIn()[lead.site], place) === "other_region";
  if (lead.kind !== "contradiction") return { quote: await quoteOf(doc, lead.passage, { hint, isOfScope }) };
  const [denial, ...admission] = lead.passage.split(" […] ");
  return { denied: await quoteOf(doc, denial, { hint }), quote: await quoteOf(doc, admission.join(" […] ")) };
}

/** The change whose passages a lead quotes, on the day since which the lead has held. */
async function changeBehind({ site, law, mandate, passage, since }) {
  const ofSite = await withDetails((await loadList(`changes/${law}`)).where("site", site));
  return ofSite.find((change) => {
    const side = change.before_text ?? change.after_text;
    const isQuoted = side && passage?.includes(side);
    return isQuoted && [change.mandate, change.subject].includes(mandate) && change.after === (since ?? change.after);
  });
}

/** One lead with its proof and buttons. It must have come through `quotedLeads`. */
export function leadItem(lead) {
  const { name, behind, quote, denied } = lead;
  const unquoted = !behind && !quote && link(toSite(name, { doc: lead.doc_id }), "Read the policy");
  const onward = behind ? link(toComparison(name, behind), "See what changed") : unquoted;
  const since = !behind && lead.since && lead.since !== lead.captured_at && `so since ${lead.since}`;
  const isOld = KINDS_OF_CHANGE.includes(lead.kind);
  const caption = denied ? "Admits" : isOld ? "An earlier version said" : "The policy says";
  const remarks = [
    unquoted && "No passage on this was found, so only the whole text shows it.",
    lead.unfair_if && `No concern if ${lead.unfair_if}.`,
    lead.charged && `Charged before: ${lead.charged}`,
  ];
  const item = h(
    "article.lead",
    h(
      "div",
      h("p.summary", tag(asTitle(lead.kind), lead.kind === "stale" ? "plain" : "bad"), " ", lead.summary),
      h(
        "p.muted.small",
        joined([lead.citation, h("span.day", `captured ${dayOrUndated(lead.captured_at)}`), since], " · "),
        onward && h("span.onscreen", " · ", onward),
      ),
      behind
        ? bothSides(name, behind)
        : h("div.sides", quotation(name, "Denies", denied), quotation(name, caption, quote)),
      remarks.some(Boolean) && h("p.muted.small", joined(remarks, " ")),
    ),
  );
  item.append(decisionControls(lead, item));
  return item;
}

function decisionControls(lead, item) {
  const [remark, printed] = [h("p.muted.small"), h("p.printed")];
  const choose = (words, decision) => {
    // A button does what it shows, even if another tab has just decided.
    const click = () => decide(lead, { decision: item.dataset.status === decision ? null : decision });
    return h(`button.${decision}`, { type: "button", value: decision, click }, words);
  };
  const buttons = [choose("Confirm", "confirmed"), choose("Dismiss", "dismissed")];
  let shownNote = "";
  const input = () => {
    readDecisions();
    const held = decisionOn(lead).note ?? "";
    const notes = held === shownNote ? [box.value] : [held, box.value];
    decide(lead, { note: notes.filter((note) => note.trim()).join(about.noteSeparator) || null });
  };
  const box = h("textarea", { rows: 1, "aria-label": "Note", placeholder: "Note", input });
  const note = h("div.note", box);
  const label = `Decision on ${lead.name}: ${lead.summary}`;
  const attributes = { role: "group", "aria-label": label, "data-live": true };
  const controls = h("div.decision", attributes, h("div.actions", buttons), note, remark, printed);

  controls.refresh = () => {
    const { decision, note: text } = decisionOn(lead);
    shownNote = text ?? "";
    if (box.value.trim() !== shownNote.trim()) box.value = shownNote;
    note.dataset.text = box.value;
    item.dataset.status = statusOf(lead);
    for (const each of buttons) each.ariaPressed = String(each.value === item.dataset.status);
    const isLakes = decision && decision === lead.decision;
    const isEarlier = isLakes && decision !== about.reopened && lead.decided_on && lead.decided_on !== lead.doc_id;
    const words = [
      isLakes && !PLAIN_DECISIONS.includes(decision) && decision,
      isEarlier && "decided on an earlier capture",
    ];
    setChildren(remark, joined(words, "; "));
    setChildren(printed, decision && `Decision: ${decision}`);
  };
  controls.refresh();
  return controls;
}
