"""The admins' pages about areas."""

import secrets

from django.contrib import messages
from django.core.cache import cache
from django.forms.models import model_to_dict
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from triage.accounts.access import SignedInRequest, allow
from triage.accounts.models import Role
from triage.areas import taxonomy
from triage.areas.forms import FIELDS, MAX_EXAMPLES, AreaForm
from triage.areas.models import Area
from triage.core.errors import Conflict
from triage.tables import FORMATS
from triage.web.forms import SmallTableForm, refusals
from triage.web.responses import as_file, done, refusal_as_message
from triage.web.staleness import acts_on, guard, guarded

PREVIEW_SECONDS = 3600


@allow(Role.ADMIN)
def area_list(request: SignedInRequest) -> HttpResponse:
    themes: dict[str, list[Area]] = {}
    for area in Area.objects.current():
        themes.setdefault(area.theme, []).append(area)
    context = {
        "themes": sorted(themes.items(), key=lambda theme: not theme[0]),
        "count": sum(map(len, themes.values())),
        "retired": Area.objects.filter(retired=True).brief(),
    }
    return render(request, "areas/list.html", context)


@allow(Role.ADMIN)
@guarded
def edit(request: SignedInRequest, pk: int | None = None) -> HttpResponse:
    area = None if pk is None else get_object_or_404(Area, pk=pk)
    form = AreaForm(request.POST or None, initial=model_to_dict(area, FIELDS) if area else None)
    if area:
        guard(form)
    if form.is_valid():
        with refusals(form, "name"):
            if area:
                taxonomy.change_area(area, form.cleaned_data, request.user)
            else:
                area = taxonomy.add_area(form.cleaned_data, request.user)
            return done(request, f"“{area}” is saved.", "areas:list")
    context = {
        "form": form,
        "area": area,
        "groupings": {f"{field}s": _in_use(field) for field in ("theme", "specialisation")},
    }
    return render(request, "areas/edit.html", context)


def _in_use(field: str) -> list[str]:
    return sorted(set(Area.objects.current().values_list(field, flat=True)) - {""})


@allow(Role.ADMIN)
@require_POST
@acts_on(lambda request, pk, retired: get_object_or_404(Area, pk=pk).facts)
def set_retired(request: SignedInRequest, pk: int, retired: bool) -> HttpResponse:
    area = get_object_or_404(Area, pk=pk)
    with refusal_as_message(request):
        taxonomy.set_retired(area, retired, request.user)
        messages.success(request, f"“{area}” is {'retired' if retired else 'back in use'}.")
    return redirect("areas:list")


@allow(Role.ADMIN)
def download(request: SignedInRequest) -> HttpResponse:
    # Without the byte order mark, Excel garbles accents and then saves them so.
    content = "".join(taxonomy.areas_csv())
    return as_file("areas.csv", HttpResponse(content, FORMATS["csv"]))


@allow(Role.ADMIN)
def upload(request: SignedInRequest) -> HttpResponse:
    form = SmallTableForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        with form.on_disk() as (path, name):
            return _preview(request, taxonomy.read_areas(path, name))
    context = {"form": form, "max_areas": taxonomy.MAX_AREAS, "max_examples": MAX_EXAMPLES}
    return render(request, "areas/upload.html", context)


def _preview(request: SignedInRequest, file: taxonomy.AreaFile) -> HttpResponse:
    changes = taxonomy.compare(file.areas)
    ticket = secrets.token_urlsafe()
    cache.set(_preview_key(request), (ticket, file, changes), PREVIEW_SECONDS)
    context = {
        "file": file,
        "changes": changes,
        "added": [fields for fields in file.areas if fields["name"] in changes.added],
        "changed": changes.changed.items(),
        "ticket": ticket,
    }
    return render(request, "areas/preview.html", context)


@allow(Role.ADMIN)
@require_POST
def confirm(request: SignedInRequest) -> HttpResponse:
    ticket, file, expected = cache.get(_preview_key(request), ("", None, None))
    if file is None or ticket != request.POST.get("ticket"):
        messages.warning(request, "That preview is no longer open. Choose the file again.")
        return redirect("areas:upload")
    try:
        changes = taxonomy.replace_areas(file.areas, request.user, expected)
    except Conflict as error:
        messages.warning(request, str(error))
        return _preview(request, file)
    cache.delete(_preview_key(request))
    return done(request, f"The file is loaded: {changes}.", "areas:list")


def _preview_key(request: SignedInRequest) -> str:
    """A preview is pickled, so this key must change whenever its classes move."""
    return f"taxonomy-preview:{request.user.pk}"
