"""How every form is drawn, and the form that takes a small table."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django import forms
from django.forms.renderers import TemplatesSetting
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render

from triage.core.errors import Refused
from triage.web.middleware import MAX_FILE_BYTES
from triage.web.staleness import Stale

_MEGABYTES = MAX_FILE_BYTES // 10**6


class BoundField(forms.BoundField):
    def build_widget_attrs(self, attrs: Any, widget: Any = None) -> dict[str, Any]:
        built = super().build_widget_attrs(attrs, widget)
        # The error summary explains a missing answer better than the browser's bubble does.
        if built.pop("required", False) and not self.use_fieldset:
            built["aria-required"] = "true"
        return built


class Renderer(TemplatesSetting):
    form_template_name = "forms/form.html"
    field_template_name = "forms/field.html"
    bound_field_class = BoundField


class SmallTableForm(forms.Form):
    """A table, such as a list of people or areas, that is read while the page waits."""

    file = forms.FileField(help_text=f"CSV, TSV, XLSX or JSON Lines, up to {_MEGABYTES} MB.")

    def clean_file(self) -> Any:
        file = self.cleaned_data["file"]
        if file.size > MAX_FILE_BYTES:
            raise forms.ValidationError(f"The file is over {_MEGABYTES} MB.")
        return file

    @contextmanager
    def on_disk(self) -> Iterator[tuple[Path, str]]:
        """The file's path and its name. A refusal of it becomes the form's errors, one a line."""
        file = self.cleaned_data["file"]
        with TemporaryDirectory() as folder:
            path = Path(folder, "upload")
            path.write_bytes(file.read())
            try:
                yield path, file.name
            except Refused as error:
                self.add_error(None, forms.ValidationError(str(error).splitlines()))


def first_error(form: forms.BaseForm) -> str:
    """Why a form that was filled from a row is invalid, naming the column."""
    column, errors = next(iter(form.errors.items()))
    return f"“{column}”: {errors[0]}"


def posted(request: HttpRequest) -> QueryDict | None:
    """What to bind a form to. An empty body is an answer too, since unticked boxes send nothing."""
    return request.POST if request.method == "POST" else None


def form_page(request: HttpRequest, form: forms.BaseForm, title: str, **more: str) -> HttpResponse:
    """A page that is just a form. It may have an `intro`, and other words on its `submit`."""
    return render(request, "forms/page.html", {"form": form, "title": title, **more})


@contextmanager
def refusals(form: forms.BaseForm, field: str | None = None) -> Iterator[None]:
    """A refusal ends the block, and becomes an error on the form."""
    try:
        yield
    except Stale as stale:
        form.add_error(None, forms.ValidationError(stale.lines))
    except Refused as refusal:
        form.add_error(field, str(refusal))
