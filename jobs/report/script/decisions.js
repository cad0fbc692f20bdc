// A reviewer's decisions. The browser keeps them until a report shows that `review` has put them in the lake.
import { about, countOf } from "./about.js";
import { button, byId, h, setChildren } from "./dom.js";
import { saveRows } from "./download.js";

const STORE = `smallprint decisions ${location.pathname}`;
const UNDECIDED = "undecided";
const decisions = new Map();
/** How often decisions changed, whether the browser can store them, and whether they were downloaded since. */
export const review = { edits: 0, isStored: true, isSaved: true };

const keyOfLead = (lead, law) => JSON.stringify([lead.name, law, lead.mandate]);
const plain = (text) => (text ?? "").replace(/\s+/g, " ").trim();

/** Reads the reader's decisions from the browser's storage. */
export function readDecisions() {
  try {
    const stored = JSON.parse(localStorage.getItem(STORE) ?? "[]");
    decisions.clear();
    for (const [key, decision] of stored) decisions.set(key, decision);
  } catch {
    review.isStored = false;
  }
  review.edits++;
  showUnsaved();
}

function storeDecisions() {
  try {
    localStorage.setItem(STORE, JSON.stringify([...decisions]));
  } catch {
    review.isStored = false;
  }
  review.edits++;
  showUnsaved();
}

/** The decision and the note of a typed row, but only where they differ from what the report showed. */
function changedCells(typed) {
  const changed = ["decision", "note"].filter((name) => plain(typed[name]) !== plain(typed.shown?.[name]));
  return Object.fromEntries(changed.map((name) => [name, typed[name]]));
}

/** Whether the lead, as the lake has it, already shows all that was typed on it. */
function isInLake(lead, typed) {
  const { decision = lead.decision, note = lead.note } = changedCells(typed);
  const notes = [lead.note, ...(lead.note ?? "").split(about.noteSeparator)];
  return decision === lead.decision && notes.map(plain).includes(plain(note));
}

export const hasDecisionsUnder = ({ law }) => [...decisions.values()].some((typed) => typed.law === law);

/** Forgets the reader's decisions that these leads, which come from the lake, already show. */
export function dropThoseInLake(leads) {
  const done = decisions.size ? leads.filter((lead) => typedOn(lead) && isInLake(lead, typedOn(lead))) : [];
  const keys = done.map((lead) => keyOfLead(lead, typedOn(lead).law));
  for (const key of keys) decisions.delete(key);
  if (done.length) storeDecisions();
}

/**
 * What the reader typed on a lead, or on the same gap under another law.
 * What was typed on another capture says nothing of this one, though it is still saved.
 */
function typedOn(lead) {
  if (!decisions.size) return null;
  const own = decisions.get(keyOfLead(lead, lead.law));
  if (own?.captured_at === lead.captured_at) return own;
  const isSameGap = (typed) => ["kind", "doc_id", "as_exported"].every((name) => typed?.[name] === lead[name]);
  return about.laws.map(({ law }) => decisions.get(keyOfLead(lead, law))).find(isSameGap) ?? null;
}

/** The lake's `decision` and `note`, with the reader's changes. */
export function decisionOn(lead) {
  const typed = typedOn(lead);
  return { decision: lead.decision, note: lead.note, ...(typed && changedCells(typed)) };
}

/** The cells that `review` reads. `as_exported` stands for what the reader saw before typing. */
export function sheetCellsOf(lead) {
  const { decision, note, as_exported } = typedOn(lead) ?? lead;
  return { decision, note, as_exported };
}

/** `dismissed`, `undecided`, or `confirmed`, which stands for any other decision too. */
export function statusOf(lead) {
  const { decision } = decisionOn(lead);
  if (decision === lead.decision ? lead.is_dismissed : decision === "dismissed") return "dismissed";
  return !decision || decision === UNDECIDED || decision === about.reopened ? UNDECIDED : "confirmed";
}

/** Keeps a new `decision` or `note` for a lead. */
export function decide(lead, change) {
  const { name: site, law, mandate, kind, doc_id, passage, captured_at, decision, note, as_exported } = lead;
  const shown = { decision, note };
  const untouched = { site, law, mandate, kind, doc_id, passage, captured_at, as_exported, shown, ...shown };
  const typed = { ...(typedOn(lead) ?? untouched), ...change };
  // `review` passes over an empty decision and an empty row, so taking back what the lake holds needs a word.
  if (!typed.decision && (typed.shown?.decision || (typed.shown?.note && !typed.note))) typed.decision = UNDECIDED;
  if (isInLake(lead, typed)) decisions.delete(keyOfLead(lead, typed.law));
  else decisions.set(keyOfLead(lead, typed.law), typed);
  review.isSaved = false;
  storeDecisions();
}

function saveDecisions() {
  const columns = ["site", "law", "mandate", "decision", "note", "doc_id", "passage", "as_exported"];
  saveRows("decisions.csv", columns, [...decisions.values()]);
  review.isSaved = true;
}

function discardDecisions() {
  if (!confirm(`Discard ${countOf(decisions.size, "decision")} that the lake does not hold?`)) return;
  decisions.clear();
  storeDecisions();
  dispatchEvent(new Event("hashchange"));
}

/** Updates the bar that counts the decisions which the lake lacks. */
function showUnsaved() {
  const bar = byId("unsaved");
  bar.hidden = decisions.size === 0;
  if (!bar.firstChild) {
    const how = ["Save, then run ", h("code", "smallprint review LAKE decisions.csv"), " and ", h("code", "report")];
    const save = h("button.primary", { type: "button", click: saveDecisions }, "Save decisions");
    setChildren(
      bar,
      h("p", h("strong"), h("span.how", how, ".")),
      h("div.actions", save, button(discardDecisions, "Discard")),
    );
  }
  const risk = review.isStored ? "" : " This browser will forget them.";
  bar.querySelector("strong").textContent = `${countOf(decisions.size, "decision")} not yet in the lake.${risk} `;
}
