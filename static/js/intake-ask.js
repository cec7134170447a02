// The public pages work without this. It is in old syntax, for old phones.
//
// With it, a visit never leaves its first page: each next page is fetched and put in its place.
// So a lost signal loses nothing typed, and the Back list has one entry, which Quick exit replaces.
(function () {
  var PATIENCE_MS = 30000;
  var presses = [];
  var pending = null;

  function byId(id) { return document.getElementById(id); }

  // The page goes blank at once, however slow the other site is.
  function leave(event) {
    var exit = byId("exit");
    if (!exit) return;
    event.preventDefault();
    var address = exit.href;
    var ping = exit.getAttribute("ping");
    if (pending) pending.abort();
    document.body.textContent = "";
    if (ping && navigator.sendBeacon) navigator.sendBeacon(ping);
    location.replace(address);
  }

  function ready() {
    var problem = document.querySelector(".govuk-error-summary, [autofocus]");
    if (byId("shortcut")) byId("shortcut").hidden = false;
    if (problem) {
      problem.scrollIntoView();
      problem.focus();
    }
    return problem;
  }

  // What was typed and not posted, such as while another language was on its way.
  function carryOver(from, to) {
    [].forEach.call(from.querySelectorAll("input:not([type=hidden]), textarea"), function (old) {
      [].forEach.call(to.querySelectorAll('[name="' + old.name + '"]'), function (fresh) {
        if (old.type !== "checkbox" && old.type !== "radio") {
          if (old.value !== old.defaultValue) fresh.value = old.value;
        } else if (fresh.value === old.value) fresh.checked = old.checked;
      });
    });
  }

  function show(page, address, switching) {
    var old = document.body;
    [].forEach.call(page.head.querySelectorAll("link[rel=stylesheet]"), function (link) {
      var known = document.querySelector('link[href="' + link.getAttribute("href") + '"]');
      if (!known) document.head.appendChild(link);
    });
    // A fetched page is parsed as if there were no scripts.
    [].forEach.call(page.querySelectorAll("noscript"), function (it) { it.parentNode.removeChild(it); });
    document.documentElement.lang = page.documentElement.lang;
    document.documentElement.dir = page.documentElement.dir;
    document.title = page.title;
    document.documentElement.replaceChild(page.body, old);
    if (switching) carryOver(old, document.body);
    history.replaceState(null, "", address);
    scrollTo(0, 0);
    if (ready()) return;
    var heading = document.querySelector("h1");
    heading.tabIndex = -1;
    heading.focus({ preventScroll: true });
  }

  function say(id, beside) {
    byId("sending").hidden = byId("offline").hidden = true;
    beside.parentNode.insertBefore(byId(id), beside.nextSibling);
    byId(id).hidden = false;
    return byId(id);
  }

  function go(address, body, from) {
    var languages = from.closest("nav");
    var beside = languages || from.closest("form, p, ul") || from;
    // A second press of Send waits for the first. Anything else replaces a change of language.
    if (pending && !pending.switching) return;
    if (pending) pending.abort();
    var request = (pending = new XMLHttpRequest());
    request.switching = Boolean(languages);
    request.open(body ? "POST" : "GET", address);
    request.responseType = "document";
    request.timeout = PATIENCE_MS;
    request.onload = request.onerror = request.ontimeout = function () {
      var page = request.response;
      pending = null;
      // Neither a hotspot's sign-in page nor an error with no way to try again replaces the form.
      var ours = page && page.getElementById("exit") && (request.status < 500 || page.forms.length);
      if (ours) show(page, request.responseURL, request.switching);
      else say("offline", beside).focus();
    };
    say("sending", beside);
    request.send(body);
  }

  var able = window.URLSearchParams && Element.prototype.closest;
  // Old browsers do not say which button sent a form.
  var pressed = null;

  document.addEventListener("submit", function (event) {
    var form = event.target;
    var button = event.submitter || (pressed && pressed.form === form ? pressed : form);
    if (!able || form.method !== "post") return;
    event.preventDefault();
    var body = new URLSearchParams();
    [].forEach.call(form.elements, function (it) {
      var unticked = (it.type === "checkbox" || it.type === "radio") && !it.checked;
      if (!it.name || it.disabled || unticked || (it.type === "submit" && it !== button)) return;
      body.append(it.name, it.value.replace(/\r?\n/g, "\r\n"));
    });
    go(button.getAttribute("formaction") || form.getAttribute("action") || location.href, body, button);
  });

  document.addEventListener("click", function (event) {
    if (byId("exit") && byId("exit").contains(event.target)) return leave(event);
    if (!able) return;
    pressed = event.target.closest("button, [type=submit]");
    var link = event.target.closest("main a[href]");
    if (!link || link.origin !== location.origin || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    if (link.getAttribute("href")[0] !== "#") return go(link.href, null, link);
    var target = byId(link.hash.slice(1));
    (target.closest(".govuk-form-group") || target).scrollIntoView();
    (target.querySelector("input, textarea, select") || target).focus();
  });

  // Only Shift by itself counts, so that typing capitals never throws a story away.
  var alone = false;
  document.addEventListener("keydown", function (event) {
    alone = event.key === "Shift";
    if (!alone) presses = [];
  });
  document.addEventListener("input", function () { presses = []; alone = false; });
  document.addEventListener("keyup", function (event) {
    if (event.key !== "Shift" || !alone) return;
    presses = presses.concat(Date.now()).slice(-3);
    if (presses.length === 3 && presses[2] - presses[0] < 2000) leave(event);
  });

  // If a form was posted before this had loaded, Back then Reload would show the story again.
  history.replaceState(null, "", location.href);
  ready();

  // Some browsers keep a whole page for Back, whatever the headers say.
  addEventListener("pageshow", function (event) {
    if (!event.persisted) return;
    document.body.textContent = "";
    location.reload();
  });
})();
