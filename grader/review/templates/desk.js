// Sends the desk's forms without leaving the page, and gives its buttons their keys.
"use strict";

const $ = (selector) => document.querySelector(selector);
const all = (selector) => [...document.querySelectorAll(selector)];
const isBusy = () => document.body.hasAttribute("aria-busy");

function say(text, isRefusal = false) {
  $("#said").textContent = text;
  $("#said").classList.toggle("refused", isRefusal);
}

// What has been typed and not saved, by address, so that it outlasts a refusal or a look at another student.
const drafts = new Map();
let shownAddress = location.href;

function keepDrafts(savedForm) {
  const typed = all("form[id] :is(input:not([type]), textarea)").filter(
    (field) => field.form !== savedForm && field.value !== field.defaultValue,
  );
  drafts.set(shownAddress, typed.map((field) => [field.form.id, field.name, field.value]));
}

async function show(address, savedForm) {
  const response = await fetch(address);
  const text = await response.text();
  if (!response.ok) return say(text, true);
  const page = new DOMParser().parseFromString(text, "text/html");
  const isSame = response.url === shownAddress;
  const scrolled = all(".pane").map((pane) => pane.scrollTop);
  const place = isSame && savedForm?.id !== "comment" ? all("#code [data-n]").indexOf($(".picked")) : -1;
  keepDrafts(savedForm);
  $("#desk").replaceWith(page.querySelector("#desk"));
  document.title = page.title;
  shownAddress = response.url;
  if (shownAddress !== location.href) history.pushState(null, "", shownAddress);
  for (const [form, name, value] of drafts.get(shownAddress) ?? []) {
    const field = document.getElementById(form)?.elements[name];
    if (field) field.value = value;
  }
  if (place >= 0) pick(all("#code [data-n]")[place]);
  if (isSame) all(".pane").forEach((pane, at) => (pane.scrollTop = scrolled[at]));
  else toFirstFault();
}

function toFirstFault() {
  scrollTo(0, 0);
  const mark = $("#code mark");
  if (mark) $("#code").scrollTop = mark.offsetTop - $("#code").clientHeight / 3;
}

// One request at a time, so that a key pressed twice never acts on a student whom the marker has not seen.
async function alone(work) {
  if (isBusy()) return;
  document.body.setAttribute("aria-busy", "true");
  try {
    await work();
  } catch {
    say("The desk does not answer. What you typed is still here. Is 'grader review' running?", true);
  } finally {
    document.body.removeAttribute("aria-busy");
  }
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.method !== "post") return;
  event.preventDefault();
  const body = new FormData(form, event.submitter);
  body.set("assignment", $("#desk").dataset.assignment);
  alone(async () => {
    if (form.matches("#files, #version")) say("Grading…");
    const response = await fetch(form.getAttribute("action"), { method: "POST", body });
    const answer = await response.json();
    // A reusable comment's button leaves what was typed beside it.
    if (response.ok) await show(answer.go ?? location.href, body.has("phrase") ? { id: form.id } : form);
    else if (response.status === 409) await show(location.href);
    say(answer.said, !response.ok);
  });
});

document.addEventListener("click", (event) => {
  const link = event.target.closest("a:not([target], [download], [href^='#'])");
  const line = event.target.closest("#code [data-n]");
  if (link && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    alone(() => (say(""), show(link.href)));
  } else if (line && getSelection().isCollapsed) {
    commentOn(line);
  } else if (event.target.id === "place") {
    pick(null);
  } else if (event.target.id === "said") {
    say("");
  }
});

addEventListener("popstate", () => {
  if (location.href.split("#")[0] !== shownAddress.split("#")[0]) alone(() => show(location.href));
});

function pick(line) {
  $(".picked")?.classList.remove("picked");
  line?.classList.add("picked");
  let heading = line;
  while (heading && !heading.matches(".cell")) heading = heading.previousElementSibling;
  const file = line?.closest("[data-file]").dataset.file ?? "";
  const cell = heading?.textContent.match(/\d+/)[0] ?? "";
  const fields = $("#comment").elements;
  [fields.file.value, fields.cell.value, fields.line.value] = [file, cell, line?.dataset.n ?? ""];
  $("#place").textContent = `${file}${cell && `, cell ${cell}`}, line ${fields.line.value} ✕`;
  $("#place").hidden = !line;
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
  if (key === "l") goToLine($(".picked") ?? $("#code mark") ?? $("#code [data-n]"));
  else if (field ?? control?.matches("input")) (field ?? control).focus();
  else control?.click();
  if (field?.matches("input")) field.select();
  return Boolean(control ?? field);
}

document.addEventListener("keydown", (event) => {
  const target = event.target;
  if (event.key === "Escape") {
    if (target.matches("#code [data-n]")) pick(null);
    target.blur();
  } else if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
    target.form?.requestSubmit();
  } else if (!(event.ctrlKey || event.metaKey || event.altKey || target.matches("input, textarea"))) {
    const isTaken =
      (target.matches("#code [data-n]") && onLine(target, event.key)) || (!event.repeat && onPage(event.key));
    if (isTaken) event.preventDefault();
  }
});

toFirstFault();
