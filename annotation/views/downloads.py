"""Exports as downloads, from the admin's page and the API alike."""

from django import forms
from django.core.exceptions import BadRequest
from django.http import StreamingHttpResponse

from annotation import exports
from annotation.groupings import GROUPINGS
from triage.accounts.access import SignedInRequest, allow
from triage.accounts.models import Role, User
from triage.intake.models import Scheme
from triage.tables import FORMATS
from triage.web.responses import as_file

KINDS = {
    "labels": "A label set: a row for each weight above zero.",
    "annotations": "A row for each area that each annotator chose.",
    "spans": "A row for each passage that was marked, with its released text.",
    "texts": "Each annotated text with all its annotations and spans.",
}


class ExportForm(forms.Form):
    scheme = forms.ChoiceField(label="Label set", choices=Scheme.choices, required=False)
    grouping = forms.ChoiceField(
        label="By", choices=[("", "Area"), *((g, g.title()) for g in GROUPINGS)], required=False
    )
    format = forms.ChoiceField(choices=[("csv", "CSV"), ("jsonl", "JSON Lines")], required=False)


def download(by: User, kind: str, form: ExportForm) -> StreamingHttpResponse:
    """Stream one of `KINDS`, as a valid form describes it."""
    format = "jsonl" if kind == "texts" else form.cleaned_data["format"] or "csv"
    name = kind
    if kind == "labels":
        scheme, grouping = form.cleaned_data["scheme"] or "majority", form.cleaned_data["grouping"]
        name = "-".join(filter(None, (kind, scheme, grouping)))
        chunks = exports.labels(by, format, scheme, grouping)
    elif kind == "texts":
        chunks = exports.texts(by)
    else:
        chunks = (exports.spans if kind == "spans" else exports.annotations)(by, format)
    return as_file(f"{name}.{format}", StreamingHttpResponse(chunks, FORMATS[format]))


@allow(Role.ADMIN)
def export(request: SignedInRequest, kind: str) -> StreamingHttpResponse:
    form = ExportForm(request.GET)
    if not form.is_valid():
        raise BadRequest
    return download(request.user, kind, form)
