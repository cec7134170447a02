// Tells colleagues that this request is being worked on, for as long as that is true.

const { hold, holdUrl } = document.getElementById("request").dataset;
const RENEW_EVERY = 20_000;
const IDLE_AFTER = 180_000;
let usedAt = -Infinity;
let toldAt = Date.now();

function tell(where) {
  toldAt = Date.now();
  const csrfmiddlewaretoken = document.querySelector("[name=csrfmiddlewaretoken]").value;
  const body = new URLSearchParams({ csrfmiddlewaretoken, page: hold, where });
  // A hold that cannot be renewed or released lapses by itself.
  fetch(holdUrl, { method: "POST", body, keepalive: true }).catch(() => {});
}

function renew() {
  const due = Date.now() - toldAt >= RENEW_EVERY;
  if (due && Date.now() - usedAt < IDLE_AFTER) tell(document.hidden ? "behind" : "front");
}

// Merely landing here is not use, so a page that nobody touches is never renewed.
for (const sign of ["pointerdown", "pointermove", "keydown", "wheel", "input"]) {
  addEventListener(sign, () => { usedAt = Date.now(); renew(); }, { passive: true });
}
setInterval(renew, RENEW_EVERY / 4);
addEventListener("pagehide", () => tell("gone"));
addEventListener("pageshow", ({ persisted }) => persisted && tell("front"));
