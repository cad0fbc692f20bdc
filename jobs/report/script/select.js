// Which sites, leads and changes the address asks for. A count and the list behind it both come from here.
import { about, memoised } from "./about.js";
import { loadList } from "./data.js";
import { statusOf } from "./decisions.js";

export const UNJUDGED = "unjudged";
const lettersOf = (text) =>
  text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, "");
const searchedNames = memoised((names) => names.map(lettersOf));

/**
 * Returns a test of a site against a search. Case, accents and punctuation do not matter, nor does `www.`.
 * An address also finds the site that is named without its ending: `bumble.com` finds `Bumble`.
 */
function matchesName(law, query) {
  const bare = (query ?? "").trim().replace(/^(https?:\/\/)?(www\.)?/i, "");
  const words = bare.split(/\s+/).map(lettersOf).filter(Boolean);
  if (!words.length) return (site) => !bare || law.names[site].includes(bare);
  const labels = bare.split("/")[0].split(".").map(lettersOf);
  const ofAddress = labels.length > 1 ? [...labels.slice(0, -1), labels.join("")] : [];
  const names = searchedNames(law.names);
  return (site) => words.every((word) => names[site].includes(word)) || ofAddress.includes(names[site]);
}

/** Returns a test of whether a site matches the search, and its latest standing is in the group. */
export function inScope(law, { q, group }) {
  const [isNamed, isInGroup, latest] = [matchesName(law, q), law.inGroup(group), law.rowsIn()];
  return (site) => isNamed(site) && isInGroup(latest[site]);
}

export const STANCES = {
  "": { name: "Shares, or may share", holds: (row) => row.stance !== "denied" },
  affirmed: { name: "Shares outright", holds: (row) => row.stance === "affirmed" },
  conditional: { name: "Shares on a condition", holds: (row) => row.stance === "conditional" },
  sale: { name: "Sells", holds: (row) => row.stance !== "denied" && row.purpose === "sale" },
  denied: { name: "Denies sharing or selling", holds: (row) => row.stance === "denied" },
};
export const stanceOf = (name) => STANCES[Object.hasOwn(STANCES, name) ? name : ""];

/** The sets of sites that the address asks for by what they say, or by status or omission. A site must be in all. */
async function namedLists(law, { status, category, receiver, stance, practice, company, term, value, omitted }) {
  const isCell = (row) => row.category === category && row.receiver_kind === receiver && stanceOf(stance).holds(row);
  const wanted = [
    status && ["statuses", (row) => row.status === status],
    category && [`sharing/${law.area}`, isCell],
    practice && [`practices/${law.area}`, (row) => row.label === practice],
    company && [`parties/${law.area}`, (row) => row.company === company],
    term && [`terms/${law.area}`, (row) => row.term === term && row.value === value],
    omitted && [`omitted/${law.id}`, (row) => row.reason === omitted],
  ];
  const sitesOf = async ([list, test]) => (await loadList(list)).rows().flatMap((row) => (test(row) ? row.site : []));
  return (await Promise.all(wanted.filter(Boolean).map(sitesOf))).map((sites) => new Set(sites));
}

/** The numbers of the sites that fit the address's filters. */
export async function selectSites(law, values) {
  const { q, period, group, mandate, verdict } = values;
  const [rows, lists] = [law.rowsIn(period), await namedLists(law, values)];
  const [isNamed, isInGroup] = [matchesName(law, q), law.inGroup(group)];
  const byVerdict = verdict === UNJUDGED ? (row) => row < 0 : law.hasVerdict(mandate, verdict);
  const fits = (row) => (row >= 0 || !period) && isInGroup(row) && (!verdict || byVerdict(row));
  return [...rows.keys()].filter((site) => fits(rows[site]) && isNamed(site) && lists.every((list) => list.has(site)));
}

/** The rows of `standings` that count in a period and a group. */
export function selectStandings(law, { period, group }) {
  const isInGroup = law.inGroup(group);
  return law.rowsIn(period).filter((row) => row >= 0 && isInGroup(row));
}

/** Returns a test of whether a day lies in a period. With no period, all do. */
export function inPeriod(period) {
  if (!period) return () => true;
  const at = about.lake.periods.indexOf(period);
  const [before, last] = [about.lake.ends[at - 1] ?? "", about.lake.ends[at]];
  return (day) => day !== null && before < day && day <= last;
}

/** Businesses by rank, each with those of its leads that fit. Dismissed ones are left out unless they are asked for. */
export function selectLeads(law, values) {
  const { mandate, kind, decision, period } = values;
  const [isInScope, isInPeriod] = [inScope(law, values), inPeriod(period)];
  const isDecidedSo = (status) => decision === "all" || (decision ? status === decision : status !== "dismissed");
  const fits = (lead) =>
    (!mandate || lead.mandate === mandate) &&
    (!kind || lead.kind === kind) &&
    isInPeriod(lead.captured_at) &&
    isDecidedSo(statusOf(lead));
  return law.ranking.businesses
    .filter(({ site }) => isInScope(site))
    .map(({ site, name, rank, leads }) => ({ site, name, rank, leads: leads.filter(fits) }))
    .filter(({ leads }) => leads.length);
}

/** Why a change is in doubt, or null if it is firm. */
export const doubtOf = (change) => change.doubt ?? (change.alternates ? "two texts in turn" : null);

export async function selectChanges(law, values) {
  const { mandate, change, doubt, period } = values;
  const [isInScope, isInPeriod] = [inScope(law, values), inPeriod(period)];
  const fits = (row) =>
    (!mandate || row.mandate === mandate) &&
    (!change || row.change === change) &&
    (!doubt || (doubt === "worse" ? row.gravity > 0 : (doubt === "firm") === !doubtOf(row))) &&
    isInPeriod(row.after) &&
    isInScope(row.site);
  return (await loadList(`changes/${law.id}`)).rows().filter(fits);
}

export const CONTRADICTION = "contradiction";

/** The concerns of the latest policies, and then their contradictions, whose `concern` is `CONTRADICTION`. */
export async function selectConcerns(law, values) {
  const isInScope = inScope(law, values);
  const lists = await Promise.all([`concerns/${law.id}`, `contradictions/${law.area}`].map(loadList));
  const rows = [...lists[0].rows(), ...lists[1].rows().map((row) => ({ ...row, concern: CONTRADICTION }))];
  return rows.filter((row) => isInScope(row.site) && (!values.concern || row.concern === values.concern));
}
