// How often each kind of claim was right, where that was measured.
import { about, countOf, percent } from "./about.js";
import { h } from "./dom.js";

export const CLAIMS = {
  leads: "Leads",
  changes: "Changes",
  edits: "Edits",
  concerns: "Concerns",
  contradictions: "Contradictions",
  terms: "Terms",
  sharing: "Sharing",
  third_parties: "Third parties",
};

/** The measured figures of one of `CLAIMS`, in words. */
export function figuresOf(claim) {
  const figures = about.figures
    .filter((figure) => figure.claim === claim)
    .map(({ share, of, model }) => `${percent(share)} of ${of}${model ? ` (model “${model}”)` : ""}`);
  return `${figures.join("; ") || "not measured"}.`;
}

const accuracyLine = (...words) => h("p.accuracy", h("strong", "How often is this right? "), words);
/** The line that says how often these kinds of claim are right. */
export const accuracyOf = (...claims) => accuracyLine(claims.map((claim) => `${CLAIMS[claim]}: ${figuresOf(claim)} `));

/** The line that gives the model's own score on practices. */
export function accuracyOfPractices() {
  const { micro_f1: f1, paragraphs } = about.scores.practices?.test ?? {};
  return accuracyLine(f1 ? `Practices: F1 ${f1} on ${countOf(paragraphs, "labelled paragraph")}.` : "Not measured.");
}

/** A sentence on how often the model was wrong about a mandate, on held-out policies. */
export function errorRate(mandate) {
  if (!Object.hasOwn(about.errors, mandate)) return "The model's error on this was not measured.";
  const { policies, false_alarms: wrong, gaps_reported: reported, gaps_missed: missed } = about.errors[mandate];
  const tested = countOf(policies, "labelled policy", "labelled policies");
  const alarms = reported ? `${wrong} of ${reported} reported gaps were false` : "no gap was reported";
  return `On ${tested}, ${alarms}, and the model missed ${missed}.`;
}

/** The line that says how often the verdicts on these rules are right. */
export function accuracyOfVerdicts(rules) {
  const errors = rules.filter(({ mandate }) => Object.hasOwn(about.errors, mandate));
  const total = (name) => errors.reduce((sum, { mandate }) => sum + about.errors[mandate][name], 0);
  if (!errors.length) return accuracyLine("Verdicts: not measured.");
  const counts = `${total("false_alarms")} of ${total("gaps_reported")} reported gaps were false`;
  const some =
    errors.length < rules.length ? ` That covers ${errors.length} of these ${rules.length} disclosures.` : "";
  return accuracyLine(`Verdicts: on labelled policies, ${counts}, and ${total("gaps_missed")} were missed.${some}`);
}
