// One lead, with the means to decide on it.
import { about, asTitle, dayOrUndated } from "../about.js";
import { toSite } from "../address.js";
import { decide, decisionOn, statusOf } from "../decisions.js";
import { h, joined, link, setChildren } from "../dom.js";
import { passage, tag } from "../widgets.js";

const KINDS_OF_CHANGE = ["removal", "withdrawn_promise"];
const PLAIN_DECISIONS = ["confirmed", "dismissed", "undecided"];

/** One lead with its passage and buttons. It must have come through `withDetails`. */
export function leadItem(lead) {
  const isOfChange = KINDS_OF_CHANGE.includes(lead.kind);
  const ofChange = lead.passage?.includes(" → ") ? "Before → after" : "What it said before";
  const otherwise = lead.summary.endsWith("not found") ? "The nearest passage" : "The policy says";
  const evidence = isOfChange
    ? link(toSite(lead.name, { tab: "compare", mandate: lead.mandate }), "See what changed")
    : link(toSite(lead.name, { doc: lead.doc_id, mandate: lead.mandate, lead: 1 }), "See it in the policy");
  const item = h(
    "article.lead",
    h(
      "div",
      h("p.summary", tag(asTitle(lead.kind), lead.kind === "stale" ? "plain" : "bad"), " ", lead.summary),
      h(
        "p.muted.small",
        joined([lead.citation, h("span.day", `captured ${dayOrUndated(lead.captured_at)}`)], " · "),
        h("span.onscreen", " · ", evidence),
      ),
      passage(isOfChange ? ofChange : otherwise, lead.passage),
    ),
  );
  item.append(decisionControls(lead, item));
  return item;
}

function decisionControls(lead, item) {
  const [remark, printed] = [h("p.muted.small"), h("p.printed")];
  const choose = (words, decision) => {
    const click = () => update({ decision: statusOf(lead) === decision ? null : decision });
    return h(`button.${decision}`, { type: "button", value: decision, click }, words);
  };
  const buttons = [choose("Confirm", "confirmed"), choose("Dismiss", "dismissed")];
  const input = (event) => update({ note: event.target.value || null });
  const box = h("input", {
    type: "text",
    "aria-label": "Note",
    placeholder: "Note",
    value: decisionOn(lead).note,
    input,
  });

  function update(change) {
    if (change) decide(lead, change);
    const { decision } = decisionOn(lead);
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
  }

  update();
  const label = `Decision on ${lead.name}: ${lead.summary}`;
  return h("div.decision", { role: "group", "aria-label": label }, h("div.actions", buttons), box, remark, printed);
}
