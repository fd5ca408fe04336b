
// The editor for a copy: line numbers, marks on the lines at fault, and keys that indent.

const isEditor = (field) => field.matches(".editor textarea");

// A mark stays on its line as others are added above it. One inside the edited stretch follows its text.
function faultyLines(field, lines) {
  const graded = field.defaultValue.split("\n");
  let same = 0;
  while (same < lines.length && lines[same] === graded[same]) same++;
  const added = lines.length - graded.length;
  return field.dataset.faults.split(" ").filter(Boolean).map((number) => {
    const at = number - 1;
    if (at < same || !added) return at;
    if (lines[at + added] === graded[at]) return at + added;
    const found = lines.indexOf(graded[at], same);
    return found >= 0 ? found : at;
  });
}

function drawLines(field) {
  const lines = field.value.split("\n");
  const faulty = faultyLines(field, lines);
  const numbers = document.createDocumentFragment();
  for (let at = 0; at < lines.length; at++) {
    numbers.appendChild(document.createElement(faulty.includes(at) ? "mark" : "span")).textContent = at + 1;
  }
  field.previousElementSibling.replaceChildren(numbers);
  field.scrollTop = 0;
}

// Unlike setting the value, this leaves a step that Ctrl-Z can undo.
const insert = (text) => document.execCommand(text ? "insertText" : "delete", false, text);

function indent(field, isBackwards) {
  const { value, selectionStart, selectionEnd } = field;
  const step = /^\t/m.test(value) ? "\t" : "    ";
  if (selectionStart === selectionEnd && !isBackwards) return insert(step);
  const start = value.slice(0, selectionStart).lastIndexOf("\n") + 1;
  const lineEnd = value.indexOf("\n", Math.max(selectionStart, selectionEnd - 1));
  const before = value.slice(start, lineEnd < 0 ? value.length : lineEnd);
  const after = isBackwards ? before.replace(/^(\t| {1,4})/gm, "") : before.replace(/^(?=.)/gm, step);
  if (after === before) return;
  field.setSelectionRange(start, start + before.length);
  insert(after);
  const caret = Math.max(start, selectionStart + after.length - before.length);
  if (selectionStart === selectionEnd) field.setSelectionRange(caret, caret);
  else field.setSelectionRange(start, start + after.length);
}

// Returns whether it took the key.
function inEditor(field, event) {
  if (event.key === "Tab") indent(field, event.shiftKey);
  else if (event.key === "Enter") insert("\n" + field.value.slice(0, field.selectionStart).split("\n").pop().match(/^\s*/)[0]);
  else return false;
  return true;
}

// At the first fault, unless the marker has been in this file already.
function goToCode(field) {
  const lines = field.value.split("\n");
  const [first] = faultyLines(field, lines);
  if (first !== undefined && !field.dataset.visited) {
    const at = lines.slice(0, first + 1).join("\n").length;
    field.setSelectionRange(at, at);
  }
  field.focus({ preventScroll: first !== undefined });
  field.previousElementSibling.children[first]?.scrollIntoView({ block: "center" });
  field.dataset.visited = "yes";
}

// A draft remembers which work it is of. Another marker or a batch may have moved on from that.
function keepOrigin() {
  const form = $("#files");
  setDraft(draftKey(form, "origin"), [form.elements.start.value, form.elements.copy.value]);
}

function prepareEditor() {
  const form = $("#files");
  if (!form) return;
  const { start, copy } = form.elements;
  const origin = drafts.get(draftKey(form, "origin"));
  if (origin && $(".editor .unsaved")) [start.value, copy.value] = origin;
  $("#overtaken").hidden = form.dataset.draft || [start.value, copy.value].includes($("#overtaken").dataset.start);
  all(".editor textarea").forEach(drawLines);
}

document.addEventListener("input", ({ target }) => {
  if (!isEditor(target)) return;
  drawLines(target);
  keepOrigin();
});
