// A reviewer's decisions. The browser keeps them until a report shows that `review` has put them in the lake.
import { about, countOf } from "./about.js";
import { button, byId, h, setChildren } from "./dom.js";
import { saveCsv } from "./download.js";

const STORE = `smallprint decisions ${location.pathname}`;
const UNDECIDED = "undecided";
const decisions = new Map();
/** How often decisions changed, and whether the browser can store them. */
export const review = { edits: 0, isStored: true };

const keyOfLead = (lead, law) => JSON.stringify([lead.name, law, lead.mandate]);
const plain = (text) => (text ?? "").replace(/\s+/g, " ").trim();

/** Whether `decisions.csv` was downloaded with all that is typed on a lead. */
const isSaved = ({ saved, decision, note }) => saved?.decision === decision && saved?.note === note;
export const countUnsaved = () => [...decisions.values()].filter((typed) => !isSaved(typed)).length;

/** Reads the reader's decisions from the browser's storage, where another tab may have changed them. */
export function readDecisions() {
  if (!review.isStored) return;
  try {
    const stored = JSON.parse(localStorage.getItem(STORE) ?? "[]");
    decisions.clear();
    for (const [key, decision] of stored) decisions.set(key, decision);
  } catch {
    review.isStored = false;
  }
  review.edits++;
}

function storeDecisions() {
  try {
    localStorage.setItem(STORE, JSON.stringify([...decisions]));
  } catch {
    review.isStored = false;
  }
  review.edits++;
  showDecisions();
}

/** Updates all that shows decisions: the bar, and each element that has `data-live` and a method `refresh`. */
export function showDecisions() {
  showUnsaved();
  for (const element of document.querySelectorAll("[data-live]")) element.refresh();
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
  const isSame = decision === lead.decision || (decision === "dismissed" && lead.is_dismissed);
  return isSame && notes.map(plain).includes(plain(note));
}

export const hasDecisionsUnder = ({ law }) => [...decisions.values()].some((typed) => typed.law === law);

/**
 * Forgets the reader's decisions under a law that have reached the lake. `leads` are the law's, and `reviews` are all
 * that the lake holds, which also cover leads that are gone or have a newer capture.
 */
export function dropThoseInLake(law, leads, reviews) {
  if (!hasDecisionsUnder({ law })) return;
  readDecisions();
  const byKey = (rows) => new Map(rows.map((row) => [keyOfLead(row, row.law), row]));
  const [current, held] = [byKey(leads), byKey(reviews)];
  const hasArrived = ([key, typed]) => {
    const [lead, { decision }] = [current.get(key), changedCells(typed)];
    // Until a decision that was taken back is saved, the lake may yet get the earlier one.
    if (typed.replaces && !isSaved(typed)) return false;
    if (lead?.captured_at === typed.captured_at) return isInLake(lead, typed);
    return typed.law === law && isSaved(typed) && held.has(key) && (!decision || decision === held.get(key).decision);
  };
  for (const [key] of [...decisions].filter(hasArrived)) decisions.delete(key);
  storeDecisions();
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

/**
 * The cells that `review` reads. `as_exported` stands for what the lake is taken to hold: what the report showed, or
 * else the decision of an earlier download, which this one `replaces`.
 */
function sheetCells({ decision, note, as_exported: stamp, replaces }) {
  const halves = [about.stamps[replaces] ?? stamp, stamp].map((each, half) => each.split("-")[half]);
  return { decision, note, as_exported: halves.join("-") };
}

export const sheetCellsOf = (lead) => sheetCells(typedOn(lead) ?? lead);

/** `dismissed`, `undecided`, or `confirmed`, which stands for any other decision too. */
export function statusOf(lead) {
  const { decision } = decisionOn(lead);
  if (decision === lead.decision ? lead.is_dismissed : decision === "dismissed") return "dismissed";
  return !decision || decision === UNDECIDED || decision === about.reopened ? UNDECIDED : "confirmed";
}

/** Keeps a new `decision` or `note` for a lead. */
export function decide(lead, change) {
  readDecisions();
  const { name: site, law, mandate, kind, doc_id, passage, captured_at, decision, note, as_exported } = lead;
  const shown = { decision, note };
  const untouched = { site, law, mandate, kind, doc_id, passage, captured_at, as_exported, shown, ...shown };
  const typed = { ...(typedOn(lead) ?? untouched), ...change };
  const { saved } = typed;
  // `review` passes over an empty decision and an empty row, so taking back what the lake may hold needs a word.
  const mayBeHeld = saved?.decision || typed.shown?.decision || (typed.shown?.note && !typed.note);
  if (!typed.decision && mayBeHeld) typed.decision = UNDECIDED;
  typed.replaces = saved && saved.decision !== typed.decision ? saved.decision : saved?.replaces;
  if (!saved && isInLake(lead, typed)) decisions.delete(keyOfLead(lead, typed.law));
  else decisions.set(keyOfLead(lead, typed.law), typed);
  storeDecisions();
}

function saveDecisions() {
  readDecisions();
  const columns = ["site", "law", "mandate", "decision", "note", "doc_id", "passage", "as_exported"];
  const all = [...decisions.values()];
  saveCsv(
    "decisions.csv",
    columns,
    all.map((typed) => ({ ...typed, ...sheetCells(typed) })),
  );
  for (const typed of all) typed.saved = { decision: typed.decision, note: typed.note, replaces: typed.replaces };
  storeDecisions();
}

function discardDecisions() {
  if (!confirm(`Discard ${countOf(decisions.size, "decision")} that the lake does not hold?`)) return;
  decisions.clear();
  storeDecisions();
  dispatchEvent(new Event("hashchange"));
}

/** Updates the bar that counts the decisions which this report does not hold. */
function showUnsaved() {
  const bar = byId("unsaved");
  bar.hidden = decisions.size === 0;
  if (!bar.firstChild) {
    const how = [
      "To bring the file in, run ",
      h("code", "smallprint review LAKE decisions.csv"),
      " and ",
      h("code", "report"),
    ];
    const save = h("button.primary", { type: "button", click: saveDecisions }, "Save decisions");
    setChildren(
      bar,
      h("p", h("strong"), h("span.how", how, ".")),
      h("div.actions", save, button(discardDecisions, "Discard")),
    );
  }
  const unsaved = countUnsaved();
  const risk = review.isStored ? "" : " This browser will forget them.";
  const words = unsaved
    ? `${countOf(unsaved, "decision")} not yet saved.${risk}`
    : `${countOf(decisions.size, "decision")} saved.`;
  bar.querySelector("strong").textContent = `${words} `;
}
