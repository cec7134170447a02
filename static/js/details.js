// Back can bring a page back whole from memory. A form that has been sent then starts afresh, so
// that the next person does not get the last one's answers.

let sent = false;
addEventListener("submit", () => (sent = true));
addEventListener("pageshow", ({ persisted }) => {
  if (!(persisted && sent)) return;
  document.querySelector("main form").hidden = true;
  location.replace(location.href);
});
