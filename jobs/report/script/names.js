// The lake's ids in a reader's words.
import { about } from "./about.js";

/** The ids that say too little once their underscores are spaces. */
const ID_WORDS = new Map(
  Object.entries({
    us: "for the United States",
    non_us: "for another region",
    other_region: "for another region",
    californians: "Californians",
    europeans: "Europeans",
    other_states: "people of other US states",
    other_countries: "people of other countries",
    not_policy: "not a policy",
    not_english: "in a language that is not read",
    personal: "personal information in general",
    commercial: "purchases",
    audio_visual: "audio and images",
    deidentified: "de-identified data",
    other_third_party: "unnamed third parties",
    buyers: "buyers of the business",
    no_opt_out: "no opt-out",
    stale: "overdue update",
    silent: "not stated",
    false: "not stated",
    true: "stated",
    opt_in: "only with consent",
    toll_free: "toll-free number",
    government_id: "government ID",
    period: "a period",
    vague: "only “as long as needed”",
    scc: "standard contractual clauses",
    adequacy: "adequacy decisions",
    dpf: "Data Privacy Framework",
    bcr: "binding corporate rules",
    privacy_shield: "Privacy Shield",
    safe_harbor: "Safe Harbor",
    age: "age limit",
    controller_or_country: "company or country",
  }),
);

/** An id as words: `not_found` becomes "not found". */
export const asWords = (id) => ID_WORDS.get(id) ?? (id ?? "").replaceAll("_", " ");
export const capitalised = (words) => words.replace(/^./, (first) => first.toUpperCase());
/** An id as words with a capital: `not_found` becomes "Not found". */
export const asTitle = (id) => capitalised(asWords(id));

const ownValue = (object, key) => (Object.hasOwn(object, key) ? object[key] : undefined);
export const termTitle = (term) => ownValue(about.terms, term)?.title ?? asTitle(term);

/** One value of a term as words. Names, addresses and periods are the policy's own, and stay as they are. */
export function valueWords(term, value) {
  if (!ownValue(about.terms, term)?.isCounted) return value;
  if (term === "laws_named") return asWords(value).toUpperCase();
  return (term === "refuses" && ownValue(about.titles, value)) || asWords(value);
}

/** A group, which is `dimension: value`, as words. The values of the user's own columns stay as they are. */
export const groupWords = (group) => group.replace(/^audience: (.*)/, (_, value) => `audience: ${asWords(value)}`);
