// The controls above a view. Each sets one value of the address.
import { about, distinct, VERDICT_SETS, VERDICTS } from "./about.js";
import { state, toThisView } from "./address.js";
import { h } from "./dom.js";
import { PANEL } from "./law.js";
import { asTitle, groupWords } from "./names.js";
import { UNJUDGED } from "./select.js";

/**
 * A menu that sets `key` in the address. `options` are pairs of a value and its words; the address's value is added.
 */
export function choice(key, label, options, chosen = state[key] ?? "") {
  const all = options.some(([value]) => value === chosen) ? options : [...options, [chosen, chosen]];
  const change = (event) => location.assign(toThisView({ [key]: event.target.value }));
  const items = all.map(([value, words]) => h("option", { value, selected: value === chosen }, words));
  const id = `choose-${key}`;
  return h("div.field", h("label", { for: id }, label), h("select", { id, change, "data-set": key in state }, items));
}

/** Options for `choice`: the empty one, worded as `any`, and then each distinct id. */
export const namedOptions = (any, values) => [
  ["", any],
  ...distinct(values)
    .sort()
    .map((value) => [value, asTitle(value)]),
];

/** The box for a site's name. Typing adds no step to the browser's history, and redraws only the results. */
export function searchFilter() {
  const input = (event) => {
    history.replaceState(null, "", toThisView({ q: event.target.value }));
    dispatchEvent(new Event("results"));
  };
  const box = h("input", { id: "search", type: "search", value: state.q, placeholder: "Name", input });
  return h("div.field", h("label", { for: "search" }, "Site"), box);
}

export function mandateFilter(law, any = "Any") {
  return choice("mandate", "Disclosure", [["", any], ...law.rules.map((rule) => [rule.mandate, rule.title])]);
}

export function verdictFilter(law) {
  const sets = Object.entries(VERDICT_SETS).map(([value, { name }]) => [value, name]);
  const single = law.verdicts.map((value) => [value, VERDICTS[value].name]);
  return choice("verdict", "Verdict", [["", "Any"], ...sets, ...single, [UNJUDGED, "Nothing judged"]]);
}

export function periodFilter(label = "Period", any = "Latest capture") {
  const periods = about.lake.periods.map((name) => [name, name]).reverse();
  return periods.length > 0 && choice("period", label, [["", any], ...periods]);
}

export function groupFilter(law) {
  const groups = law.groups.map((name) => [name, groupWords(name)]);
  if (law.panel) groups.push([PANEL, `Fixed panel, ${about.lake.panel.join(" to ")}`]);
  return groups.length > 0 && choice("group", "Group", [["", "All sites"], ...groups]);
}
