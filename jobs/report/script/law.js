// The sites under one law: where each stands in a period, which groups it is in, and how it ranks.
import { about, distinct, groupBy, memoised, VERDICT_SETS } from "./about.js";
import { loadList } from "./data.js";
import { dropThoseInLake, review, statusOf } from "./decisions.js";
import { termTitle } from "./names.js";

export const PANEL = "panel";
const ZERO = "0".charCodeAt(0);
const groupsIn = memoised((json) => Object.entries(JSON.parse(json ?? "{}")).map((pair) => pair.join(": ")));

export const loadLaw = memoised(async (id) => {
  const lists = await Promise.all(["sites", `standings/${id}`, `leads/${id}`, "reviews"].map(loadList));
  return new Law(
    about.laws.find((rules) => rules.law === id),
    ...lists,
  );
});

/**
 * A law's rules with the sites' standings and leads. A `row` is an index into `standings`, and a `place` into `rules`.
 */
class Law {
  constructor(rules, sites, standings, leads, reviews) {
    Object.assign(this, rules, { id: rules.law, sites, standings, leads: leads.rows() });
    this.isAsked = this.id === "questions"; // They are no law, so what is absent is no gap.
    this.gapsName = this.isAsked ? "Not found" : "Gaps";
    this.names = sites.column("name");
    this.digits = standings.column("verdicts");
    for (const lead of this.leads) lead.name = this.names[lead.site];
    const held = reviews.rows().map((row) => ({ ...row, name: this.names[row.site] }));
    dropThoseInLake(this.id, this.leads, held);
    this.rowsIn = memoised((period) => this.findRows(period));
    this.talliesByGroup = memoised((period) => this.tallyGroups(period));
  }

  place(mandate) {
    return this.rules.findIndex((rule) => rule.mandate === mandate);
  }

  title(mandate) {
    return this.rules[this.place(mandate)]?.title ?? this.concerns[mandate] ?? (mandate && termTitle(mandate));
  }

  /** The verdict of a standing on a rule, as its place in `about.verdicts`. */
  code(row, place) {
    return this.digits[row].charCodeAt(place) - ZERO;
  }

  verdict(row, place) {
    return about.verdicts[this.code(row, place)];
  }

  /** For each site, its row of `standings` in the period, or -1. With no period, its latest. */
  findRows(period) {
    const [site, first, end] = ["site", "first", "end"].map(this.standings.column);
    const at = about.lake?.periods.indexOf(period);
    const rows = new Int32Array(this.names.length).fill(-1);
    for (let row = 0; row < site.length; row++) {
      if (!period || (first[row] <= at && at < end[row])) rows[site[row]] = row;
    }
    return rows;
  }

  /** The names of all groups of sites, each as `dimension: value`. */
  get groups() {
    this.knownGroups ??= distinct(distinct(this.standings.column("groups")).flatMap(groupsIn)).sort();
    return this.knownGroups;
  }

  groupsOf(row) {
    return groupsIn(this.standings.column("groups")[row]);
  }

  /** The first and last period of the fixed panel, and which sites are there throughout. */
  get panel() {
    const [from, to] = (about.lake.panel ?? []).map((name) => about.lake.periods.indexOf(name));
    if (!(from >= 0 && to >= from)) return null;
    if (!this.knownPanel) {
      const [site, first, end] = ["site", "first", "end"].map(this.standings.column);
      const stays = new Int32Array(this.names.length);
      for (let row = 0; row < site.length; row++) {
        stays[site[row]] += Math.max(0, Math.min(end[row], to + 1) - Math.max(first[row], from));
      }
      this.knownPanel = { from, to, members: stays.map((stay) => stay === to - from + 1) };
    }
    return this.knownPanel;
  }

  /** Returns a test of whether a row of `standings` is in a group. With no group, all are. */
  inGroup(group) {
    if (!group) return () => true;
    if (group !== PANEL) return (row) => row >= 0 && this.groupsOf(row).includes(group);
    const [site, members] = [this.standings.column("site"), this.panel?.members];
    return (row) => row >= 0 && members?.[site[row]] === 1;
  }

  /** Returns a test of whether a row of `standings` has a verdict, or one of a set, on a mandate or else on any. */
  hasVerdict(mandate, verdict) {
    const names = Object.hasOwn(VERDICT_SETS, verdict) ? VERDICT_SETS[verdict].verdicts : [verdict];
    const isWanted = about.verdicts.map((name) => names.includes(name));
    const places = mandate ? [this.place(mandate)] : [...this.rules.keys()];
    return (row) => row >= 0 && places.some((place) => isWanted[this.code(row, place)]);
  }

  /** For each rule, how many of the standings have each verdict, and each set of them. */
  tally(rows) {
    return this.rules.map((rule, place) => {
      const byCode = about.verdicts.map(() => 0);
      for (const row of rows) byCode[this.code(row, place)]++;
      const counts = Object.fromEntries(about.verdicts.map((name, code) => [name, byCode[code]]));
      for (const [name, { verdicts }] of Object.entries(VERDICT_SETS)) {
        counts[name] = verdicts.reduce((sum, verdict) => sum + counts[verdict], 0);
      }
      return { rule, ...counts };
    });
  }

  /** For each group that has sites in the period, how many, and their `tally`. */
  tallyGroups(period) {
    const members = new Map();
    for (const row of this.rowsIn(period).filter((row) => row >= 0)) {
      for (const group of this.groupsOf(row)) {
        if (!members.has(group)) members.set(group, []);
        members.get(group).push(row);
      }
    }
    return [...members].map(([group, rows]) => ({ group, sites: rows.length, tallies: this.tally(rows) }));
  }

  /** The businesses in the order of their ranks, each with its open leads first, and the rank of each site or 0. */
  get ranking() {
    if (this.rankedAt !== review.edits) {
      const businesses = [...groupBy(this.leads, (lead) => lead.site).values()].map(businessWith);
      const last = this.names.length + 1;
      businesses.sort((one, other) => (one.rank ?? last) - (other.rank ?? last));
      this.ranks = new Int32Array(this.names.length);
      for (const { site, rank } of businesses) this.ranks[site] = rank;
      Object.assign(this, { businesses, rankedAt: review.edits });
    }
    return { businesses: this.businesses, ranks: this.ranks };
  }
}

/** One site's leads as a business. Its rank comes from `lists.py`, and goes when its last open lead is dismissed. */
function businessWith(leads) {
  const open = leads.filter((lead) => statusOf(lead) !== "dismissed");
  const [{ site, name, rank }] = leads;
  return { site, name, rank: open.length ? rank : null, leads: distinct([...open, ...leads]) };
}
