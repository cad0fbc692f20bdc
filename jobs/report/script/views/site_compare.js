// Any two versions of a site's documents, word by word.
import { countOf, dayOrUndated, number } from "../about.js";
import { state } from "../address.js";
import { rowsOf } from "../data.js";
import { h, notice } from "../dom.js";
import { choice } from "../filters.js";
import { unmarked } from "../quotes.js";
import { emptyNote } from "../widgets.js";
import { sentenceChanges, wordChanges } from "../words.js";

export async function compareTab(_, site) {
  const versions = site.documents.filter((doc) => doc.segments.length);
  if (versions.length < 2) return { results: emptyNote("The lake holds no second version to compare.") };
  const withId = (id) => versions.find((doc) => doc.doc_id === id);
  const one = withId(state.to) ?? site.shown.find((doc) => versions.includes(doc)) ?? versions.at(-1);
  const other = withId(state.from) ?? versionBefore(versions, one);
  const isBackwards = other.captured_at > one.captured_at;
  const [from, to] = isBackwards ? [one, other] : [other, one];
  const turned =
    isBackwards && state.from && notice("The two were swapped, so that the comparison runs forward in time.");
  const [went, came] = [state.went, state.came].map((positions) => positions?.split(".") ?? []);
  delete state.went;
  delete state.came;
  Object.assign(state, { from: from.doc_id, to: to.doc_id });
  const [before, after] = await Promise.all(
    [from, to].map(async (doc) => (await rowsOf(doc, "segments")).map(({ text }) => unmarked(text))),
  );
  const steps = sentenceChanges(before, after);
  const options = versions.map((doc) => [doc.doc_id, versionName(versions, doc)]).reverse();
  const [gone, come] = [went.map((at) => before[at]), came.map((at) => after[at])];
  const cited = steps.filter((step) => !step.same && (gone.includes(step.before) || come.includes(step.after)));
  // The first position is the passage itself, and a later one may be only its lead-in.
  const isMain = (step) => (gone.length ? step.before === gone[0] : step.after === come[0]);
  const target = cited.find(isMain) ?? cited[0];
  const isUnchanged = !target && gone.length + come.length > 0;
  const unchanged = isUnchanged && notice("The quoted words stand in both versions, so the change lies around them.");
  return {
    filters: [choice("from", "From", options), choice("to", "To", options)],
    results: [
      turned,
      unchanged,
      h("div.toolbar", h("p", h("strong", { id: "count" }, stepCounts(steps)))),
      h(
        "div.card.comparison",
        steps.map((step) => comparedStep(step, step === target, cited.includes(step))),
      ),
    ],
  };
}

/** The version to compare `to` with by default: the last earlier one with other words, of the same kind if possible. */
function versionBefore(versions, to) {
  const earlier = versions.slice(0, versions.indexOf(to)).filter((doc) => doc.text_id !== to.text_id);
  const alike = earlier.filter((doc) => doc.status === to.status && doc.is_state_notice === to.is_state_notice);
  return alike.at(-1) ?? earlier.at(-1) ?? versions.find((doc) => doc !== to);
}

function versionName(versions, doc) {
  const isAmbiguous = versions.some((other) => other !== doc && other.captured_at === doc.captured_at);
  const file = isAmbiguous && (doc.url ?? (doc.member || doc.source)).split("/").filter(Boolean).at(-1);
  const notes = [file, doc.is_state_notice && "state notice", doc.status !== "ok" && "not judged"];
  return [dayOrUndated(doc.captured_at), `${number(doc.words)} words`, ...notes.filter(Boolean)].join(", ");
}

function stepCounts(steps) {
  const count = (went, came) => steps.filter((step) => "before" in step === went && "after" in step === came).length;
  if (steps.every((step) => step.same)) return "The words are the same";
  return `${countOf(count(true, true), "sentence")} reworded, ${number(count(true, false))} removed, ${number(count(false, true))} added`;
}

function comparedStep({ same, before, after }, isTarget, isCited) {
  if (same) {
    const sentences = same.map((text) => h("p", text));
    if (same.length < 3) return h("div.same", sentences);
    return h("details.same", h("summary", countOf(same.length, "unchanged sentence")), sentences);
  }
  const attributes = { "data-cited": isCited, ...(isTarget && { "data-target": true, tabindex: -1 }) };
  if (before && after) return h("p.reworded", attributes, wordChanges(before, after));
  return before ? h("p.removed", attributes, h("del", before)) : h("p.added", attributes, h("ins", after));
}
