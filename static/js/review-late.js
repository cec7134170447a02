// What workers finish after the review page has opened: flags, suggestions, passages and the rest.

const { page } = document.getElementById("request").dataset;
const readyUrl = new URL("ready/", new URL(page, location.href));
const shown = JSON.parse(document.getElementById("stages").textContent);
const partsOf = (stage) => [...document.querySelectorAll(`[data-late~="${stage}"]`)];
const awaited = () => Object.keys(shown).filter((stage) => shown[stage] !== "done" && partsOf(stage).length);
const changed = [...document.getElementsByName("areas")].some((box) => box.checked !== box.defaultChecked);
let touched = changed || Boolean(document.querySelector(".govuk-error-summary"));
document.addEventListener("input", () => (touched = true));

// Only the parts that were waiting are replaced, so nothing ticked or typed is lost.
async function bringIn(parts) {
  const fresh = new DOMParser().parseFromString(await (await fetch(page)).text(), "text/html");
  for (const part of parts) {
    const now = fresh.getElementById(part.id);
    if (now && now.textContent !== part.textContent) part.replaceChildren(...now.childNodes);
  }
}

function offerSuggestions() {
  if (!touched) return location.reload();
  document.getElementById("unscored").textContent =
    "Suggestions have arrived. Reload to see them, or carry on with your own choice.";
}

for (let pause = 400; awaited().length; pause = Math.min(pause * 1.5, 10000)) {
  await new Promise((wake) => setTimeout(wake, pause));
  try {
    const now = await (await fetch(readyUrl)).json();
    const moved = awaited().filter((stage) => now[stage] !== shown[stage]);
    if (moved.length) await bringIn(moved.flatMap(partsOf));
    if (moved.includes("areas") && now.areas === "done") offerSuggestions();
    for (const stage of moved) shown[stage] = now[stage] ?? "done";
  } catch {
    // The server may be restarting. The next round asks again.
  }
}
