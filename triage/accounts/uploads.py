"""Small tables, such as a list of people or areas, that are read while the page waits."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django import forms

from triage.core.errors import Refused
from triage.tables import Table, fold

MAX_MEGABYTES = 10


class UploadForm(forms.Form):
    file = forms.FileField(help_text=f"CSV, TSV, XLSX or JSON Lines, up to {MAX_MEGABYTES} MB.")

    def clean_file(self) -> Any:
        file = self.cleaned_data["file"]
        if file.size > MAX_MEGABYTES * 10**6:
            raise forms.ValidationError(f"The file is over {MAX_MEGABYTES} MB.")
        return file

    @contextmanager
    def reading(self) -> Iterator[tuple[Path, str]]:
        """The file's path and its name. A refusal of it becomes the form's errors, one a line."""
        file = self.cleaned_data["file"]
        with TemporaryDirectory() as folder:
            path = Path(folder, "upload")
            path.write_bytes(file.read())
            try:
                yield path, file.name
            except Refused as error:
                self.add_error(None, forms.ValidationError(str(error).splitlines()))


def match_columns(table: Table, fields: Sequence[str]) -> tuple[dict[str, str], list[str]]:
    """The header of each field that the file has, and the headers that name no field.

    People write `years_in_practice` as “Years in practice”.
    """
    spelled = {fold(header).replace(" ", "_"): header for header in table.columns}
    found = {field: spelled[field] for field in fields if field in spelled}
    return found, [header for header in table.columns if header not in found.values()]


def first_error(form: forms.BaseForm) -> str:
    """Why a form that was filled from a row is invalid, naming the column."""
    column, errors = next(iter(form.errors.items()))
    return f"“{column}”: {errors[0]}"
