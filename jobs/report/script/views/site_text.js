// A policy as it was read, with its evidence highlighted.
import { groupBy, VERDICT_SETS } from "../about.js";
import { state, toSite } from "../address.js";
import { h, joined, link } from "../dom.js";
import { unmarked } from "../quotes.js";
import { emptyNote } from "../widgets.js";
import { documentName } from "./site_case.js";

const TAG_PREFIXES = {
  not_found: "Calls for: ",
  refers_elsewhere: "Points elsewhere: ",
  other_region: "Only for other regions: ",
};

/** A document's text with its evidence marked. `read` are the standing's documents; `target` is the segment to show. */
export function policyText(law, site, { doc, segments, findings }, read, target) {
  const cited = groupBy(
    findings.flatMap((finding) => finding.evidence.map((at) => ({ at, finding }))),
    ({ at }) => at,
  );
  const sentences = segments.map((segment, at) => {
    const here = (cited.get(at) ?? []).map(({ finding }) => finding);
    const before = (cited.get(at - 1) ?? []).map(({ finding }) => finding);
    const attributes = at === target ? { "data-target": true, tabindex: -1 } : {};
    const tags = here.filter((finding) => !before.includes(finding)).map((finding) => evidenceTag(law, finding));
    const sentence = h(here.length || at === target ? "mark" : "span", attributes, unmarked(segment.text));
    return { ...segment, content: [tags, sentence, " "] };
  });
  const blocks = [...groupBy(sentences, ({ block }) => block).values()].map((block) =>
    h(
      `p.${block[0].kind}`,
      block.map(({ content }) => content),
    ),
  );
  const others = read
    .filter((each) => each.doc !== doc)
    .map((each) => link(toSite(site.name, { on: state.on, doc: each.doc.doc_id }), documentName(each.doc)));
  return h(
    "section.card.text",
    h("header", h("h2", documentName(doc)), h("span.onscreen", joined(others, " · "))),
    h(
      "div.policy",
      { tabindex: 0, role: "region", "aria-label": "The text" },
      blocks.length ? blocks : emptyNote("No text was read."),
    ),
  );
}

function evidenceTag(law, { mandate, verdict }) {
  const tone = VERDICT_SETS.gap.verdicts.includes(verdict) ? "bad" : "good";
  return [h(`span.tag.${tone}`, TAG_PREFIXES[verdict], law.title(mandate)), " "];
}
