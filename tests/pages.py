"""A page's forms, sent as a browser without scripts would send them."""

from dataclasses import dataclass, field
from html.parser import HTMLParser
from urllib.parse import urljoin


@dataclass
class Form:
    action: str = ""
    method: str = "get"
    values: dict[str, list[str]] = field(default_factory=dict)
    # Each button's `formaction`, or "".
    buttons: list[str] = field(default_factory=list)


class Page(HTMLParser):
    """It stays as it was drawn, like a tab that is left open."""

    HIDDEN = ("csrfmiddlewaretoken", "as_seen")

    def __init__(self, client, address, response=None):
        super().__init__()
        self.client, self.address = client, address
        self.response = response or client.get(address)
        self._forms, self._open, self._control = {}, None, None
        self.feed(self.text)

    @property
    def text(self):
        return self.response.text

    @property
    def forms(self):
        return [form for form in self._forms.values() if form.method == "post"]

    def send(self, to="", **typed):
        """Send the first form with a button for this address. Returns the page that answers."""
        address = urljoin(self.address, to)
        form = self.form_for(address)
        values = {name: it for name, it in (form.values | typed).items() if it is not None}
        return Page(self.client, address, self.client.post(address, values))

    def followed(self):
        return Page(self.client, self.response.url) if "Location" in self.response else self

    def form_for(self, address):
        forms = [it for it in self.forms if address in self.targets(it)]
        assert forms, f"No form on {self.address} is sent to {address}."
        return forms[0]

    def targets(self, form):
        return {urljoin(self.address, it or form.action).split("#")[0] for it in form.buttons}

    def handle_starttag(self, tag, pairs):
        attrs = dict(pairs)
        if tag == "form":
            self._open = self._forms.setdefault(attrs.get("id") or len(self._forms), Form())
            self._open.action, self._open.method = attrs.get("action", ""), attrs.get("method")
        form = self._forms.setdefault(attrs["form"], Form()) if "form" in attrs else self._open
        if form and tag == "button" and attrs.get("type") != "button":
            form.buttons.append(attrs.get("formaction", ""))
        elif tag == "option" and self._control is not None:
            if "selected" in attrs or not self._control:
                self._control[:] = [attrs.get("value") or ""]
        elif form and tag in ("input", "select", "textarea") and "name" in attrs:
            self._add(form, tag, attrs)

    def _add(self, form, tag, attrs):
        ticks = attrs.get("type") in ("checkbox", "radio")
        if tag != "input":
            self._control = form.values[attrs["name"]] = [""] if tag == "textarea" else []
        elif "checked" in attrs or not ticks:
            value = attrs.get("value", "on" if ticks else "")
            form.values.setdefault(attrs["name"], []).append(value)

    def handle_data(self, data):
        if self.lasttag == "textarea" and self._control is not None:
            self._control[0] += data.removeprefix("\n")

    def handle_endtag(self, tag):
        if tag in ("select", "textarea"):
            self._control = None
        if tag == "form":
            self._open = None
