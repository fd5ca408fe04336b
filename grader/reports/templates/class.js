// Searches, filters and sorts the table. Rows are only ever moved, so no text is read as markup.
"use strict";

const table = document.querySelector("table");
const [search, filter, count, more] = ["search", "filter", "count", "more"].map((id) => document.getElementById(id));
const pageRows = Number(table.dataset.pageRows);
const collator = new Intl.Collator(undefined, { numeric: true, sensitivity: "base" });
const rows = [...table.tBodies[0].rows, ...document.querySelector("template").content.children];
const entries = rows.map((row, position) => ({ row, position, tags: ` ${row.getAttribute("data-tags")} `, text: null }));
const headings = [...table.tHead.rows[0].cells];
const folds = [...document.querySelectorAll("[data-fold]")];
let chosen = null; // The button whose filter is on.
let limit = pageRows;

// Letters that Unicode does not take apart into a plain one and a mark.
const PLAIN = { ø: "o", ł: "l", đ: "d", ð: "d", ħ: "h", ı: "i", ß: "ss", æ: "ae", œ: "oe", þ: "th", ς: "σ" };
const UNPLAIN = new RegExp(`[${Object.keys(PLAIN).join("")}]`, "g");

// Plain words with a space before each: "O’Brien, Zoë" becomes " obrien zoe".
const fold = (text) =>
  ` ${text}`
    .replace(/['‘’ʻʼ`´′]/g, "")
    .normalize("NFKD")
    .toLowerCase()
    .replace(/\p{M}/gu, "")
    .replace(UNPLAIN, (letter) => PLAIN[letter])
    .replace(/[\s\p{P}]+/gu, " ");

// What each tag of a failed check or a fault stands for.
const legend = new Map(Object.entries(JSON.parse(table.dataset.legend)));
for (const meaning of legend.values()) meaning.words = fold(meaning.words);
const meaningsOf = (entry) => (entry.meanings ??= entry.tags.split(" ").map((tag) => legend.get(tag)).filter(Boolean));

// row.cells makes a list, which is slow ten thousand times over.
function cellAt(row, column) {
  let cell = row.firstElementChild;
  for (let passed = 0; passed < column; passed++) cell = cell.nextElementSibling;
  return cell;
}

function textOf(entry) {
  const { row } = entry;
  return (entry.text ??= {
    who: fold(`${cellAt(row, 0).textContent} ${cellAt(row, 1).textContent} ${row.getAttribute("data-also") ?? ""}`),
    status: fold(cellAt(row, 3).textContent),
  });
}

// A word may be anywhere in a name, since downloads run names together: "thimbledario". Elsewhere it must
// start a word, or "Ann" would find "cannot". The words that are left must all be about one fault.
function matches(entry, words) {
  const { who, status } = textOf(entry);
  const left = words.filter((word) => !who.includes(word) && !status.includes(` ${word}`));
  return !left.length || meaningsOf(entry).some((meaning) => left.every((word) => meaning.words.includes(` ${word}`)));
}

// While the table is narrowed to a mistake or a check, a name opens that one.
function aim(entry, tag) {
  const check = tag && meaningsOf(entry).find((meaning) => meaning.filter === tag)?.check;
  if (check || entry.aimed) entry.row.querySelector("a").hash = check ? encodeURIComponent(`check-${check}`) : "";
  entry.aimed = Boolean(check);
}

// A few rows at a time, so that the first search finds them read.
function readAhead(start) {
  const end = start + 500;
  entries.slice(start, end).forEach(textOf);
  if (end < entries.length) setTimeout(readAhead, 0, end);
}

function draw() {
  const words = fold(search.value).split(" ").filter(Boolean);
  const tag = chosen?.dataset.show;
  const found = entries.filter((entry) => (!tag || entry.tags.includes(` ${tag} `)) && (!words.length || matches(entry, words)));
  const shown = found.slice(0, limit);
  for (const entry of shown) aim(entry, tag);
  table.tBodies[0].replaceChildren(...shown.map((entry) => entry.row));
  report(found.length);
  remember();
}

function report(found) {
  more.hidden = found <= limit;
  count.textContent = `${found} of ${entries.length}` + (more.hidden ? "" : `, first ${limit} shown`);
}

function redraw() {
  limit = pageRows;
  draw();
}

function sortBy(heading, order) {
  const sign = order === "ascending" ? 1 : -1;
  for (const other of headings) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", order);
  const [column, numeric] = [heading.cellIndex, "numeric" in heading.dataset];
  const compare = numeric ? (a, b) => a - b : collator.compare;
  for (const entry of entries) {
    const text = cellAt(entry.row, column).textContent.trim();
    entry.blank = !text;
    entry.key = numeric ? parseFloat(text) : text;
  }
  // Blank cells go last whichever way the column runs.
  entries.sort((a, b) => a.blank - b.blank || sign * compare(a.key, b.key) || a.position - b.position);
}

function choose(button) {
  chosen = button;
  filter.hidden = !button;
  filter.textContent = button?.dataset.label ?? "";
  for (const chip of document.querySelectorAll(".controls .show")) chip.hidden = chip.dataset.show === button?.dataset.show;
}

function show(button) {
  choose(button);
  if (button) search.value = "";
  redraw();
  if (button) document.getElementById("students").scrollIntoView();
  (button ? filter : search).focus({ preventScroll: true });
}

// The view is kept in the tab's history, which outlasts a reload and Back. It goes by names and not by
// positions, since the class may have been graded again in between.
const keyOf = (button) => button.dataset.key ?? button.dataset.show;

function remember() {
  const sorted = table.querySelector("[aria-sort]");
  const view = {
    search: search.value,
    filter: chosen && keyOf(chosen),
    column: sorted.textContent,
    order: sorted.getAttribute("aria-sort"),
    limit,
    open: folds.filter((details) => details.open).map((details) => details.dataset.fold),
  };
  history.replaceState(view, "");
}

function recall(view) {
  search.value = view.search;
  limit = view.limit;
  for (const details of folds) details.open = view.open.includes(details.dataset.fold);
  choose([...document.querySelectorAll("[data-show]")].find((button) => keyOf(button) === view.filter) ?? null);
  const heading = headings.find((each) => each.textContent === view.column);
  if (heading && heading.getAttribute("aria-sort") !== view.order) sortBy(heading, view.order);
  draw();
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
  else if (button?.closest("thead")) {
    const heading = button.closest("th");
    sortBy(heading, heading.getAttribute("aria-sort") === "ascending" ? "descending" : "ascending");
    redraw();
  }
});
document.addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== search) {
    event.preventDefault();
    search.focus();
  }
});
// A link to a section makes a new entry in the history, and Back from it should not undo a search.
window.addEventListener("popstate", remember);
document.addEventListener("toggle", remember, true);
if (history.state) recall(history.state);
else report(entries.length);
setTimeout(readAhead, 0, 0);
