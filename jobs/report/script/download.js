import { filtersInWords } from "./address.js";
import { h } from "./dom.js";

/** A value as a CSV cell. An apostrophe keeps a spreadsheet from running it as a formula, as in `export`. */
function csvCell(value) {
  const text = typeof value === "string" && /^ *[=+\-@\t\r]/.test(value) ? `'${value}` : String(value ?? "");
  return /[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

export function saveFile(name, texts, type) {
  const href = URL.createObjectURL(new Blob(texts, { type }));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Downloads these properties of objects as CSV, with the byte-order mark that Excel needs to read UTF-8. */
export function saveCsv(name, columns, rows) {
  const cells = [columns, ...rows.map((row) => columns.map((column) => row[column]))];
  saveFile(name, ["\ufeff", ...cells.map((line) => `${line.map(csvCell).join(",")}\r\n`)], "text/csv");
}

/** Downloads a view's rows as `saveCsv` does, with a last column that says which filters chose them. */
export function saveRows(name, columns, rows) {
  const filters = filtersInWords();
  saveCsv(
    name,
    [...columns, "filters"],
    rows.map((row) => ({ ...row, filters })),
  );
}
