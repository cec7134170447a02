from django import forms
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST

from triage.accounts.access import SignedInRequest, allow
from triage.accounts.models import Role
from triage.jobs import registry
from triage.jobs.models import Job, State, Worker
from triage.web.responses import go_back


class StateForm(forms.Form):
    state = forms.ChoiceField(choices=[("", "Any"), *State.choices], required=False)


@allow(Role.ADMIN)
def job_list(request: SignedInRequest) -> HttpResponse:
    form = StateForm(request.GET)
    jobs = Job.objects.defer("detail").order_by("-pk")
    if form.is_valid() and form.cleaned_data["state"]:
        jobs = jobs.filter(state=form.cleaned_data["state"])
    queues = [
        {"name": name, "workers": workers, "open": Job.objects.open().filter(queue=name).count()}
        for name, workers in Worker.objects.by_queue().items()
    ]
    page = Paginator(jobs, 50).get_page(request.GET.get("page"))
    return render(request, "jobs/list.html", {"form": form, "queues": queues, "page": page})


@allow(Role.ADMIN, Role.INTAKE)
def detail(request: SignedInRequest, pk: int) -> HttpResponse:
    return render(request, "jobs/detail.html", {"job": _own(request, pk)})


@allow(Role.ADMIN, Role.INTAKE)
@require_POST
def cancel(request: SignedInRequest, pk: int) -> HttpResponse:
    job = _own(request, pk)
    Job.objects.filter(pk=job.pk).cancel()
    return go_back(request, job.get_absolute_url())


@allow(Role.ADMIN, Role.INTAKE)
@require_POST
def retry(request: SignedInRequest, pk: int) -> HttpResponse:
    job = _own(request, pk)
    registry.retry(job)
    return go_back(request, job.get_absolute_url())


def _own(request: SignedInRequest, pk: int) -> Job:
    return get_object_or_404(Job.objects.visible_to(request.user), pk=pk)
