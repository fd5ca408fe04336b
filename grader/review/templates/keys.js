
// The keys for the desk's buttons and fields, and the choice of a line to comment on.

function pick(line) {
  const form = $("#comment");
  $(".picked")?.classList.remove("picked");
  line?.classList.add("picked");
  let heading = line;
  while (heading && !heading.matches(".cell")) heading = heading.previousElementSibling;
  const file = line?.closest("[data-file]").dataset.file ?? "";
  const cell = heading?.textContent.match(/\d+/)[0] ?? "";
  const fields = form.elements;
  [fields.file.value, fields.cell.value, fields.line.value] = [file, cell, line?.dataset.n ?? ""];
  $("#place").textContent = `${file}${cell && `, cell ${cell}`}, line ${fields.line.value} ✕`;
  $("#place").hidden = !line;
  setDraft(draftKey(form, "place"), line ? [all("#code [data-n]").indexOf(line), line.textContent] : null);
}

// Only if the same code still stands there.
function restorePick() {
  const [place, text] = ($("#comment") && drafts.get(draftKey($("#comment"), "place"))) ?? [];
  const line = text && all("#code [data-n]")[place];
  if (line && line.textContent === text) pick(line);
}

function commentOn(line) {
  pick(line);
  $("#comment").elements.text.focus();
}

function goToLine(line) {
  if (!line) return;
  line.tabIndex = -1;
  line.focus();
  pick(line);
}

// Each returns whether it took the key.
function onLine(line, key) {
  const lines = all("#code [open] [data-n]");
  const step = { ArrowDown: 1, ArrowUp: -1, PageDown: 15, PageUp: -15 }[key];
  if (step) goToLine(lines[Math.max(0, Math.min(lines.length - 1, lines.indexOf(line) + step))]);
  else if (key === "Enter") commentOn(line);
  return Boolean(step) || key === "Enter";
}

function onPage(key) {
  const control = all("[data-key]").find((each) => each.dataset.key === key);
  const fields = all("[data-focus]").filter((each) => each.dataset.focus === key);
  const field = fields[(fields.indexOf(document.activeElement) + 1) % fields.length];
  const line = key === "l" && ($(".picked") ?? $("#code mark") ?? $("#code [data-n]"));
  if (line) goToLine(line);
  else if (field && isEditor(field)) goToCode(fields.find((each) => each.dataset.faults) ?? field);
  else if (field ?? control?.matches("input")) (field ?? control).focus();
  else if (control) clickByKey(control);
  if (field?.matches("input")) field.select();
  return Boolean(line || control || field);
}

// Words that are typed with no field to take them must not run a shortcut for each letter. A burst of keys is
// typing once it has a letter that is no shortcut, or a second word. Keys then do nothing until a pause.
const SHORTCUTS = "abcegjklmqrsuvwxy/123456789 ";
const LOOKS_LIKE_TYPING = "That looks like typing, but the cursor is in no field for words. The keys work again when you pause.";
// The steps of a replay are radio buttons, which take no words.
const INPUT = "input:not([type=radio])";
const [GAP_MS, PAUSE_MS] = [400, 1000];
const newBurst = () => ({ text: "", lastKeyAt: performance.now(), isTyping: false, undoneBy: [] });
let burst = newBurst();
let keysThatClicked = null;

function clickByKey(control) {
  keysThatClicked = burst;
  control.click();
  keysThatClicked = null;
}

function ignoreTyping() {
  burst = { ...newBurst(), isTyping: true };
}

function isTyping(key, target) {
  if (performance.now() - burst.lastKeyAt > (burst.isTyping ? PAUSE_MS : GAP_MS)) burst = newBurst();
  burst.lastKeyAt = performance.now();
  burst.text += key;
  const isStray = !target.matches(INPUT) && !SHORTCUTS.includes(key);
  return (burst.isTyping ||= isStray || /\S \p{L}$/u.test(burst.text));
}

function onKey(event) {
  const { key, target } = event;
  const isField = target.matches(`${INPUT}, textarea`);
  // A shortcut may have put the cursor in a field for a number.
  const mayBeTyping = key.length === 1 && (!isField || target.matches(".short"));
  if (mayBeTyping && isTyping(key, target)) {
    if (!isField && !$("#said").textContent.startsWith(LOOKS_LIKE_TYPING)) say(LOOKS_LIKE_TYPING, true);
    takeBackTyping();
    return !isField;
  }
  if (isField) {
    if (!mayBeTyping && key !== "Shift") burst = newBurst();
    return isEditor(target) && inEditor(target, event);
  }
  return (target.matches("#code [data-n]") && onLine(target, key)) || (!event.repeat && onPage(key));
}

document.addEventListener("keydown", (event) => {
  const target = event.target;
  if (event.isComposing) return;
  if (event.key === "Escape") {
    if (target.matches("#code [data-n]")) pick(null);
    target.blur();
    burst = newBurst();
  } else if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
    target.form?.requestSubmit([...target.form.elements].find((each) => each.type === "submit"));
  } else if (!(event.ctrlKey || event.metaKey || event.altKey) && onKey(event)) {
    event.preventDefault();
  }
});
