"""How staff add many requests from a file."""

from typing import Any

from django import forms
from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from triage.accounts import audit
from triage.accounts.access import SignedInRequest, allow
from triage.accounts.models import Role
from triage.intake import previews, tasks, uploads
from triage.intake.importing.fields import FIELDS, PAST_CLIENT_FIELDS
from triage.intake.models import Upload
from triage.jobs.models import Job
from triage.web.forms import refusals
from triage.web.middleware import takes_files_up_to
from triage.web.responses import done
from triage.web.staleness import Facts, Stale, require_unchanged, seen_by

HISTORY = "These requests are closed: keep them out of the queue"
HISTORY_HELP = "Search and conflict checks will find them. A row that says it is open stays open."


class UploadForm(forms.Form):
    file = forms.FileField(
        help_text=f"CSV, TSV, XLSX or JSON, up to {uploads.MAX_UPLOAD_BYTES // 10**6} MB.",
        error_messages={"required": "Choose a file."},
    )
    history = forms.BooleanField(label=HISTORY, help_text=HISTORY_HELP, required=False)
    released = forms.BooleanField(
        label="These texts are already de-identified, and their writers consented",
        help_text="They will go straight to annotators and training. Nobody will check them first.",
        required=False,
    )
    past_clients = forms.BooleanField(
        label="This is a list of past clients, for conflict checks",
        help_text="Only the ids, names and dates are kept, and nothing joins the queue.",
        required=False,
    )


class ChoicesForm(forms.Form):
    """What each column means, and what to do about the rows that have changed."""

    history = forms.BooleanField(label=HISTORY, help_text=HISTORY_HELP, required=False)
    update = forms.ChoiceField(
        label="Requests that have changed in the file",
        choices=[("", "Leave them as they are"), ("yes", "Update them from the file")],
        help_text="An empty cell erases nothing, and what staff have corrected stands. "
        "A new phone number or e-mail address is not marked as safe.",
        required=False,
        widget=forms.RadioSelect,
    )
    without_labels = forms.BooleanField(label="Import without these columns", required=False)

    def __init__(self, data: Any, upload: Upload) -> None:
        super().__init__(data, initial={"history": upload.history, "update": "yes" * upload.update})
        self.upload, self._columns = upload, upload.preview.get("columns", [])
        offered = PAST_CLIENT_FIELDS if upload.past_clients else FIELDS
        for at, column in enumerate(self._columns):
            area = [(previews.AREA, "Label: whether this area applies")]
            self.fields[f"column_{at}"] = forms.ChoiceField(
                label=column["header"][:100],
                choices=[
                    ("", "Leave out"),
                    *area * (column["field"] == previews.AREA),
                    *offered.items(),
                ],
                initial=column["field"],
                required=False,
            )

    @property
    def columns(self) -> list[tuple[forms.BoundField, dict[str, Any]]]:
        return [(self[f"column_{at}"], column) for at, column in enumerate(self._columns)]

    @property
    def is_remapped(self) -> bool:
        return any(
            it.name in self.data and it.data != column["field"] for it, column in self.columns
        )

    @property
    def chosen(self) -> dict[str, str]:
        """A column that is left as labels, or as what may be labels, is still judged afresh."""
        fields = {column["header"]: it.data or "" for it, column in self.columns}
        doubtful = self.upload.preview["lost_labels"]
        return {h: f for h, f in fields.items() if f != previews.AREA and (f or h not in doubtful)}


def _facts(upload: Upload) -> Facts:
    preview = upload.preview
    mapping = (f"{it['header'][:40]}: {it['field'] or 'left out'}" for it in preview["columns"])
    return {
        "How the columns are read": "; ".join(mapping),
        "Closed history": "Yes" if upload.history else "No",
        # Too long to be quoted, since only a change of it means anything.
        "What the file would do": preview["seal"] * 8,
    }


@allow(Role.INTAKE, Role.ADMIN)
@takes_files_up_to(uploads.MAX_UPLOAD_BYTES)
def import_list(request: SignedInRequest) -> HttpResponse:
    form = UploadForm(request.POST, request.FILES) if request.method == "POST" else UploadForm()
    if form.is_valid():
        with refusals(form, "file"):
            return redirect(
                "intake:import", uploads.accept(by=request.user, **form.cleaned_data).pk
            )
    recent = Upload.objects.filter(created_by=request.user).select_related("job").defer("preview")
    context = {"form": form, "uploads": recent.order_by("-pk")[:10]}
    return render(request, "intake/imports.html", context)


@allow(Role.INTAKE, Role.ADMIN)
def preview(request: SignedInRequest, pk: int) -> HttpResponse:
    return _page(request, _own(request, pk), None)


def _page(request: SignedInRequest, upload: Upload, form: ChoicesForm | None) -> HttpResponse:
    context: dict[str, Any] = {"upload": upload, "job": upload.job}
    if "seal" in upload.preview and not upload.job:
        context |= upload.preview | {"form": form or ChoicesForm(None, upload)}
        context |= {"facts": _facts(upload), "shows_stories": request.user.is_intake}
        if request.user.is_intake:
            audit.record(request.user, audit.Action.VIEWED, "Previewed a file of requests")
    return render(request, "intake/import.html", context)


@allow(Role.INTAKE, Role.ADMIN)
@require_POST
def start(request: SignedInRequest, pk: int) -> HttpResponse:
    """Start the import or, if the choices are not those that were previewed, preview it again."""
    with transaction.atomic():
        upload = _own(request, pk, lock=True)
        if upload.job or not (upload.file and "seal" in upload.preview):
            return redirect("intake:import", pk)
        form = ChoicesForm(request.POST, upload)
        try:
            require_unchanged(seen_by(request), _facts(upload))
        except Stale as stale:
            form.add_error(None, forms.ValidationError(stale.lines))
        if not form.is_valid():
            return _page(request, upload, form)
        upload.update = bool(form.cleaned_data["update"])
        history = form.cleaned_data["history"] if "column_0" in request.POST else upload.history
        again = "check" in request.POST or form.is_remapped or history != upload.history
        if not again and upload.preview["lost_labels"] and not form.cleaned_data["without_labels"]:
            form.add_error("without_labels", "Tick the box to import without those columns.")
            return _page(request, upload, form)
        if not again and (upload.preview["ready"] or upload.preview["withdrawals"]):
            upload.job = tasks.import_upload.start(request.user, upload_id=upload.pk)
        upload.save(update_fields=["job", "update"])
    # Reading the file again may take a while, and must hold no lock.
    return _check_again(request, form, history) if again else redirect("intake:import", pk)


def _check_again(request: SignedInRequest, form: ChoicesForm, history: bool) -> HttpResponse:
    upload = form.upload
    was, headers = upload.history, [column["header"] for _, column in form.columns]
    chosen = form.chosen if form.is_remapped else None
    upload.history, upload.columns = history, [*chosen.items()] if chosen else upload.columns
    with refusals(form):
        if uploads.preview_again(upload) and chosen and not upload.preview["lacks_required"]:
            previews.remember(headers, chosen, upload.past_clients)
        if "check" not in request.POST:
            messages.warning(
                request, "You changed how the file is read. Check it, and then import."
            )
        return redirect("intake:import", upload.pk)
    upload.history = was
    return _page(request, upload, form)


@allow(Role.INTAKE, Role.ADMIN)
@require_POST
def discard(request: SignedInRequest, pk: int) -> HttpResponse:
    upload = _own(request, pk)
    Job.objects.filter(pk=upload.job_id or 0).cancel()
    uploads.discard(upload)
    return done(request, "The file has been deleted.", "intake:imports")


def _own(request: SignedInRequest, pk: int, lock: bool = False) -> Upload:
    own = Upload.objects.filter(created_by=request.user)
    upload = get_object_or_404(own.select_for_update() if lock else own, pk=pk)
    # A preview from before an upgrade says nothing of columns or changes.
    if upload.file and not (lock or upload.job_id or "seal" in upload.preview):
        uploads.preview_again(upload)
    return upload
