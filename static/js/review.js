// The review page: finding an area, guarding the note, and shortcuts.

const form = document.getElementById("review");
const [find, hint, others, added, keysOn] = ["find", "find-hint", "others", "added", "keys-on"].map(
  (id) => document.getElementById(id),
);
const boxes = [...form.querySelectorAll("fieldset [type=checkbox]")];
const shortlist = () => boxes.filter((box) => box.name === "areas" && !others.contains(box))
  .sort((a, b) => (a.compareDocumentPosition(b) & Node.DOCUMENT_POSITION_FOLLOWING ? -1 : 1));
const browsing = others.open;
const nameOf = (item) => item.querySelector(".area").textContent;

function number() {
  form.querySelectorAll(".options kbd").forEach((key) => key.remove());
  if (!keysOn.checked) return;
  shortlist().slice(0, 9).forEach((box, index) => {
    const key = Object.assign(document.createElement("kbd"), { textContent: index + 1, ariaHidden: true });
    box.parentElement.append(key);
  });
}

form.querySelector("fieldset").addEventListener("change", ({ target }) => {
  if (!boxes.includes(target)) return;
  if (!target.checked) return;
  for (const box of boxes) {
    if (box !== target && ("alone" in box.dataset || "alone" in target.dataset)) box.checked = false;
  }
});

// Matches in an area's name come before matches in its description.
function matches() {
  const words = find.value.toLowerCase().split(/\s+/).filter(Boolean);
  const holds = (text) => words.every((word) => text.toLowerCase().includes(word));
  const items = [...others.querySelectorAll("li")];
  const named = items.filter((item) => holds(nameOf(item)));
  if (named.length) return named;
  return items.filter((item) => holds(item.textContent + item.querySelector(".about").dataset.words));
}

function narrow() {
  const found = matches();
  others.querySelectorAll("li").forEach((item) => (item.hidden = !found.includes(item)));
  others.querySelectorAll("section").forEach((theme) => (theme.hidden = !theme.querySelector("li:not([hidden])")));
  others.open = Boolean(find.value) || browsing;
  if (find.value) hint.textContent = found.length ? `Enter adds ${nameOf(found[0])}.` : "No other area matches.";
}

function add(item) {
  added.hidden = false;
  added.querySelector("ul").append(item);
}

// Ticks that the browser or drafts.js puts back must not be left out of sight.
function showTicked() {
  for (const box of boxes) {
    if (box.checked && others.contains(box)) add(box.closest("li"));
  }
  narrow();
  number();
}
form.addEventListener("restored", showTicked);

find.addEventListener("input", narrow);
find.addEventListener("keydown", (event) => {
  if (event.key !== "Enter") return;
  event.preventDefault();
  const [item] = find.value ? matches() : [];
  if (!item) return;
  const box = item.querySelector("input");
  if (!box.checked) box.click();
  add(item);
  find.value = "";
  narrow();
  number();
  hint.textContent = `Added ${nameOf(item)}.`;
  box.focus();
});

// Any button keeps the note. Skip and the other links would lose it, so the browser asks first.
let sending = false;
document.addEventListener("submit", (event) => (sending = !event.defaultPrevented));
addEventListener("beforeunload", (event) => {
  if (!sending && document.getElementById("note").value.trim()) event.preventDefault();
  sending = false;
});

// Single-key shortcuts get in the way of speech input, so they can be switched off.
keysOn.checked = localStorage.shortcuts !== "off";
keysOn.addEventListener("change", () => { localStorage.shortcuts = keysOn.checked ? "on" : "off"; number(); });
document.addEventListener("keydown", (event) => {
  const typing = event.target.matches("textarea, select, input:not([type=checkbox])");
  if (!keysOn.checked || typing || event.repeat || form.closest("details:not([open])")) return;
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const control = { "/": find, s: document.getElementById("save"), n: document.getElementById("skip") }[event.key]
    ?? shortlist()[Number(event.key) - 1];
  if (!control) return;
  event.preventDefault();
  control.focus();
  control.click();
});
document.getElementById("finder").hidden = document.getElementById("keys").hidden = false;
showTicked();
