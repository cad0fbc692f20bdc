// Builds elements. Strings enter the page only as text nodes and attribute values, so users' text stays text.
import { number } from "./about.js";

/** Makes an element: `h("td.count", {title}, ...children)`. Attributes are optional; false children are skipped. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  return setChildren(element, children);
}

/** Replaces an element's children, skipping those that are false or null, and returns the element. */
export function setChildren(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Number.POSITIVE_INFINITY)) {
    if (child !== false && child != null) element.append(child);
  }
  return element;
}

export const byId = (id) => document.getElementById(id);
export const link = (href, ...children) => h("a", { href }, children);
export const button = (click, ...children) => h("button", { type: "button", click }, children);
export const muted = (...children) => h("p.muted", children);
export const notice = (...children) => h("p.notice", children);
export const section = (title, ...children) => h("section.card", h("h2", title), children);
/** The items that are not empty, with `between` between each two. */
export const joined = (items, between) => items.filter(Boolean).flatMap((item, at) => (at ? [between, item] : [item]));

/** A count, as a link to what was counted unless it is zero. */
export const countLink = (count, href) => (count ? link(href, number(count)) : h("span.muted", "0"));

/** A table that scrolls sideways, also by keyboard. A heading that starts with `#` marks a column of figures. */
export function dataTable(label, headings, rows) {
  const heads = headings.map((each) => {
    if (typeof each !== "string") return each;
    return h(each.startsWith("#") ? "th.count" : "th", { scope: "col" }, each.replace(/^#/, ""));
  });
  const table = h("table", h("thead", h("tr", heads)), h("tbody", rows));
  return h("div.scrolls", { role: "region", "aria-label": label, tabindex: 0 }, table);
}

export const rowHead = (...children) => h("th", { scope: "row" }, children);

/** A list of names and values, without the pairs that have no value. */
export function facts(pairs) {
  const known = pairs.filter(([, value]) => value);
  return h(
    "dl.facts",
    known.map(([name, value]) => h("div", h("dt", name), h("dd", value))),
  );
}
