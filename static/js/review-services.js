// Ranks the directory again as areas are ticked or words typed, without leaving the page.

const form = document.getElementById("review");
const lists = ["best-services", "services-found", "more-services"].map((id) => document.getElementById(id));
let timer;
let latest = 0;

async function look() {
  const turn = ++latest;
  const body = new URLSearchParams(new FormData(form));
  body.set("look", "");
  body.delete("note");
  const response = await fetch(form.action, { method: "POST", body, headers: { "X-Late": "1" } }).catch(() => null);
  const fresh = new DOMParser().parseFromString(response?.ok ? await response.text() : "", "text/html");
  if (turn !== latest) return;
  // A service that was chosen meanwhile may not be among these.
  if (new FormData(form).get("service") !== body.get("service")) return look();
  const focused = document.activeElement.id;
  for (const list of lists) {
    const now = list && fresh.getElementById(list.id);
    if (now && now.innerHTML !== list.innerHTML) list.replaceChildren(...now.childNodes);
  }
  document.getElementById(focused)?.focus({ preventScroll: true });
}

function lookSoon() {
  clearTimeout(timer);
  if (lists[0]) timer = setTimeout(look, 200);
}

for (const type of ["input", "restored"]) {
  document.addEventListener(type, ({ target }) => ["areas", "find"].includes(target.name) && lookSoon());
}
if (form.querySelector("[name=areas]:checked:not([checked]), [name=areas][checked]:not(:checked)")) lookSoon();
form.addEventListener("submit", (event) => {
  if (event.submitter?.name !== "look") return;
  event.preventDefault();
  lookSoon();
});
