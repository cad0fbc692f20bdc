// One change or edit between two captures, with what each of them says.
import { dayOrUndated, groupBy } from "../about.js";
import { toSite } from "../address.js";
import { documentsOf, rowsOf } from "../data.js";
import { h, link } from "../dom.js";
import { asTitle } from "../names.js";
import { quotation, quoteAt, quoteOf } from "../quotes.js";
import { doubtOf } from "../select.js";
import { tag } from "../widgets.js";
import { isRewording, wordChanges } from "../words.js";

const DIRECTION_TONES = { worse: "bad", better: "good" };

/** The two documents of a change or an edit. */
export async function versionsOf(site, { before_doc_id: before, after_doc_id: after }) {
  const documents = await documentsOf(site);
  return [before, after].map((id) => documents.find((doc) => doc.doc_id === id));
}

/** Adds to a change, which must have come through `withDetails`, its documents and the quotes `went` and `came`. */
export async function quotedChange(change) {
  const [old, now] = await versionsOf(change.site, change);
  const went = change.change === "dropped_third_party" && (await quoteOfCompanies(old, change.summary));
  const came = change.change === "new_third_party" && (await quoteOfCompanies(now, change.summary));
  return {
    ...change,
    old,
    now,
    went: went || (await quoteOf(old, change.before_text)),
    came: came || (await quoteOf(now, change.after_text, { isOfScope: change.change === "narrowed" })),
  };
}

/** A passage for each company that a change's summary lists, since the lake quotes only those of the first few. */
async function quoteOfCompanies(doc, summary) {
  const named = (await rowsOf(doc, "third_parties")).filter(({ company }) => `${summary},`.includes(` ${company},`));
  return quoteAt(
    doc,
    [...groupBy(named, (row) => row.company).values()].map(([row]) => row.evidence.at(-1)),
  );
}

/** As `quotedChange`, for a row of `edits`. */
export async function quotedEdit(site, edit) {
  const [old, now] = await versionsOf(site, edit);
  const [went, came] = [await quoteAt(old, edit.before_positions), await quoteAt(now, edit.after_positions)];
  return { ...edit, old, now, went, came };
}

/** The address of the comparison of a change's own two versions, with its passages marked. */
export function toComparison(name, { before_doc_id: from, after_doc_id: to, went, came }) {
  return toSite(name, { tab: "compare", from, to, went: went?.positions.join("."), came: came?.positions.join(".") });
}

/** What each version says, under its own date. */
export function bothSides(name, { change, old, now, went, came }) {
  const [before, after] = [old, now].map((doc) => dayOrUndated(doc?.captured_at));
  if (went && came && went.text !== came.text && isRewording(went.text, came.text)) {
    const caption = ["From ", h("del", before), " to ", h("ins", after)];
    return quotation(name, caption, came, wordChanges(went.text, came.text));
  }
  const nothing = (caption) => change && h("p.passage.muted.small", `${caption}: nothing on this was found.`);
  return h(
    "div.sides",
    quotation(name, `Before, on ${before}`, went) ?? nothing(`Before, on ${before}`),
    quotation(name, `After, on ${after}`, came) ?? nothing(`After, on ${after}`),
  );
}

function betweenVersions(name, row, summary) {
  const doubt = doubtOf(row);
  const edition = row.audience === "non_us" && h("span.muted.small", " · in an edition for another region");
  const compare = h("span.onscreen.small", " · ", link(toComparison(name, row), "See what changed"));
  return h(
    "article.change",
    h("p.summary", summary, edition, compare),
    doubt && h("p.small", tag("In doubt", "warn"), ` ${doubt}`),
    bothSides(name, row),
  );
}

/** A change that has come through `quotedChange`. */
export function changeItem(law, change) {
  const kind = tag(asTitle(change.change), change.gravity ? "bad" : DIRECTION_TONES[change.direction]);
  return betweenVersions(law.names[change.site], change, [kind, " ", change.summary ?? law.title(change.mandate)]);
}

/** An edit that has come through `quotedEdit`. */
export function editItem(name, edit) {
  const what = edit.went && edit.came ? "Reworded" : edit.came ? "Added" : "Removed";
  return betweenVersions(name, edit, [what, " ", edit.kind !== "other" && tag(asTitle(edit.kind))]);
}
