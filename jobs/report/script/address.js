// All that a view shows follows from the address, so Back works and any view can be linked to.
export const state = {};
let keptAside = {};

/** Fills `state` from the part of the address after the `#`. */
export function readAddress() {
  keptAside = {};
  for (const key of Object.keys(state)) delete state[key];
  Object.assign(state, Object.fromEntries(new URLSearchParams(location.hash.slice(1))));
}

/** Takes a filter that the law lacks out of `state`. It stays in the address, for when the reader changes the law back. */
export function keepAside(key) {
  keptAside[key] = state[key];
  delete state[key];
}

/** The filters in the address, as in "group=source: web; period=2024-Q1". */
export function filtersInWords() {
  const filters = Object.entries(state).filter(([key]) => !["view", "law", "page", "shown", "sort"].includes(key));
  return filters.map((pair) => pair.join("=")).join("; ");
}

function addressOf(values) {
  return `#${new URLSearchParams(Object.entries(values).filter(([, value]) => (value ?? "") !== ""))}`;
}

/** The address of another view, under the same law. */
export const toView = (view, values = {}) => addressOf({ view, law: state.law, ...values });
/** The address of another view, for the same group and period. */
export const toScope = (view, values = {}) => toView(view, { group: state.group, period: state.period, ...values });
/** The address of a site's page. */
export const toSite = (site, values = {}) => toView("site", { site, ...values });
/** The address of this view, from its first page, with some values changed. */
export const toThisView = (values) => addressOf({ ...keptAside, ...state, page: null, shown: null, ...values });
