import { h } from "./dom.js";

/** A value as a CSV cell. An apostrophe keeps a spreadsheet from running it as a formula, as in `export`. */
function csvCell(value) {
  const text = typeof value === "string" && /^ *[=+\-@\t\r]/.test(value) ? `'${value}` : String(value ?? "");
  return /[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** Downloads rows of cells as CSV, with the byte-order mark that Excel needs to read UTF-8. */
export function saveCsv(name, header, rows) {
  const lines = [header, ...rows].map((row) => `${row.map(csvCell).join(",")}\r\n`);
  const href = URL.createObjectURL(new Blob(["\ufeff", ...lines], { type: "text/csv" }));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Downloads these properties of objects as CSV. */
export function saveRows(name, columns, rows) {
  const cellsOf = (row) => columns.map((column) => row[column]);
  saveCsv(name, columns, rows.map(cellsOf));
}
