// Compares two texts: first sentence by sentence, then word by word within those that were reworded.
import { h } from "./dom.js";

const REWORDED = 0.4;
const LOOK_AHEAD = 40;
const wordSet = (text) => new Set(text.toLowerCase().match(/[\p{L}\p{N}]+/gu));

/** The Jaccard similarity of two sets of words. */
function similarity(one, other) {
  let shared = 0;
  for (const word of one) shared += other.has(word);
  return shared / (one.size + other.size - shared || 1);
}

export const isRewording = (before, after) => similarity(wordSet(before), wordSet(after)) >= REWORDED;

/** The words of a reworded sentence, with those that went in `del` and those that came in `ins`. */
export function wordChanges(before, after) {
  const [old, now] = [before, after].map((text) => text.split(/\s+/));
  return Diff.diffArrays(old, now).map(({ value, added, removed }) => {
    const words = value.join(" ");
    return [added || removed ? h(added ? "ins" : "del", words) : words, " "];
  });
}

/** Pairs each sentence that went with its rewording, if one came. */
function pairedSentences(removed, added) {
  const least = removed.length === 1 && added.length === 1 ? REWORDED / 2 : REWORDED;
  const sets = added.map(wordSet);
  const pairs = [];
  let next = 0;
  for (const before of removed) {
    const words = wordSet(before);
    const scores = sets.slice(next, next + LOOK_AHEAD).map((set) => similarity(words, set));
    const best = Math.max(0, ...scores);
    if (best < least) {
      pairs.push({ before });
      continue;
    }
    const match = next + scores.indexOf(best);
    pairs.push(...added.slice(next, match).map((after) => ({ after })), { before, after: added[match] });
    next = match + 1;
  }
  return pairs.concat(added.slice(next).map((after) => ({ after })));
}

/** Aligns two lists of sentences. A step is `{same}` for an unchanged run, or has `before`, `after` or both. */
export function sentenceChanges(before, after) {
  const steps = [];
  let [removed, added] = [[], []];
  for (const run of [...Diff.diffArrays(before, after), { value: [] }]) {
    if (run.removed) removed = removed.concat(run.value);
    else if (run.added) added = added.concat(run.value);
    else {
      steps.push(pairedSentences(removed, added), run.value.length ? [{ same: run.value }] : []);
      [removed, added] = [[], []];
    }
  }
  return steps.flat();
}
