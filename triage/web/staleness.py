"""An action on something that has since changed is refused, and says what changed.

What a write depends on is a set of facts: a few labels, each with how it now reads. A page carries
a seal of the facts that it showed in a hidden field, and the API gives it as an `ETag`. The write
brings the seal back, and is compared with the facts while they are locked. A write that brings no
seal has seen nothing, and is taken at its word.
"""

from collections.abc import Callable, Mapping
from functools import wraps
from hashlib import blake2b
from typing import Any, TypeVar

from django import forms
from django.core.exceptions import NON_FIELD_ERRORS
from django.db import models, transaction
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.utils.html import format_html
from django.utils.http import parse_etags, quote_etag
from django.utils.safestring import SafeString
from django.utils.text import capfirst

from triage.core.database import lock_until_commit
from triage.core.errors import Conflict

Facts = Mapping[str, str]
Form = TypeVar("Form", bound=forms.BaseForm)
Response = TypeVar("Response", bound=HttpResponseBase)
View = Callable[..., HttpResponse]

FIELD = "as_seen"
# A longer fact is named but not quoted.
MOST_QUOTED = 400
REFUSAL = "Nothing was saved, as this changed while you had it open."


class Stale(Conflict):
    def __init__(self, changed: Facts) -> None:
        super().__init__(REFUSAL)
        self.changed = changed
        self.details = {"changed": dict(changed)}

    @property
    def lines(self) -> list[str]:
        """The refusal and then each change, for a page."""
        return [REFUSAL, *(_change(label, now) for label, now in self.changed.items())]


def _change(label: str, now: str) -> str:
    if len(now) > MOST_QUOTED:
        return f"{label}: this has changed."
    return f"{label}: now “{now}”." if now else f"{label}: now empty."


def _mark(label: str, reading: str) -> str:
    return blake2b(f"{label}\0{reading}".encode(errors="replace"), digest_size=6).hexdigest()


def seal(facts: Facts) -> str:
    return ".".join(_mark(*fact) for fact in facts.items())


def hidden_field(sealed: str) -> SafeString:
    return format_html('<input type="hidden" name="{}" value="{}">', FIELD, sealed)


def changes(seen: str, facts: Facts) -> dict[str, str]:
    marks = set(seen.split("."))
    return {label: now for label, now in facts.items() if seen and _mark(label, now) not in marks}


def require_unchanged(seen: str, facts: Facts) -> None:
    """Raise `Stale` unless each of these facts is as it was sealed. Hold a lock on them first."""
    if changed := changes(seen, facts):
        raise Stale(changed)


def seen_by(request: Any) -> str:
    """The seal that came with a form, or in `If-Match`."""
    tags = [tag for tag in parse_etags(request.headers.get("If-Match", "")) if tag != "*"]
    if "If-Match" not in request.headers:
        return str(request.POST.get(FIELD, ""))
    # A header that cannot be read must not pass for none. Proxies weaken a tag as they compress.
    sent = tags[0] if tags else request.headers["If-Match"].strip("*")
    return str(sent.removeprefix("W/").strip('"'))


def tagged(response: Response, facts: Facts) -> Response:
    response["ETag"] = quote_etag(seal(facts))
    return response


def facts_of(row: models.Model, *names: str) -> dict[str, str]:
    """These fields of a row."""
    fields: list[Any] = [row._meta.get_field(name) for name in names]
    return {str(capfirst(it.verbose_name)): _stored(row, it) for it in fields}


def _stored(row: models.Model, field: Any) -> str:
    value = getattr(row, field.name)
    return _reading(list(value.all()) if field.many_to_many else value, field.flatchoices)


def _reading(value: Any, choices: Any = ()) -> str:
    if isinstance(value, bool):
        return "Yes" if value else "No"
    if value is None:
        return ""
    labels = {str(key): str(label) for key, label in choices}
    values = value if isinstance(value, list | tuple | set | frozenset) else [value]
    texts = (str(it).replace("\r\n", "\n").strip() for it in values)
    return "; ".join(sorted(labels.get(text, text) for text in texts))


def guarded(view: View) -> View:
    """For a view that `guard`s its form: nothing else that is guarded is saved meanwhile."""

    @wraps(view)
    def locked(request: HttpRequest, *arguments: Any, **named: Any) -> HttpResponse:
        if request.method in ("GET", "HEAD", "OPTIONS"):
            return view(request, *arguments, **named)
        with transaction.atomic():
            lock_until_commit("guarded")
            return view(request, *arguments, **named)

    return locked


def guard(form: Form, also: Facts | None = None) -> Form:
    """Refuse a form if what it edits has changed since it was drawn. Call it before validating.

    The facts are its initial values, and anything that it `also` rests on. A refused form comes
    back with the other person's changes, and with everything that this person changed, so that
    saving it again loses neither. A template that draws the fields one by one must draw
    `form.seal` too.
    """
    fields = {it.name: it for it in form.visible_fields() if not it.widget_type.endswith("file")}
    stored = {name: _shown(it, it.field.prepare_value(it.initial)) for name, it in fields.items()}
    stored |= also or {}
    seen = form.data.get(FIELD, "")
    typed = {name: _shown(it, it.data) for name, it in fields.items() if seen}
    changed = {name: now for name, now in changes(seen, stored).items() if now != typed.get(name)}
    form.seal = hidden_field(seal(stored) if changed or not seen else seen)  # type: ignore[attr-defined]
    if changed:
        form.data = form.data.copy()  # type: ignore[attr-defined]
        for name in (changed.keys() & typed.keys()) - changes(seen, typed).keys():
            _put_stored(fields[name])
        labels = {name: str(capfirst(field.label)) for name, field in fields.items()}
        lines = Stale({labels.get(name, name): now for name, now in changed.items()}).lines
        for line in (*lines, "What you entered is kept below. Check it, and save again."):
            form.add_error(None, forms.ValidationError(line, "stale"))
    return form


def is_stale(form: forms.BaseForm) -> bool:
    """For a second button, which needs the form's seal but not its answers."""
    return form.has_error(NON_FIELD_ERRORS, "stale")


def _shown(field: forms.BoundField, value: Any) -> str:
    if field.widget_type == "checkbox":
        return _reading(bool(value))
    choices = getattr(field.field, "choices", ())
    return _reading(value, [it for it in choices if not isinstance(it[1], list | tuple)])


def _put_stored(field: forms.BoundField) -> None:
    value, data = field.field.prepare_value(field.initial), field.form.data
    values = value if isinstance(value, list | tuple | set | frozenset) else [value]
    sent = [str(it) for it in values if it is not None and it is not False]
    data.setlist(field.html_name, sent)  # type: ignore[attr-defined]


def acts_on(facts: Callable[..., Facts]) -> Callable[[View], View]:
    """For a button, whose form holds `{% seen facts %}`. `facts` takes the view's arguments."""

    def decorate(view: View) -> View:
        @guarded
        @wraps(view)
        def checked(request: HttpRequest, *arguments: Any, **named: Any) -> HttpResponse:
            try:
                if request.method == "POST" and (seen := seen_by(request)):
                    require_unchanged(seen, facts(request, *arguments, **named))
            except Stale as stale:
                return refusal_page(request, stale)
            return view(request, *arguments, **named)

        return checked

    return decorate


def refusal_page(request: HttpRequest, stale: Stale) -> HttpResponse:
    """Where the page itself cannot be drawn again. Any note is shown, to be copied."""
    notes = [request.POST[name] for name in ("note", "reason") if request.POST.get(name)]
    context = {"lines": stale.lines[1:], "notes": notes}
    return render(request, "forms/changed.html", context, status=409)
