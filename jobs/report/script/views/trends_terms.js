// The share of sites that give each value of a term, or name a company, over time.
import { about, countOf, groupBy, number, percent } from "../about.js";
import { toView } from "../address.js";
import { loadList } from "../data.js";
import { countLink, dataTable, h, muted, rowHead, section } from "../dom.js";
import { saveRows } from "../download.js";
import { capitalised, termTitle, valueWords } from "../names.js";
import { interval, trendChart } from "../plot.js";
import { toolbar } from "../widgets.js";

export const THIRD_PARTY = "third_party";
const VALUES_CHARTED = 12;

export const topicTitle = (topic) => (topic === THIRD_PARTY ? "Third parties named" : termTitle(topic));
/** The terms that have trends, and `THIRD_PARTY` if it has. */
export const chartedTopics = () =>
  [...Object.keys(about.terms).filter((term) => about.terms[term].isCounted), THIRD_PARTY].filter(
    (topic) => `topics/${topic}` in about.parts,
  );

export async function topicTrends(law, topic, period) {
  const rows = (await loadList(`topics/${topic}`)).rows();
  const wordsOf = (value) => (topic === THIRD_PARTY ? value : capitalised(valueWords(topic, value)));
  const trends = [...groupBy(rows, (row) => (topic === THIRD_PARTY ? row.name : row.answer))].map(([value, own]) => {
    const points = about.lake.periods.map((each) => {
      const row = own.find((candidate) => candidate.period === each) ?? { sites: 0, saying: 0, share: null, low: null };
      return { ...row, period: each, disclosing: row.saying };
    });
    return { value, title: wordsOf(value), points, point: points.find((each) => each.period === period) };
  });
  trends.sort((one, other) => other.point.saying - one.point.saying);
  const cards = trends.slice(0, VALUES_CHARTED).map(({ title, points, point }) => {
    const figure = h("span.figure", point.sites > 0 && percent(point.share));
    const counts = `${number(point.saying)} of ${countOf(point.sites, "site")} in ${period} (${interval(point)})`;
    return h(
      "section.card",
      h("header", h("h2", title), figure),
      h("p.muted.small", counts),
      trendChart({ title }, points),
    );
  });
  const lines = trends.flatMap(({ value, title, points }) =>
    points
      .filter((point) => point.sites)
      .map((point) => ({ ...point, topic, value, title: `${topicTitle(topic)}: ${title}` })),
  );
  const columns = ["topic", "value", "title", "period", "sites", "saying", "share", "low", "high"];
  return [
    toolbar(topicTitle(topic), () => saveRows("trends-shown.csv", columns, lines)),
    topic !== THIRD_PARTY && muted(about.terms[topic].definition),
    h("div.charts", cards),
    topic !== THIRD_PARTY && (await latestValues(law, topic, wordsOf)),
  ];
}

/** The table of a term's values at each site's latest capture, whose counts lead to the sites and their passages. */
async function latestValues(law, term, wordsOf) {
  const values = (await loadList(`terms/${law.area}`)).where("term", term);
  const rows = values
    .sort((one, other) => other.site.length - one.site.length)
    .map(({ value, site }) =>
      h("tr", rowHead(wordsOf(value)), h("td.count", countLink(site.length, toView("sites", { term, value })))),
    );
  const title = "Sites that say so at their latest capture, however old";
  return rows.length > 0 && h("div.prose", section(title, dataTable(title, ["Value", "#Sites"], rows)));
}
