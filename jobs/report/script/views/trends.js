// The share of sites that make each disclosure, over time and by group.
import { about, countOf, number, percent } from "../about.js";
import { accuracyOf, accuracyOfVerdicts, errorRate } from "../accuracy.js";
import { state, toScope, toThisView } from "../address.js";
import { countLink, dataTable, h, link, muted, rowHead, section } from "../dom.js";
import { saveRows } from "../download.js";
import { choice, groupFilter, mandateFilter, periodFilter } from "../filters.js";
import { PANEL } from "../law.js";
import { groupWords } from "../names.js";
import { countedRows, interval, loadIntervals, shareOf, trendChart, trendOf } from "../plot.js";
import { emptyNote, slantedHead, tag, toolbar } from "../widgets.js";
import { chartedTopics, THIRD_PARTY, topicTitle, topicTrends } from "./trends_terms.js";

const GROUPS_SHOWN = 100;

export async function trendsView(law) {
  if (!about.lake.periods.length) {
    return {
      title: "Trends",
      results: emptyNote("No judged document has both a site and a date, so there is no trend."),
    };
  }
  const isPanel = state.group === PANEL && law.panel;
  const periods = isPanel ? about.lake.periods.slice(law.panel.from, law.panel.to + 1) : about.lake.periods;
  const period = periods.includes(state.period) ? state.period : periods.at(-1);
  const topics = chartedTopics();
  const options = [["", "Disclosures"], ...topics.map((topic) => [topic, topicTitle(topic)])];
  const filters = [
    topics.length > 0 && choice("topic", "Topic", options),
    periodFilter("Figures for", "The last period"),
  ];
  if (topics.includes(state.topic)) {
    delete state.group;
    delete state.mandate;
    const intro = [
      denominator("say so", "was read for it"),
      accuracyOf(state.topic === THIRD_PARTY ? "third_parties" : "terms"),
    ];
    return { title: "Trends", intro, filters, results: await topicTrends(law, state.topic, period) };
  }
  await loadIntervals();
  const rows = countedRows(law, state.group);
  const rules = law.rules.filter((rule) => !state.mandate || rule.mandate === state.mandate);
  const isShown = (point) => periods.includes(point.period);
  const outside = { sites: 0, disclosing: 0, refers_elsewhere: 0, ...shareOf(0, 0) };
  const trends = rules.map((rule) => {
    const points = trendOf(law, law.place(rule.mandate), rows);
    return { rule, points: points.map((point) => (isShown(point) ? point : { ...point, ...outside })) };
  });
  const files = ["Whole tables: ", link("trends.csv", "trends.csv"), " and ", link("breakdowns.csv", "breakdowns.csv")];
  return {
    title: "Trends",
    intro: [
      denominator("make the disclosure", "could be assessed for it, whether or not the law covers them"),
      accuracyOfVerdicts(rules),
    ],
    filters: [...filters, mandateFilter(law, "All"), groupFilter(law)],
    results: [
      toolbar(countOf(periods.length, about.lake.period), () => saveTrends(law, trends)),
      h(
        "div.stack",
        state.mandate
          ? oneTrend(law, trends[0])
          : h(
              "div.charts",
              trends.map((trend) => smallTrend(trend, period)),
            ),
        byGroup(law, rules, period),
      ),
      muted(files, "."),
    ],
  };
}

/** The sentence that says which sites a share is of. */
function denominator(counted, read) {
  const { period, standingDays, small } = about.lake;
  return h(
    "p.lede",
    `The share of sites that ${counted} at the end of each ${period}, out of the sites whose policy was captured in the `,
    `${number(standingDays)} days before and ${read}. A line is grey where those are fewer than ${small}.`,
  );
}

/** The address of the list of sites that a figure counts. */
const sitesBehind = (rule, period, verdict, group = state.group) =>
  toScope("sites", { mandate: rule.mandate, period, verdict, group });

function smallTrend({ rule, points }, period) {
  const point = points.find((each) => each.period === period);
  const figure = point.sites > 0 && link(sitesBehind(rule, period, "disclosed"), percent(point.share));
  return h(
    "section.card",
    h("header", h("h2", link(toThisView({ mandate: rule.mandate }), rule.title)), h("span.figure", figure)),
    h("p.muted.small", `${number(point.disclosing)} of ${countOf(point.sites, "site")} in ${period}`),
    trendChart(rule, points),
  );
}

/** The fixed panel's points, which are null outside its periods. It is null when a group is chosen. */
function panelTrend(law, rule) {
  if (state.group || !law.panel) return null;
  const points = trendOf(law, law.place(rule.mandate), countedRows(law, PANEL));
  return points.map((point, at) => (law.panel.from <= at && at <= law.panel.to && point.sites ? point : null));
}

function oneTrend(law, { rule, points }) {
  const panel = panelTrend(law, rule);
  const key = [
    ["line", "Share of sites"],
    ["band", "95% interval"],
    panel && ["dashed", "Fixed panel"],
    !law.isAsked && [
      "dotted",
      `Required from ${rule.in_force_from}${rule.none_covers_sharing_from ? `, changed ${rule.none_covers_sharing_from}` : ""}`,
    ],
  ].filter(Boolean);
  const chart = trendChart(rule, points, { panel, isLarge: true });
  const legend = h(
    "ul.key",
    key.map(([look, words]) => h("li", h(`span.swatch.${look}`), words)),
  );
  const heads = [
    "Period",
    "#Sites",
    "#Disclose",
    "#Share",
    "#95% interval",
    "#Refer elsewhere",
    ...(panel ? ["#Fixed panel"] : []),
  ];
  const rows = points.map((point, at) => trendRow(rule, point, panel && (panel[at] ?? {}))).reverse();
  return [
    section(rule.title, muted(rule.citation, ". ", errorRate(rule.mandate)), chart, legend),
    section("Exact values", dataTable("Exact values", heads, rows)),
  ];
}

function trendRow(rule, point, fixed) {
  const { period, sites } = point;
  const count = (value, verdict, group) => countLink(value, sitesBehind(rule, period, verdict, group));
  const ofPanel = fixed?.sites && [
    count(fixed.disclosing, "disclosed", PANEL),
    " of ",
    count(fixed.sites, "assessed", PANEL),
  ];
  return h(
    "tr",
    h("th.day", { scope: "row" }, period, " ", sites > 0 && sites < about.lake.small && tag("few")),
    h("td.count", count(sites, "assessed")),
    h("td.count", count(point.disclosing, "disclosed")),
    h("td.count", sites ? percent(point.share, 1) : "–"),
    h("td.count", sites ? interval(point) : "–"),
    h("td.count", count(point.refers_elsewhere, "refers_elsewhere")),
    fixed && h("td.count", ofPanel || "–"),
  );
}

function byGroup(law, rules, period) {
  const groups = law.talliesByGroup(period).toSorted((one, other) => other.sites - one.sites);
  const largest = groups.slice(0, GROUPS_SHOWN).sort((one, other) => one.group.localeCompare(other.group));
  const rows = largest.map(({ group, sites, tallies }) => {
    const asked = tallies.filter(({ rule }) => rules.includes(rule));
    const cells = asked.map(({ rule, disclosed, assessed }) => {
      const point = shareOf(disclosed, assessed);
      if (!assessed) return h("td.count", "–");
      const title = `${number(disclosed)} of ${number(assessed)}; 95% interval ${interval(point)}`;
      const share = h("a", { href: sitesBehind(rule, period, "disclosed", group), title }, percent(point.share));
      return state.mandate
        ? h("td.count", share, ` (${title})`)
        : h("td.heat", { style: `--heat: ${point.share}` }, share);
    });
    const count = countLink(sites, toScope("sites", { period, group }));
    return h("tr", rowHead(groupWords(group)), h("td.count", count), cells, !state.mandate && h("td.spare"));
  });
  const heads = state.mandate ? ["#Disclose"] : [...rules.map((rule) => slantedHead(rule.title)), h("td.spare")];
  const cut =
    groups.length > largest.length && muted(`The ${GROUPS_SHOWN} largest of ${number(groups.length)} groups.`);
  return (
    rows.length > 0 &&
    section(`By group, in ${period}`, cut, dataTable("By group", ["Group", "#Sites", ...heads], rows))
  );
}

function saveTrends(law, trends) {
  const rounded = (share) => share && Number(share.toFixed(4));
  const rows = trends.flatMap(({ rule, points }) =>
    points
      .filter((point) => point.sites)
      .map((point) => {
        const shares = { share: rounded(point.share), low: rounded(point.low), high: rounded(point.high) };
        return { ...point, ...shares, law: law.id, mandate: rule.mandate, title: rule.title, group: state.group };
      }),
  );
  const counts = ["sites", "disclosing", "share", "low", "high", "refers_elsewhere"];
  saveRows("trends-shown.csv", ["law", "mandate", "title", "group", "period", ...counts], rows);
}
