// Pieces that several views show.
import { about, countOf, number, VERDICTS } from "./about.js";
import { filtersInWords, state, toThisView } from "./address.js";
import { button, h, link } from "./dom.js";

export const mark = (verdict) => h(`span.mark.${verdict}`, { "aria-hidden": "true" }, VERDICTS[verdict].mark);
export const badge = (verdict) => h("span.badge", mark(verdict), VERDICTS[verdict].name);
export const tag = (words, tone = "plain") => h(`span.tag.${tone}`, words);
/** What stands in the place of an empty list. */
export const emptyNote = (words) => h("p.nothing", words);

export function verdictKey(law) {
  const verdicts = Object.keys(VERDICTS).filter((verdict) => law.verdicts.includes(verdict));
  const items = verdicts.map((verdict) => h("li", { title: VERDICTS[verdict].meaning }, badge(verdict)));
  return h("ul.key", { "aria-label": "Verdicts" }, items);
}

/** A cell in a grid of verdicts. The keyboard skips it, since its row's link leads to the same page. */
export function markCell(verdict, title, href) {
  const words = `${title}: ${VERDICTS[verdict].name}`;
  return h("td.marks", h("a", { href, title: words, "aria-label": words, tabindex: -1 }, mark(verdict)));
}

export function slantedHead(title, content = title) {
  return h("th.slanted", { scope: "col", title }, h("div", h("span", content)));
}

/** The bar above a list: its count, and buttons to clear filters, copy the link and download it. */
export function toolbar(words, download) {
  const isFiltered = filtersInWords() !== "";
  const clear =
    isFiltered && link(`#${new URLSearchParams({ view: state.view, law: state.law ?? "" })}`, "Clear filters");
  const copy = async ({ target }) => {
    await navigator.clipboard.writeText(location.href);
    target.textContent = "Copied";
  };
  const actions = [navigator.clipboard && button(copy, "Copy link"), download && button(download, "Download CSV")];
  return h("div.toolbar", h("p", h("strong", { id: "count" }, words), clear), h("div.actions", actions));
}

/** The items of the address's page, and the links to the others. */
export function paged(items, size) {
  const last = Math.max(1, Math.ceil(items.length / size));
  const page = Math.min(Math.max(Number.parseInt(state.page, 10) || 1, 1), last);
  const step = (words, to) => {
    const isThere = to >= 1 && to <= last && to !== page;
    return isThere ? link(toThisView({ page: to }), words) : h("span.muted", words);
  };
  const where = h("span", `Page ${number(page)} of ${number(last)}`);
  const steps = [step("First", 1), step("Previous", page - 1), where, step("Next", page + 1), step("Last", last)];
  const pager = last > 1 && h("nav.pager", { "aria-label": "Pages" }, steps);
  return [items.slice((page - 1) * size, page * size), pager];
}

/** What a `reason` of the table `left_out` means for a site. One whose captures failed keeps its earlier leads. */
export const omissionWords = (reason) =>
  reason === about.failed ? "Its latest captures failed" : `Left out of the leads: ${reason}`;

/** How many sites these rows are of, as in "3 sites". */
export const countOfSites = (rows) => countOf(new Set(rows.map((row) => row.site)).size, "site");

/** Explains an empty result of a task: the model found nothing, or was not run. */
export function notRead(task) {
  const cure = "To add it, run smallprint annotate with that task, then audit and report.";
  return emptyNote(task in about.models ? "The model found none." : `The task ${task} was not run. ${cure}`);
}
