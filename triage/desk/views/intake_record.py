"""The intake record, laid out for printing."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from triage.accounts import audit
from triage.accounts.access import SignedInRequest, allow
from triage.accounts.models import Role
from triage.desk import dossier, intake_record
from triage.desk.models import Matter
from triage.intake.models import PublicForm, Request


@allow(Role.INTAKE)
def for_staff(request: SignedInRequest, pk: int) -> HttpResponse:
    file = dossier.Dossier(dossier.fetch(pk=pk))
    matter = file.request.matters.filter(state__in=["accepted", "finished"]).order_by("pk").last()
    return _page(request, file.request, matter, file)


@allow(Role.LAWYER)
def for_lawyer(request: SignedInRequest, pk: int) -> HttpResponse:
    own = get_object_or_404(request.user.matters, pk=pk, state=Matter.State.ACCEPTED)
    return _page(request, own.request, own, None)


def _page(
    request: SignedInRequest, subject: Request, matter: Matter | None, file: dossier.Dossier | None
) -> HttpResponse:
    audit.record(request.user, audit.Action.EXPORTED, "Opened the intake record", [subject.pk])
    context = {
        "service": PublicForm.load(),
        "outline": intake_record.outline(subject),
        "client": intake_record.client(subject),
        "story": intake_record.story(subject),
        "matter": matter,
        "file": file,
    }
    return render(request, "desk/intake_record.html", context)
