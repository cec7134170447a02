"""Admins' pages for the time limits."""

from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from triage.accounts.access import SignedInRequest, allow
from triage.accounts.models import Role
from triage.desk import limit_files, time_limits
from triage.desk.models import DeadlineRules, TimeLimit
from triage.intake.models import DateOrder
from triage.tables import FORMATS
from triage.web.confirmation import ask_first
from triage.web.forms import SmallTableForm, posted, refusals
from triage.web.responses import as_file, done
from triage.web.staleness import guard, guarded, is_stale

READ_AGAIN = "Open requests will be read again. What staff have confirmed or dismissed stays."
AUSTRALIAN_STATES = ("ACT", "NSW", "NT", "QLD", "SA", "TAS", "VIC", "WA")


class RulesForm(forms.Form):
    australian = DeadlineRules._meta.get_field("australian").formfield()
    states = forms.MultipleChoiceField(
        label="States that you serve",
        help_text="With none ticked, every state's limits are used.",
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )
    day_first = DateOrder._meta.get_field("day_first").formfield()

    def __init__(self, data: Any, rules: DeadlineRules) -> None:
        day_first = DateOrder.load().day_first
        initial = {"australian": rules.australian, "states": rules.states, "day_first": day_first}
        super().__init__(data, initial=initial)
        named = {*TimeLimit.objects.values_list("state", flat=True), *rules.states}
        choices = [(state, state) for state in sorted({*named, *AUSTRALIAN_STATES} - {""})]
        self.fields["states"].choices = choices  # type: ignore[attr-defined]


@allow(Role.ADMIN)
@guarded
def limits(request: SignedInRequest) -> HttpResponse:
    rules = DeadlineRules.load()
    form = guard(RulesForm(posted(request), rules))
    if form.is_valid():
        if not form.has_changed():
            return redirect("desk:limits")
        time_limits.set_rules(request.user, **form.cleaned_data)
        return done(request, f"The settings are saved. {READ_AGAIN}", "desk:limits")
    used = list(TimeLimit.objects.in_force(rules))
    context = {
        "form": form,
        "limits": used,
        "unchecked": sum(not limit.checked for limit in used),
        "unused": TimeLimit.objects.exclude(pk__in=[limit.pk for limit in used]),
    }
    return render(request, "desk/limits.html", context)


@allow(Role.ADMIN)
@guarded
def limit(request: SignedInRequest, pk: int | None = None) -> HttpResponse:
    stored = None if pk is None else get_object_or_404(TimeLimit, pk=pk)
    form = limit_files.TimeLimitForm(request.POST or None, instance=stored)
    if stored:
        guard(form)
    with refusals(form):
        if stored and "delete" in request.POST and not is_stale(form):
            loss = "Its unconfirmed deadlines go from every open request, and no more are found."
            if question := ask_first(request, f"Delete “{stored}”?", loss, "Delete this limit"):
                return question
            time_limits.delete_limit(stored, request.user)
            return done(request, f"The limit is deleted. {READ_AGAIN}", "desk:limits")
        if form.is_valid():
            time_limits.save_limit(form.save, request.user)
            return done(request, f"The limit is saved. {READ_AGAIN}", "desk:limits")
    title = "Change a time limit" if stored else "Add a time limit"
    return render(request, "desk/limit.html", {"form": form, "title": title})


@allow(Role.ADMIN)
def download(request: SignedInRequest) -> HttpResponse:
    content = "".join(limit_files.limits_csv())
    return as_file("time-limits.csv", HttpResponse(content, FORMATS["csv"]))


@allow(Role.ADMIN)
def upload(request: SignedInRequest) -> HttpResponse:
    form = SmallTableForm(posted(request), request.FILES or None)
    if form.is_valid():
        with form.on_disk() as (path, name):
            loaded = limit_files.load_limits(path, request.user, name)
            return done(request, f"{loaded} {READ_AGAIN}", "desk:limits")
    context = {"form": form, "title": "Load time limits from a file", "submit": "Load the file"}
    return render(request, "desk/load_limits.html", context)
