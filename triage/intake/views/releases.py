from django import forms
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import render

from triage.accounts.access import SignedInRequest, allow
from triage.accounts.models import Role
from triage.intake.models import Request
from triage.intake.release import listed, next_to_check

PAGE_SIZE = 50


class FilterForm(forms.Form):
    show = forms.ChoiceField(
        choices={
            "": "Not yet released",
            "flagged": "Pulled back",
            "proposed": "With a proposal",
            "unproposed": "No proposal yet",
            "released": "Released",
        },
        required=False,
    )
    consent = forms.ChoiceField(
        choices={"": "Either", "1": "Given", "0": "Not given"}, required=False
    )
    id = forms.CharField(label="Id", required=False)


@allow(Role.INTAKE)
def release_list(request: SignedInRequest) -> HttpResponse:
    form = FilterForm(request.GET)
    form.is_valid()
    show, consent, reference = (form.cleaned_data.get(name, "") for name in form.fields)

    def matching(name: str) -> QuerySet[Request]:
        return listed(name).filter(consent=consent == "1") if consent else listed(name)

    if reference:
        requests = listed("all").filter(reference__in=[reference, reference.upper()])
    else:
        requests = matching(show or "waiting")
    page = Paginator(requests.values_list("pk", flat=True), PAGE_SIZE).get_page(
        request.GET.get("page")
    )
    pks = list(page)
    if not (show or reference) and page.number == 1:
        pks = [*matching("flagged").values_list("pk", flat=True)[:PAGE_SIZE], *pks]
    columns = ("pk", "reference", "created_at", "consent", "release__state")
    rows = {row["pk"]: row for row in Request.objects.filter(pk__in=pks).values(*columns)}
    context = {
        "form": form,
        "page": page,
        "rows": [rows[pk] for pk in pks if pk in rows],
        "filtered": bool(show or consent or reference),
        "next": next_to_check(),
    }
    return render(request, "intake/releases.html", context)
