// Quotations: whole passages in the policy's order, each with the lead-in that a reader needs.
import { ascending, distinct } from "./about.js";
import { toSite } from "./address.js";
import { rowsOf } from "./data.js";
import { h, link } from "./dom.js";

const OMISSION = " […] ";
const ITEMS_QUOTED = 4;

/** A segment's words, without the marks of a source in Markdown. */
export const unmarked = (text) =>
  text
    .replace(/^(?:(?:[*+•>-]|#{1,6}) +)+/, "")
    .replace(/!?\[([^[\]]*)\]\([^()]*\)/g, "$1")
    .replace(/\*\*+|(?<!\w)__(?=[^_\s])(.{1,200}?)__(?!\w)/g, "$1")
    .replace(/\\([*_.#|()[\]-])/g, "$1");

/** A passage that the lake holds as text, without such marks in any of its parts. */
export const unmarkedPassage = (passage) => passage?.split(OMISSION).map(unmarked).join(OMISSION);

/** These positions with their lead-ins, and with the first items of a list that would be left hanging. */
function wholePassages(segments, positions) {
  const all = new Set(positions.flatMap((at) => [at - segments[at].lead_in, at]));
  for (const at of positions) {
    const isHanging = segments[at].kind === "heading" || segments[at].text.endsWith(":");
    if (!isHanging || positions.some((other) => other > at && other - segments[other].lead_in === at)) continue;
    for (let next = at + 1; next <= at + ITEMS_QUOTED && next < segments.length; next++) {
      if (next === at + 1 || next - segments[next].lead_in === at) all.add(next);
    }
  }
  return all;
}

/** The segments at these positions as one text, with a mark wherever some lie between. */
function joinedText(segments, positions) {
  const joint = (at, place) => {
    if (positions[place - 1] !== at - 1) return OMISSION;
    const isNewItem = segments[at].block !== segments[at - 1].block && !/[.:;,?!]$/.test(segments[at - 1].text);
    return isNewItem ? " · " : " ";
  };
  return positions.map((at, place) => `${place ? joint(at, place) : ""}${unmarked(segments[at].text)}`).join("");
}

/** The first sentence of a segment's paragraph and of its section, which is where a policy says whom they are for. */
function openingsOf(segments, at) {
  const opening = (name) => {
    let first = at;
    while (first > 0 && segments[first - 1][name] === segments[at][name] && segments[first - 1].kind !== "heading")
      first--;
    return first;
  };
  return [opening("context"), opening("block")];
}

/**
 * The quote of some of a document's segments, or null for none. Its `at` is the first position that was asked for.
 * `isOfScope` is for a claim about whom a passage is for, and adds the sentences that open its section and paragraph.
 */
export async function quoteAt(doc, positions, { isOfScope } = {}) {
  const asked = distinct(positions.filter((at) => at != null));
  if (!asked.length) return null;
  const segments = await rowsOf(doc, "segments");
  const openings = isOfScope ? openingsOf(segments, asked[0]) : [];
  const whole = distinct([...wholePassages(segments, asked), ...openings]).sort(ascending);
  const paths = distinct(asked.toSorted(ascending).map((at) => unmarked(segments[at].context ?? ""))).filter(Boolean);
  const headings = paths.length > 1 ? distinct(paths.map((path) => path.split(" > ").at(-1))) : paths;
  return { doc, at: asked[0], positions: asked, text: joinedText(segments, whole), headings };
}

/**
 * The quote of a passage that the lake holds as text. `hint` is the position of its first part, if known.
 * Words that the policy repeats get no lead-in unless the rest of the passage shows which place is meant.
 */
export async function quoteOf(doc, passage, { hint, isOfScope } = {}) {
  if (!passage) return null;
  const [segments, parts] = [doc ? await rowsOf(doc, "segments") : [], passage.split(OMISSION)];
  const places = parts.map((part) => [...segments.keys()].filter((at) => segments[at].text === part));
  const anchor = hint ?? places.find((each) => each.length === 1)?.[0];
  if (anchor == null || places.some((each) => !each.length)) {
    return { doc, at: places[0][0], positions: places.flat(), text: unmarkedPassage(passage) };
  }
  const nearest = (each) => each.reduce((best, at) => (Math.abs(at - anchor) < Math.abs(best - anchor) ? at : best));
  const positions = places.map(nearest);
  const isLeadIn = (at) => positions.some((other) => other !== at && other - segments[other].lead_in === at);
  return quoteAt(doc, [...positions.filter((at) => !isLeadIn(at)), ...positions.filter(isLeadIn)], { isOfScope });
}

/** A quote under its caption and heading, with a link to its place in the site's policy. `words` replace its text. */
export function quotation(site, caption, quote, words = quote?.text) {
  if (!quote) return null;
  const href = quote.at != null && toSite(site, { doc: quote.doc.doc_id, at: quote.at });
  const under = quote.headings?.length > 0 && ` · under “${quote.headings.join("” and “")}”`;
  const place = href && h("span.onscreen", " · ", link(href, "See it in the policy"));
  return h("figure.passage", h("figcaption", caption, under, place), h("blockquote", words));
}
