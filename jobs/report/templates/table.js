// Sorts and searches the table of sites. Names enter the page only through textContent.
const data = JSON.parse(document.getElementById("data").textContent);
const files = new Map(data.files);
const [table, search, shown, more] = ["sites", "search", "shown", "more"].map((id) => document.getElementById(id));
const STEP = 50;
let limit = STEP;

function addCell(row, text, className) {
  return Object.assign(row.insertCell(), { textContent: text, className });
}

function draw() {
  const wanted = search.value.trim().toLowerCase();
  const rows = data.rows.filter(([name]) => name.toLowerCase().includes(wanted));
  table.tBodies[0].replaceChildren();
  for (const [name, day, digits, rank] of rows.slice(0, limit)) {
    const row = table.tBodies[0].insertRow();
    const first = addCell(row, files.has(name) ? "" : name, "name");
    if (files.has(name)) {
      first.append(Object.assign(document.createElement("a"), { textContent: name, href: `sites/${files.get(name)}` }));
    }
    addCell(row, day || "undated", "tight");
    addCell(row, rank || "", "count");
    for (const digit of digits) {
      const verdict = data.verdicts[digit];
      addCell(row, data.marks[verdict], `mark ${verdict}`).title = verdict;
    }
  }
  shown.textContent = `${Math.min(limit, rows.length)} of ${rows.length} sites`;
  more.hidden = rows.length <= limit;
}

const heads = [...table.tHead.rows[0].cells];
heads.forEach((head, column) => {
  const keyOf = ([name, day, digits, rank]) => [name.toLowerCase(), day, rank || Infinity][column] ?? digits[column - 3];
  head.addEventListener("click", () => {
    const sign = head.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    heads.forEach((each) => each.removeAttribute("aria-sort"));
    head.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    data.rows.sort((one, other) => sign * ((keyOf(one) > keyOf(other)) - (keyOf(one) < keyOf(other))));
    draw();
  });
});
search.addEventListener("input", () => {
  limit = STEP;
  draw();
});
more.addEventListener("click", () => {
  limit += 4 * STEP;
  draw();
});
draw();
