"""The pages of the guidance library."""

from typing import Any

from django import forms
from django.core.paginator import Paginator
from django.db.models import Q, QuerySet
from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, render

from triage.accounts import audit
from triage.accounts.access import SignedInRequest, allow
from triage.accounts.models import Role
from triage.guidance.library import COLUMNS, FULL, import_guidance
from triage.guidance.models import MAX_ENTRIES, Entry
from triage.intake.models import Request
from triage.tables import FORMATS, csv_chunks
from triage.web.forms import SmallTableForm, form_page, posted
from triage.web.responses import as_file, done
from triage.web.staleness import guard, guarded


class EntryForm(forms.ModelForm):
    class Meta:
        model = Entry
        fields = ["question", "answer", "explanation", "public", "retired"]
        widgets = {"answer": forms.Textarea({"rows": 4})}

    def clean(self) -> Any:
        if not self.instance.pk and Entry.objects.count() >= MAX_ENTRIES:
            raise forms.ValidationError(FULL)
        return super().clean()


class SearchForm(forms.Form):
    q = forms.CharField(label="Words", max_length=100, required=False, widget=forms.SearchInput)

    def matching(self, entries: QuerySet[Entry]) -> QuerySet[Entry]:
        for word in self.cleaned_data["q"].split() if self.is_valid() else []:
            entries = entries.filter(Q(question__icontains=word) | Q(answer__icontains=word))
        return entries


@allow(Role.ADMIN, Role.INTAKE)
def library(request: SignedInRequest) -> HttpResponse:
    entries = Entry.objects.all() if request.user.is_admin else Entry.objects.current()
    return _listing(request, entries)


@allow(Role.INTAKE)
def choose(request: SignedInRequest, pk: int) -> HttpResponse:
    """The library, with a button on each entry that attaches it to a request."""
    subject = get_object_or_404(Request.objects.only("reference"), pk=pk)
    return _listing(request, Entry.objects.current(), subject)


def _listing(
    request: SignedInRequest, entries: QuerySet[Entry], subject: Request | None = None
) -> HttpResponse:
    form = SearchForm(request.GET)
    found = form.matching(entries.defer("explanation"))
    page = Paginator(found, 25).get_page(request.GET.get("page"))
    editing = request.user.is_admin and not subject
    context = {"form": form, "page": page, "subject": subject, "editing": editing}
    return render(request, "guidance/library.html", context)


@allow(Role.ADMIN, Role.INTAKE)
def entry(request: SignedInRequest, pk: int) -> HttpResponse:
    return render(request, "guidance/entry.html", {"entry": get_object_or_404(Entry, pk=pk)})


@allow(Role.ADMIN)
@guarded
def edit(request: SignedInRequest, pk: int | None = None) -> HttpResponse:
    stored = None if pk is None else get_object_or_404(Entry, pk=pk)
    form = guard(EntryForm(posted(request), instance=stored))
    if form.is_valid():
        saved = form.save()
        audit.record(request.user, audit.Action.CHANGED, f"Saved guidance entry {saved.pk}")
        return done(request, "The guidance is saved.", "guidance:library")
    title = "Edit guidance" if stored else "Add guidance"
    return form_page(request, form, title)


@allow(Role.ADMIN)
@guarded
def upload(request: SignedInRequest) -> HttpResponse:
    form = SmallTableForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        with form.on_disk() as (path, name):
            return done(request, import_guidance(path, request.user, name), "guidance:library")
    intro = (
        "The file needs the columns question and answer, and may have explanation and public "
        "(yes if it is fit for the public). "
        "A question that is already in the library takes the file's answer. Nothing is removed."
    )
    return form_page(request, form, "Import guidance", intro=intro, submit="Import")


@allow(Role.ADMIN)
def download(request: SignedInRequest) -> StreamingHttpResponse:
    content = csv_chunks(COLUMNS, Entry.objects.current().values_list(*COLUMNS))
    return as_file("guidance.csv", StreamingHttpResponse(content, FORMATS["csv"]))
