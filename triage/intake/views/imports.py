"""How staff add many requests from a file."""

from django import forms
from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from triage.accounts import audit
from triage.accounts.access import SignedInRequest, allow
from triage.accounts.models import Role
from triage.intake import tasks, uploads
from triage.intake.models import (
    Upload,
)
from triage.jobs.models import Job
from triage.web.forms import refusals
from triage.web.middleware import takes_files_up_to
from triage.web.responses import done


class UploadForm(forms.Form):
    file = forms.FileField(
        help_text=f"CSV, TSV, XLSX or JSON Lines, up to {uploads.MAX_UPLOAD_BYTES // 10**6} MB.",
        error_messages={"required": "Choose a file."},
    )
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
    upload = _own(request, pk)
    shows_stories = request.user.is_intake and not upload.job and upload.preview.get("first_rows")
    if shows_stories:
        audit.record(request.user, audit.Action.VIEWED, "Previewed a file of requests")
    context = {"upload": upload, "job": upload.job, "shows_stories": shows_stories}
    return render(request, "intake/import.html", context | upload.preview)


@allow(Role.INTAKE, Role.ADMIN)
@require_POST
def start(request: SignedInRequest, pk: int) -> HttpResponse:
    with transaction.atomic():
        upload = _own(request, pk, lock=True)
        if upload.preview.get("lost_labels") and "without_labels" not in request.POST:
            messages.error(request, "Tick the box to import without those columns, or discard.")
        elif upload.file and not upload.job:
            upload.job = tasks.import_upload.start(request.user, upload_id=upload.pk)
            upload.save(update_fields=["job"])
    return redirect("intake:import", pk)


@allow(Role.INTAKE, Role.ADMIN)
@require_POST
def discard(request: SignedInRequest, pk: int) -> HttpResponse:
    upload = _own(request, pk)
    Job.objects.filter(pk=upload.job_id or 0).cancel()
    uploads.discard(upload)
    return done(request, "The file has been deleted.", "intake:imports")


def _own(request: SignedInRequest, pk: int, lock: bool = False) -> Upload:
    own = Upload.objects.filter(created_by=request.user)
    return get_object_or_404(own.select_for_update() if lock else own, pk=pk)
