// Searches, filters and sorts the table. Rows are only ever moved, so no text is read as markup.
"use strict";

const table = document.querySelector("table");
const [search, filter, count, more] = ["search", "filter", "count", "more"].map((id) => document.getElementById(id));
const pageRows = Number(table.dataset.pageRows);
const collator = new Intl.Collator(undefined, { numeric: true, sensitivity: "base" });
const rows = [...table.tBodies[0].rows, ...document.querySelector("template").content.children];
const entries = rows.map((row, position) => ({ row, position, tags: ` ${row.getAttribute("data-tags")} `, words: null }));
let tag = null;
let limit = pageRows;

// "zoe" finds Zoë.
const fold = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

// row.cells makes a list, which is slow ten thousand times over.
function cellAt(row, column) {
  let cell = row.firstElementChild;
  for (let passed = 0; passed < column; passed++) cell = cell.nextElementSibling;
  return cell;
}

function wordsOf(entry) {
  if (entry.words === null) {
    const { row } = entry;
    const texts = [cellAt(row, 0), cellAt(row, 1), cellAt(row, 3), row.lastElementChild].map((cell) => cell.textContent);
    entry.words = fold([...texts, row.getAttribute("data-also") ?? ""].join(" "));
  }
  return entry.words;
}

// A few rows at a time, so that the first search finds them read.
function readAhead(start) {
  const end = start + 500;
  entries.slice(start, end).forEach(wordsOf);
  if (end < entries.length) setTimeout(readAhead, 0, end);
}

function draw() {
  const wanted = fold(search.value).split(/\s+/).filter(Boolean);
  const found = entries.filter(
    (entry) => (!tag || entry.tags.includes(` ${tag} `)) && wanted.every((word) => wordsOf(entry).includes(word)),
  );
  table.tBodies[0].replaceChildren(...found.slice(0, limit).map((entry) => entry.row));
  report(found.length);
}

function report(found) {
  more.hidden = found <= limit;
  count.textContent = `${found} of ${entries.length}` + (more.hidden ? "" : `, first ${limit} shown`);
}

function redraw() {
  limit = pageRows;
  draw();
}

function sortBy(heading) {
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of table.tHead.rows[0].cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const [column, numeric] = [heading.cellIndex, "numeric" in heading.dataset];
  const compare = numeric ? (a, b) => a - b : collator.compare;
  for (const entry of entries) {
    const text = cellAt(entry.row, column).textContent.trim();
    entry.blank = !text;
    entry.key = numeric ? parseFloat(text) : text;
  }
  // Blank cells go last whichever way the column runs.
  entries.sort((a, b) => a.blank - b.blank || sign * compare(a.key, b.key) || a.position - b.position);
  redraw();
}

function show(button) {
  tag = button?.dataset.show ?? null;
  filter.hidden = !tag;
  filter.textContent = button?.dataset.label ?? "";
  for (const chip of document.querySelectorAll(".controls .show")) chip.hidden = chip.dataset.show === tag;
  if (button) search.value = "";
  redraw();
  if (button) document.getElementById("students").scrollIntoView();
  (button ? filter : search).focus({ preventScroll: true });
}

search.addEventListener("input", redraw);
filter.addEventListener("click", () => show(null));
more.addEventListener("click", () => {
  const next = limit;
  limit += pageRows;
  draw();
  table.tBodies[0].rows[next].querySelector("a")?.focus();
});
document.addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  if (button?.dataset.show) show(button);
  else if (button?.closest("thead")) sortBy(button.closest("th"));
});
document.addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== search) {
    event.preventDefault();
    search.focus();
  }
});
report(entries.length);
setTimeout(readAhead, 0, 0);
