// Makes checking a text quicker: selecting fills in the words, and changes keep your place.
// The server makes every change, so the page works without this script.

const form = document.getElementById("editor");
const part = (id) => document.getElementById(id);
let leaving = false;
let edited = false;
let selected = "";

// The selected words, and their place in either text, counted in code points as the server does.
function selection() {
  if (getSelection().isCollapsed) return null;
  const range = getSelection().getRangeAt(0);
  const id = ["original", "result"].find((it) => part(it).contains(range.commonAncestorContainer));
  const words = range.toString().replace(/\s+/g, " ").trim();
  if (!id || !words) return null;
  const before = new Range();
  before.setStart(part(id), 0);
  before.setEnd(range.startContainer, range.startOffset);
  const start = [...before.toString()].length;
  return { words, place: `${id} ${start} ${start + [...range.toString()].length}` };
}

function takeSelection() {
  const chosen = selection();
  if (chosen) {
    part("words").value = selected = chosen.words;
    part("selection").value = chosen.place;
  }
  return chosen;
}

document.addEventListener("selectionchange", takeSelection);

// Clicking elsewhere in a text drops the selection, and so the words that came from it.
form.addEventListener("pointerdown", (event) => {
  if (event.target.closest(".story") && part("words").value === selected) part("words").value = "";
});

async function update(button) {
  const body = new URLSearchParams(new FormData(form, button));
  form.setAttribute("aria-busy", "true");
  part("text").readOnly = true;
  const html = await fetch(location.href, { method: "POST", body })
    .then((response) => response.text())
    .catch(() => "");
  form.removeAttribute("aria-busy");
  part("text").readOnly = false;
  const fresh = new DOMParser().parseFromString(html, "text/html").getElementById(form.id);
  if (fresh) show(fresh, body);
  else complain();
}

function show(fresh, sent) {
  const focused = document.activeElement.id;
  const hadFocus = form.contains(document.activeElement);
  const opened = [...form.querySelectorAll("details[id][open]")].map((details) => details.id);
  const ticked = new FormData(form).getAll("ordinary");
  // Whatever was typed or chosen while the answer was on its way is kept.
  const since = [...new FormData(form)].filter(([name, value]) => sent.get(name) !== value);
  form.replaceChildren(...fresh.childNodes);
  for (const [name, value] of since) {
    // A selection's place is in the text that has just been replaced.
    if (part(name) && name !== "selection") part(name).value = value;
  }
  for (const box of form.querySelectorAll("[name=ordinary]")) box.checked = ticked.includes(box.value);
  form.toggleAttribute("data-unsaved", fresh.hasAttribute("data-unsaved"));
  edited = false;
  for (const id of opened) part(id)?.setAttribute("open", "");
  const problem = form.querySelector(".govuk-error-summary") ?? part("choices");
  if (problem) problem.focus();
  else if (hadFocus) (part(focused) ?? part("words")).focus({ preventScroll: true });
  const count = part("result").querySelectorAll("mark").length;
  part("said").textContent = problem ? "" : `Changes in the text: ${count}.`;
  if (since.some(([name]) => name.startsWith("kind-"))) update(part("update"));
}

function complain() {
  const notice = part("offline") ?? Object.assign(document.createElement("div"), {
    id: "offline",
    className: "notice error",
    role: "alert",
    textContent: "That change was not made. Check your connection, or sign in again in another tab, then try again.",
  });
  form.querySelector(".toolbar").before(notice);
  notice.scrollIntoView();
}

// The list shifts after the first click of two, so the second would act on another replacement.
form.addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest("[data-stays]")) event.preventDefault();
});

form.addEventListener("submit", (event) => {
  // Each change builds on the last one's answer, and nothing is released before it is shown.
  if (form.hasAttribute("aria-busy")) return event.preventDefault();
  if (event.submitter.hasAttribute("data-stays")) {
    event.preventDefault();
    update(event.submitter);
  } else {
    leaving = true;
  }
});

form.addEventListener("input", (event) => {
  edited ||= event.target.id === "text";
  if (event.target.id === "words") part("selection").value = "";
});
form.addEventListener("change", (event) => {
  if (event.target.id.startsWith("kind-")) form.requestSubmit(part("update"));
});

document.addEventListener("keydown", (event) => {
  if (event.repeat || event.altKey) return;
  const digit = /^[1-9]$/.test(event.key) ? event.key : event.code.match(/^Digit([1-9])$/)?.[1];
  const kind = digit && part("kind").options[digit - 1];
  if (event.ctrlKey || event.metaKey) {
    if (event.key !== "Enter") return;
    form.requestSubmit(part("release"));
  } else if (kind && !event.target.matches("input, textarea, select") && takeSelection()) {
    kind.selected = true;
    form.requestSubmit(part(event.shiftKey && event.key !== digit ? "replace-one" : "replace"));
  } else {
    return;
  }
  event.preventDefault();
});

addEventListener("beforeunload", (event) => {
  if (!leaving && (edited || form.hasAttribute("data-unsaved"))) event.preventDefault();
});
