"""Admins' pages for the services that people are referred to."""

from django.core.paginator import Paginator
from django.db.models import Prefetch, Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from triage.accounts.access import SignedInRequest, allow
from triage.accounts.models import Role
from triage.areas.models import Area
from triage.core import notices
from triage.desk import directory, directory_files
from triage.desk.models import Service
from triage.tables import FORMATS
from triage.web.forms import SmallTableForm, form_page, posted, refusals
from triage.web.responses import as_file, done
from triage.web.staleness import guard, guarded

PAGE_SIZE = 50


@allow(Role.ADMIN)
def services(request: SignedInRequest) -> HttpResponse:
    listed = Service.objects.order_by("retired", "name")
    typed = request.GET.get("q", "").replace("\0", "")[:200]
    for word in typed.split():
        held = (Q(**{f"{name}__icontains": word}) for name in ("name", "contact", "description"))
        listed = listed.filter(Q(*held, _connector=Q.OR))
    listed = listed.prefetch_related(Prefetch("areas", Area.objects.brief()), "groups")
    page = Paginator(listed, PAGE_SIZE).get_page(request.GET.get("page"))
    return render(request, "desk/services.html", {"page": page, "typed": typed})


@allow(Role.ADMIN)
@guarded
def service(request: SignedInRequest, pk: int | None = None) -> HttpResponse:
    stored = None if pk is None else get_object_or_404(Service, pk=pk)
    form = directory.ServiceForm(posted(request), instance=stored)
    if stored:
        guard(form)
    else:
        del form.fields["retired"]
    if form.is_valid():
        with refusals(form):
            directory.save_service(form.save, request.user)
            return done(request, f"{form.instance} is saved.", "desk:services")
    return form_page(request, form, "Change a service" if stored else "Add a service")


@allow(Role.ADMIN)
def download(request: SignedInRequest) -> HttpResponse:
    content = "".join(directory_files.services_csv())
    return as_file("services.csv", HttpResponse(content, FORMATS["csv"]))


@allow(Role.ADMIN)
def upload(request: SignedInRequest) -> HttpResponse:
    form = SmallTableForm(posted(request), request.FILES or None)
    if form.is_valid():
        with form.on_disk() as (path, name), notices.collected() as noticed:
            loaded = directory_files.load_services(path, request.user, name)
            return done(request, " ".join([loaded, *noticed]), "desk:services")
    context = {"form": form, "title": "Load services from a file", "submit": "Load the file"}
    return render(request, "desk/load_services.html", context)
