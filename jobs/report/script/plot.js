// Shares of sites over time, and their charts.
import { about, countOf, number, percent } from "./about.js";
import { loadList } from "./data.js";
import { h } from "./dom.js";

const drawnCharts = [];
const intervalsByCounts = new Map();

/** Loads the 95% intervals of all counts in the lake's trends. `shareOf` needs them. */
export async function loadIntervals() {
  if (intervalsByCounts.size) return;
  for (const row of (await loadList("intervals")).rows()) intervalsByCounts.set(`${row.disclosing}/${row.sites}`, row);
}

/** The share of sites that disclose, with the `low` and `high` ends of its interval. */
export function shareOf(disclosing, sites) {
  const { low = null, high = null } = intervalsByCounts.get(`${disclosing}/${sites}`) ?? {};
  return { share: sites ? disclosing / sites : null, low, high };
}

/** The rows of `standings` that count in some period, for the group. */
export function countedRows(law, group) {
  const [first, end] = ["first", "end"].map(law.standings.column);
  const isInGroup = law.inGroup(group);
  const rows = [];
  for (let row = 0; row < first.length; row++) {
    if (first[row] < end[row] && isInGroup(row)) rows.push(row);
  }
  return rows;
}

/** A rule's counts, share and interval in each period, among these rows of `standings`. */
export function trendOf(law, place, rows) {
  const { periods } = about.lake;
  const [first, end] = ["first", "end"].map(law.standings.column);
  const steps = about.verdicts.map(() => new Int32Array(periods.length + 1));
  for (const row of rows) {
    const ofVerdict = steps[law.code(row, place)];
    ofVerdict[first[row]]++;
    ofVerdict[end[row]]--;
  }
  const now = Object.fromEntries(about.verdicts.map((name) => [name, 0]));
  return periods.map((period, at) => {
    for (const [code, name] of about.verdicts.entries()) now[name] += steps[code][at];
    const sites = Object.values(now).reduce((sum, count) => sum + count) - now.not_assessed;
    const disclosing = now.found + now.stated_none;
    return { period, sites, disclosing, refers_elsewhere: now.refers_elsewhere, ...shareOf(disclosing, sites) };
  });
}

export const interval = ({ low, high }) => (low === null ? "–" : `${percent(low, 1)} to ${percent(high, 1)}`);
const colour = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`);

/** Chart.js datasets for the share, the band of its interval, and the fixed panel if there is one. */
function chartLines(points, panel, isLarge) {
  const line = (key, from = points) => ({ data: from.map((point) => point?.[key] ?? null), pointRadius: 0 });
  const isFew = (point) => point.sites < about.lake.small;
  const grey = colour("edge");
  const share = {
    ...line("share"),
    borderColor: colour("accent"),
    segment: { borderColor: ({ p1DataIndex: at }) => (isFew(points[at]) ? grey : undefined) },
    borderWidth: 2,
    pointRadius: isLarge || points.length === 1 ? 3 : 0,
    pointHoverRadius: 5,
    pointBackgroundColor: points.map((point) => colour(isFew(point) ? "card" : "accent")),
  };
  const edge = { borderWidth: 0, pointHoverRadius: 0, backgroundColor: colour("band") };
  const fixed = { borderColor: colour("panel"), borderWidth: 2, borderDash: [5, 4], pointHoverRadius: 0 };
  const band = [
    { ...line("low"), ...edge },
    { ...line("high"), ...edge, fill: "-1" },
  ];
  return [share, ...band, ...(panel ? [{ ...line("share", panel), ...fixed }] : [])];
}

/** A Chart.js plugin that draws dotted lines at the periods in which the rule began or changed. */
function dateLines(rule) {
  const days = [rule.in_force_from, rule.none_covers_sharing_from].filter(Boolean);
  const places = days.map((day) => about.lake.ends.findIndex((end) => day <= end)).filter((at) => at > 0);
  const afterDraw = ({ ctx, chartArea, scales }) => {
    ctx.save();
    ctx.strokeStyle = colour("muted");
    ctx.setLineDash([2, 3]);
    for (const x of places.map((at) => scales.x.getPixelForValue(at))) {
      ctx.stroke(new Path2D(`M${x} ${chartArea.top}V${chartArea.bottom}`));
    }
    ctx.restore();
  };
  return { id: "dates", afterDraw };
}

function pointWords(point) {
  const share = `${percent(point.share, 1)}: ${number(point.disclosing)} of ${countOf(point.sites, "site")}`;
  return [share, `95% interval: ${interval(point)}`];
}

/** A chart, which `drawCharts` draws once it is in the page. */
export function trendChart(rule, points, { panel, isLarge } = {}) {
  const canvas = h("canvas", { role: "img", "aria-label": `${rule.title}, over time` });
  const ticks = { color: colour("muted"), font: { family: getComputedStyle(document.body).fontFamily, size: 11 } };
  const options = {
    animation: false,
    maintainAspectRatio: false,
    interaction: { mode: "index", intersect: false },
    scales: {
      x: { grid: { display: false }, ticks: { ...ticks, maxRotation: 0, autoSkipPadding: 18 } },
      y: {
        min: 0,
        max: 1,
        border: { display: false },
        grid: { color: colour("line"), tickLength: 4 },
        ticks: { ...ticks, stepSize: isLarge ? 0.1 : 0.5, callback: (value) => percent(value) },
      },
    },
    plugins: {
      legend: { display: false },
      tooltip: {
        displayColors: false,
        filter: (item) => item.datasetIndex === 0 && item.raw !== null,
        callbacks: { label: (item) => pointWords(points[item.dataIndex]) },
      },
    },
    datasets: { line: { clip: 6 } },
  };
  const data = { labels: about.lake.periods, datasets: chartLines(points, panel, isLarge) };
  canvas.draw = () => new Chart(canvas, { type: "line", data, options, plugins: [dateLines(rule)] });
  return h(isLarge ? "div.chart.large" : "div.chart", canvas);
}

export function drawCharts() {
  for (const chart of drawnCharts.splice(0)) chart.destroy();
  drawnCharts.push(...[...document.querySelectorAll("canvas")].map((canvas) => canvas.draw()));
}
