// Loads the parts that `parts.py` wrote, and reads the tables that `columns.py` packed.
import { about, memoised } from "./about.js";

/** A table whose columns are unpacked on first use. */
class Table {
  constructor({ length, columns }) {
    this.length = length;
    this.names = Object.keys(columns);
    this.column = memoised((name) => unpackedColumn(columns[name]));
  }

  row(at) {
    const row = {};
    for (const name of this.names) row[name] = this.column(name)[at];
    return row;
  }

  rows() {
    if (!this.all) {
      this.all = Array.from({ length: this.length }, () => ({}));
      for (const name of this.names) {
        const values = this.column(name);
        for (let at = 0; at < this.length; at++) this.all[at][name] = values[at];
      }
    }
    return this.all;
  }

  where(name, value) {
    const values = this.column(name);
    const rows = [];
    for (let at = values.indexOf(value); at >= 0; at = values.indexOf(value, at + 1)) rows.push(this.row(at));
    return rows;
  }
}

function unpackedColumn(column) {
  if (Array.isArray(column)) return column;
  if (column.codes) return column.codes.map((code) => column.values[code]);
  const items = unpackedColumn(column.items);
  let end = 0;
  return column.lengths.map((length) => {
    end += length;
    return items.slice(end - length, end);
  });
}

function unpackedTable(packed) {
  const binary = atob(packed);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
  return new Table(JSON.parse(new TextDecoder().decode(fzstd.decompress(bytes))));
}

/** Loads a part's packed text from `data/` as a script, since a page on a disk may not fetch a file. */
function packedFile(name) {
  const script = Object.assign(document.createElement("script"), { src: `data/${name}.js` });
  const cure = "Keep the folder data beside this page. If the report was written again, reload it.";
  return new Promise((resolve, reject) => {
    script.onload = () => resolve(script.packed);
    script.onerror = () => reject(new Error(`The file data/${name}.js cannot be loaded. ${cure}`));
    document.head.append(script);
  }).finally(() => script.remove());
}

const PARTS_KEPT = 64;
const loadedParts = new Map();

/** Loads a part as a `Table`, from the page or from its file. The parts used last stay in memory. */
export function loadPart(name) {
  let table = loadedParts.get(name);
  if (!table) {
    const packed = document.getElementById(name)?.textContent ?? packedFile(name);
    table = Promise.resolve(packed).then(unpackedTable);
    table.catch(() => loadedParts.delete(name));
  }
  loadedParts.delete(name);
  loadedParts.set(name, table);
  if (loadedParts.size > PARTS_KEPT) loadedParts.delete(loadedParts.keys().next().value);
  return table;
}

/** Loads a list by what it is, such as `leads/gdpr`. */
export const loadList = memoised((what) => loadPart(about.parts[what]));

/** Returns leads or changes with their passages and the other columns that are loaded on demand. */
export function withDetails(rows) {
  return Promise.all(rows.map(async (row) => ({ ...(await loadPart(row.piece)).row(row.row), ...row })));
}

/** A site's documents, in order of date. */
export async function documentsOf(site) {
  const part = await loadPart(`${about.documents}-${Math.floor(site / about.sitesAPart)}`);
  part.ofSite ??= memoised((number) => part.where("site", number));
  return part.ofSite(site);
}

const ROW_SETS_KEPT = 200;
const readRows = new Map();

/** A document's rows in one of the lake's tables, such as `segments`. The last that were asked for are not read again. */
export function rowsOf(doc, table) {
  const [key, ofDocument] = about.keys[table];
  const name = `${table} ${doc[ofDocument]}`;
  if (!readRows.has(name)) {
    if (readRows.size > ROW_SETS_KEPT) readRows.clear();
    const pieces = Promise.all(doc[table].map(loadPart));
    readRows.set(
      name,
      pieces.then((loaded) => loaded.flatMap((piece) => piece.where(key, doc[ofDocument]))),
    );
    pieces.catch(() => readRows.delete(name));
  }
  return readRows.get(name);
}
