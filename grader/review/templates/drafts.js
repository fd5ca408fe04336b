// Keeps what has been typed and not saved. It outlasts a refusal, a look at another student and a reload.
// The desk's scripts are served as one, and this is the first.
"use strict";

const $ = (selector) => document.querySelector(selector);
const all = (selector) => [...document.querySelectorAll(selector)];
const TYPED_FIELDS = "form[id] :is(input:not([type]), input[type=checkbox], textarea)";

const drafts = new Map(JSON.parse(sessionStorage.getItem("drafts") ?? "[]"));
let shownAddress = new URL(location.href);

// Without the token, which is new each time that the desk starts.
const pageOf = (address) => address.pathname.split("/").slice(2).join("/");

// A form's data-draft keeps apart the drafts of forms that have the same address and id.
function draftKey(form, name) {
  return JSON.stringify([$("#desk").dataset.assignment, pageOf(shownAddress), form.id, form.dataset.draft, name]);
}

const valueOf = (field) => (field.type === "checkbox" ? field.checked : field.value);
const isEdited = (field) => valueOf(field) !== (field.type === "checkbox" ? field.defaultChecked : field.defaultValue);

function setDraft(key, value) {
  if (value === null) drafts.delete(key);
  else drafts.set(key, value);
  try {
    sessionStorage.setItem("drafts", JSON.stringify([...drafts]));
  } catch {
    // The browser's store is full. The draft still lasts until the page is reloaded.
  }
}

function keepDraft(field) {
  // The editor's pages share one draft, though each shows the text that was last graded.
  setDraft(draftKey(field.form, field.name), isEdited(field) || isEditor(field) ? valueOf(field) : null);
  field.classList.toggle("unsaved", isEdited(field));
}

// Of the fields that still hold what was sent. The others have been typed in since.
function dropDrafts(form, sent) {
  for (const field of all(TYPED_FIELDS).filter((each) => each.form === form)) {
    if (!sent || sent.get(field) === valueOf(field)) setDraft(draftKey(form, field.name), null);
  }
}

function restoreDrafts() {
  for (const field of all(TYPED_FIELDS)) {
    const value = drafts.get(draftKey(field.form, field.name));
    if (value === undefined) continue;
    field[field.type === "checkbox" ? "checked" : "value"] = value;
    field.classList.toggle("unsaved", isEdited(field));
  }
}

// Which field has the cursor, in a form that can be found again on a new page.
function cursor() {
  const field = document.activeElement;
  return field?.matches(TYPED_FIELDS) ? [field.form.id, field.name, field.selectionStart, field.selectionEnd] : null;
}

function restoreCursor([form, name, start, end]) {
  const field = document.getElementById(form)?.elements[name];
  if (!field?.focus) return false;
  field.focus({ preventScroll: true });
  if (start !== null) field.setSelectionRange(start, end);
  return true;
}

document.addEventListener("input", ({ target }) => target.matches(TYPED_FIELDS) && keepDraft(target));
