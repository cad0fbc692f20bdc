// How the figures were made, and how far they can be trusted.
import { about, countOf, number, percent, VERDICTS } from "../about.js";
import { CLAIMS, errorRate, figuresOf } from "../accuracy.js";
import { toView } from "../address.js";
import { byId, dataTable, facts, h, joined, link, muted, rowHead, section } from "../dom.js";
import { asTitle, asWords, capitalised } from "../names.js";
import { badge } from "../widgets.js";

const UNMEASURED =
  "That depends on the question. “smallprint sample” and “smallprint estimate” measure it, and correct the shares for it.";

export function methodView(law) {
  const limits = section(
    "A finding is not a legal conclusion",
    h(
      "p",
      "A model read these policies, and it makes mistakes. A policy's text cannot show whether a law covers its business, or whether what it says is true. Read the policy before you act on a gap.",
    ),
    h("p", law.caveat),
    law.unchecked.length > 0 &&
      h("p", `The law also asks for these, which are not checked: ${law.unchecked.join("; ")}.`),
  );
  const meanings = law.verdicts.map((verdict) => [badge(verdict), VERDICTS[verdict].meaning]);
  const sections = [
    limits,
    section(
      "How often each kind of claim is right",
      facts(Object.entries(CLAIMS).map(([claim, name]) => [name, capitalised(figuresOf(claim))])),
      muted("The samples are small and model-labelled. The errors of verdicts are given below, for each disclosure."),
    ),
    law.isAsked
      ? section("How often the model errs", h("p", UNMEASURED))
      : section(
          "What the law asks for, and how often the model errs",
          h("div.requirements", law.rules.map(requirement)),
        ),
    section(
      "Verdicts",
      facts(meanings),
      muted("A gap is Not found or Only for other regions. Found and States none disclose."),
    ),
    about.lake && [howCounted(law), setAside()],
    provenance(),
  ];
  return { title: "Method and limits", intro: h("p.lede", law.name), results: h("div.stack.prose", sections) };
}

function requirement(rule) {
  const amendments = rule.amendments.map(
    (each) => ` Amended from ${each.in_force_from}${each.citation ? `: ${each.citation}` : ""}.`,
  );
  return h(
    "article",
    h("h3", rule.title, " ", h("code", rule.mandate)),
    h(
      "p",
      rule.requires.replace(/[^.?]$/, "$&."),
      rule.condition && ` Required only if ${rule.condition.text}.`,
      rule.accepts_none && " A denial meets it.",
    ),
    h("p.muted.small", `${rule.citation} (${about.sourced[rule.sourced]}), from ${rule.in_force_from}.`, amendments),
    h("p.muted.small", errorRate(rule.mandate)),
  );
}

function howCounted(law) {
  const { period, standingDays, panel, shifts } = about.lake;
  const rows = shifts
    .filter((row) => row.law === law.id)
    .map((row) => {
      const way =
        row.dimension === "standing_days"
          ? `A capture stands for ${row.value} days`
          : "Without the rights that only Europeans are granted";
      const figures = `${percent(row.share)} of ${countOf(row.sites, "site")}, against ${percent(row.ours)} of ${number(row.our_sites)}`;
      const where = `${law.title(row.mandate)} in ${row.period}: ${figures}`;
      return h("tr", rowHead(way), h("td.count", `${(100 * row.shift).toFixed(1)} points`), h("td", where));
    });
  const points = [
    "Figures count sites, not captures. A site's verdict is the best among its pages that stand on a date.",
    "With no period chosen, each site counts at its latest capture, however old that is.",
    `In a ${period}, a site counts as it stood at the end. A capture stands for ${number(standingDays)} days. Undated documents are in no period.`,
    "A share leaves out the sites that were not assessed. Its 95% Wilson interval covers sampling, and not the model's error.",
    panel &&
      `The fixed panel holds the sites that are there throughout ${panel.join(" to ")}, so it does not move as sites enter and leave.`,
    "A business ranks by its gravest lead under this law, plus a little for each further one. The rank is no probability.",
    "A change is in doubt where the archive, and not the business, may have changed. It then gives no lead.",
  ];
  const table =
    rows.length > 0 && dataTable("Other ways to count", ["Counted another way", "#Largest shift", "Where"], rows);
  return section(
    "How sites are counted",
    h(
      "ul",
      points.map((point) => point && h("li", point)),
    ),
    table,
  );
}

/** The section that counts the documents which were not judged, by reason. */
function setAside() {
  const rows = about.lake.reasons.map(([status, reason, count]) =>
    h("tr", rowHead(link(toView("sites", { status }), asTitle(status))), h("td", reason), h("td.count", number(count))),
  );
  const table = dataTable("Documents set aside", ["Status", "Commonest reasons", "#Documents"], rows);
  return rows.length > 0 && section("Documents that were set aside", table);
}

function provenance() {
  const models = Object.entries(about.models).map(([task, model]) => {
    const splits = Object.entries(about.scores[task]).map(([split, scores]) => {
      const figures = Object.entries(scores).map(([name, value]) => `${asWords(name)} ${value}`);
      return h("p.muted.small", h("strong", asWords(split)), `: ${figures.join(", ")}`);
    });
    return [`Model for ${task}`, [h("code", model), splits]];
  });
  const tables = ["leads", "changes", "trends", "breakdowns"].map((name) => link(`${name}.csv`, `${name}.csv`));
  const licences = h(
    "details",
    h("summary", "Licences of Chart.js, jsdiff and fzstd"),
    h("pre", byId("licences").content.textContent),
  );
  const made = [...models, ["Rules", h("code", about.rules)], ["Whole tables", about.lake && joined(tables, ", ")]];
  return section("Made with", facts(made), licences);
}
