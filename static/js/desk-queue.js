// The queue works without this. It adds "Tick this page", and follows an import's screening.

const tickPage = document.getElementById("tick-page");
if (tickPage) {
  const form = tickPage.form;
  const boxes = [...form.querySelectorAll("[name=row]")];
  tickPage.parentElement.hidden = false;
  form.addEventListener("change", ({ target }) => {
    if (target === tickPage || target.name === "all") boxes.forEach((box) => (box.checked = target.checked));
    tickPage.checked = boxes.every((box) => box.checked);
    // Someone who unticks a row no longer means all that match.
    if (!tickPage.checked) form.elements.all.checked = false;
  });
}

// With no worker, asking how many are left does the work.
async function followScreening(form) {
  const bar = form.querySelector("progress");
  bar.hidden = false;
  form.querySelector("button").hidden = true;
  for (let left = bar.max; left; ) {
    const asking = { method: "POST", body: new FormData(form), headers: { Accept: "application/json" } };
    const pause = new Promise((wake) => setTimeout(wake, 1200));
    ({ left } = await fetch(form.action, asking).then((r) => r.json()).catch(() => ({ left })));
    document.getElementById("left").textContent = left.toLocaleString("en-AU");
    bar.value = bar.max - left;
    if (left) await pause;
  }
  form.hidden = true;
  document.getElementById("screened").hidden = false;
}

const screening = document.getElementById("screening");
if (screening) followScreening(screening);
