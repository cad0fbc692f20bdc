// A draft letter of inquiry, from the leads that the reader has confirmed. It holds none of their notes.
import { about, dayOrUndated } from "../about.js";
import { statusOf } from "../decisions.js";
import { button, h, setChildren } from "../dom.js";
import { saveFile } from "../download.js";

/** The section with the letter, which is hidden until a lead is confirmed. The leads are as `quotedLeads` gives them. */
export function letterSection(law, business, leads) {
  const element = h("section.card.letter", { "data-live": true });
  element.refresh = () => {
    const confirmed = leads.filter((lead) => statusOf(lead) === "confirmed");
    const text = letterText(law, business, confirmed);
    const save = button(() => saveFile("letter.txt", [text], "text/plain"), "Download the letter");
    const header = h("header", h("h2", "Draft letter of inquiry"), h("div.actions", save));
    setChildren(element, header, h("p.draft", text)).hidden = !confirmed.length;
  };
  element.refresh();
  return element;
}

function letterText(law, { name, legalName, contacts }, leads) {
  return [
    `DRAFT, from the report of ${about.written}. Check each point against the current policy before you send it.`,
    [`To: ${legalName ?? name}`, contacts].filter(Boolean).join("\n"),
    `Subject: The privacy policy of ${name}`,
    "Dear Sir or Madam,",
    `We have read your privacy policy in the light of this law: ${law.name}. We ask about the points below, and have reached no conclusion on them.`,
    ...leads.map(letterPoint),
    "Please tell us by [date] whether this law applies to your business and, on each point, where your policy meets it or what you will change.",
    "[Name, office and contact]",
  ].join("\n\n");
}

function letterPoint({ summary, citation, requires, captured_at: day, behind, quote, denied }, at) {
  const says = (caption, found) => found && `${caption}: “${found.text}”`;
  const quotes = behind
    ? [says(`On ${behind.before} it said`, behind.went), says(`On ${behind.after} it said`, behind.came)]
    : [says("It says", denied), says(denied ? "It also says" : "It says", quote)];
  const lines = [
    `${at + 1}. ${summary}. This is of the policy as captured on ${dayOrUndated(day)}.`,
    citation && [citation, requires].filter(Boolean).join(": "),
    ...quotes,
  ];
  return lines.filter(Boolean).join("\n");
}
