// What the report says of itself, and the words and figures that every view shares.
export const about = JSON.parse(document.getElementById("about").textContent);

export const VERDICTS = {
  found: { mark: "✓", name: "Found", meaning: "The policy makes the disclosure." },
  stated_none: { mark: "∅", name: "States none", meaning: "It says that it does not do this, which the law accepts." },
  refers_elsewhere: { mark: "→", name: "Refers elsewhere", meaning: "It points to a state notice that was not read." },
  conditional: { mark: "○", name: "Conditional", meaning: "Absent, but owed only on a condition that is not shown." },
  not_in_force: { mark: "–", name: "Not in force", meaning: "Absent, and not yet required on the capture date." },
  not_assessed: { mark: "?", name: "Not assessed", meaning: "No policy, only partly read, or not read for this." },
  other_region: {
    mark: "≠",
    name: "Only for other regions",
    meaning: "Granted only to people whom this law does not protect.",
  },
  not_found: { mark: "✗", name: "Not found", meaning: "The model found no such passage." },
};
export const VERDICT_SETS = {
  disclosed: { name: "Disclosed (found or states none)", verdicts: ["found", "stated_none"] },
  gap: { name: "A gap (not found, or only for other regions)", verdicts: ["not_found", "other_region"] },
  assessed: { name: "Any that was assessed", verdicts: Object.keys(VERDICTS).filter((one) => one !== "not_assessed") },
};

const NUMBER_FORMAT = new Intl.NumberFormat("en-US");
export const number = (value) => NUMBER_FORMAT.format(value);
/** A count with its noun, as in "1 site" or "2,000 sites". */
export const countOf = (value, one, many = `${one}s`) => `${number(value)} ${value === 1 ? one : many}`;
export const percent = (share, digits = 0) => `${(100 * share).toFixed(digits)}%`;
export const dayOrUndated = (day) => day ?? "undated";
export const distinct = (values) => [...new Set(values)];
export const ascending = (one, other) => (one > other) - (one < other);

/** A map from each key to the items that have it, in their order. */
export function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

/** Wraps a function of one argument, so that it works out its result once for each value. */
export function memoised(make) {
  const known = new Map();
  return (key) => {
    if (!known.has(key)) known.set(key, make(key));
    return known.get(key);
  };
}
