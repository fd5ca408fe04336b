
// Follows the desk's links and sends its forms without leaving the page.

const isBusy = () => document.body.hasAttribute("aria-busy");
// Whether anything has been typed since the request that is under way began.
let hasTyped = false;
let stayedAt = -Infinity;
document.addEventListener("input", () => (hasTyped = true));

function say(text, isRefusal = false) {
  $("#said").textContent = text;
  $("#said").classList.toggle("refused", isRefusal && text !== "");
}

// Returns a remark for the marker, if it has one.
async function show(address) {
  const response = await fetch(address);
  const text = await response.text();
  if (!response.ok) return text;
  const arrived = new URL(response.url);
  const isSamePage = pageOf(arrived) === pageOf(shownAddress);
  // What is being typed is about the student on the screen.
  if (hasTyped && !isSamePage) {
    await show(shownAddress);
    stayedAt = performance.now();
    return "The desk stayed on this page, because you were typing.";
  }
  const page = new DOMParser().parseFromString(text, "text/html");
  const scrolled = all(".pane").map((pane) => pane.scrollTop);
  const typingIn = cursor();
  $("#desk").replaceWith(page.querySelector("#desk"));
  document.title = page.title;
  shownAddress = arrived;
  if (arrived.href !== location.href) history.pushState(null, "", arrived);
  prepare(typingIn);
  if (isSamePage) all(".pane").forEach((pane, at) => (pane.scrollTop = scrolled[at]));
  else toFirstFault();
  return "";
}

function prepare(typingIn) {
  restoreDrafts();
  restorePick();
  prepareEditor();
  if (typingIn && !restoreCursor(typingIn)) ignoreTyping();
  fillInScores();
}

function toFirstFault() {
  scrollTo(0, 0);
  const mark = $("#code mark, .editor mark");
  const pane = mark?.closest(".pane");
  if (pane) pane.scrollTop += mark.getBoundingClientRect().top - pane.getBoundingClientRect().top - pane.clientHeight / 3;
}

// The versions that have not been graded yet are graded one at a time, while the marker goes on.
let isScoring = false;

async function fillInScores() {
  if (isScoring) return;
  isScoring = true;
  for (let slot; (slot = $("[data-score]")); ) {
    const address = slot.dataset.score;
    delete slot.dataset.score;
    const response = await fetch(address).catch(() => null);
    const text = (await response?.text()) ?? "";
    [slot.textContent, slot.title] = response?.ok ? [text, ""] : ["no score", text];
  }
  isScoring = false;
}

// One request at a time, so that a key pressed twice never acts on a student whom the marker has not seen.
async function alone(work) {
  if (isBusy()) return;
  document.body.setAttribute("aria-busy", "true");
  hasTyped = false;
  try {
    await work();
  } catch {
    say("The desk does not answer. What you typed is still here. Is 'grader review' running?", true);
  } finally {
    document.body.removeAttribute("aria-busy");
  }
  takeBackTyping();
}

// `sent` has the values that are now saved. A reusable comment's button saves none of those beside it.
async function showSaved(form, sent, next) {
  dropDrafts(form, sent);
  if (form.id === "comment" && !hasTyped) pick(null);
  if ($("#files") && form.id === "score" && !$(".editor .unsaved")) dropDrafts($("#files"));
  const movesOn = form.matches("#confirm, #marks");
  if (movesOn && all(".unsaved").some((field) => field.form !== form)) {
    return (await show(shownAddress)) || "Something that you typed here is not saved yet.";
  }
  return show(next ?? shownAddress);
}

// The code stays a draft, since it is only graded. From here on it is a draft of the graded copy.
async function showGradedCopy(form, address) {
  setDraft(draftKey(form, "origin"), null);
  const remark = await show(address);
  keepOrigin();
  return remark;
}

// Returns whether it was saved.
async function send(form, submitter) {
  const body = new FormData(form, submitter);
  body.set("assignment", $("#desk").dataset.assignment);
  const sent = new Map([...form.elements].map((field) => [field, valueOf(field)]));
  const isCode = form.id === "files";
  // After Enter the keys are shortcuts again, but the editor keeps its cursor.
  const typingIn = isCode || document.activeElement.form !== form ? null : cursor();
  if (typingIn) document.activeElement.blur();
  if (isCode || form.id === "version") say("Grading…");
  let isSaved = false;
  try {
    const response = await fetch(form.getAttribute("action"), { method: "POST", body });
    const answer = await response.json();
    isSaved = response.ok;
    let remark = "";
    if (isSaved && isCode) remark = await showGradedCopy(form, answer.go);
    else if (isSaved) remark = await showSaved(form, body.has("phrase") ? new Map() : sent, answer.go);
    else if (response.status === 409) remark = await show(shownAddress);
    say([answer.said, remark === answer.said ? "" : remark].join("\n").trim(), !isSaved);
    return isSaved;
  } finally {
    if (!isSaved && typingIn && !cursor()) restoreCursor(typingIn);
  }
}

function visit(address) {
  alone(async () => {
    say("");
    say(await show(address), true);
  });
}

document.addEventListener("submit", (event) => {
  if (event.target.method !== "post") return;
  event.preventDefault();
  const form = event.target;
  if (isBusy()) return say("Not sent: the last action has not finished. What you typed is still here.", true);
  if (performance.now() < stayedAt + PAUSE_MS && form.id === "marks") {
    return say("Not sent: this is still the same student. Press Enter again if the mark is for them.", true);
  }
  const keys = keysThatClicked;
  alone(async () => {
    const isSaved = await send(form, event.submitter);
    if (isSaved && form.id !== "files") keys?.undoneBy.push(form.id === "undo" ? "#redo" : "#undo");
  });
});

// What the first letters of a sentence did as shortcuts is undone, once it proves to be a sentence.
function takeBackTyping() {
  const { isTyping, undoneBy } = burst;
  if (!isTyping || !undoneBy.length) return;
  alone(async () => {
    for (const form of undoneBy.splice(0).reverse()) if (!(await send($(form)))) return;
    say(`${LOOKS_LIKE_TYPING} What its first letters did has been taken back.`, true);
  });
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a:not([target], [download], [href^='#'])");
  const line = event.target.closest("#code [data-n]");
  if (link && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    if (link.id === "start-again" && !isBusy()) dropDrafts($("#files"));
    visit(link.href);
  } else if (line && getSelection().isCollapsed) {
    commentOn(line);
  } else if (event.target.id === "place") {
    pick(null);
  } else if (event.target.id === "said" && getSelection().isCollapsed) {
    say("");
  }
});

addEventListener("popstate", () => {
  if (location.href.split("#")[0] !== shownAddress.href.split("#")[0]) visit(location.href);
});

// A reload puts the cursor back, so that the next letters are not taken for shortcuts.
addEventListener("pagehide", () => sessionStorage.setItem("cursor", JSON.stringify([pageOf(shownAddress), cursor()])));
const [lastPage, lastCursor] = JSON.parse(sessionStorage.getItem("cursor") ?? "[]");
prepare(lastPage === pageOf(shownAddress) ? lastCursor : null);
toFirstFault();
