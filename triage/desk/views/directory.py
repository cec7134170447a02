"""Admins' pages for the time limits and the services that people are referred to."""

from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from triage.accounts.access import SignedInRequest, allow
from triage.accounts.models import Role
from triage.areas.models import Area
from triage.desk import referrals, time_limits
from triage.desk.models import DeadlineRules, Service, TimeLimit
from triage.web.forms import form_page, posted
from triage.web.responses import done

READ_AGAIN = "Open requests will be read again. What staff have confirmed or dismissed stays."

DeadlineRulesForm = forms.modelform_factory(DeadlineRules, fields=["day_first"])
TimeLimitForm = forms.modelform_factory(
    TimeLimit,
    fields=["name", "days", "triggers", "source"],
    widgets={"triggers": forms.Textarea({"rows": 8})},
)


class ServiceForm(forms.ModelForm):
    class Meta:
        model = Service
        fields = ["name", "contact", "description", "areas", "retired"]
        widgets = {
            "description": forms.Textarea({"rows": 3}),
            "areas": forms.CheckboxSelectMultiple,
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["areas"].queryset = Area.objects.current().brief()  # type: ignore[attr-defined]
        if not self.instance.pk:
            del self.fields["retired"]


@allow(Role.ADMIN)
def limits(request: SignedInRequest) -> HttpResponse:
    form = DeadlineRulesForm(posted(request), instance=DeadlineRules.load())
    if form.is_valid():
        if form.has_changed():
            order = "day first" if form.cleaned_data["day_first"] else "month first"
            time_limits.changed(request.user, f"Dates are read {order}", **form.cleaned_data)
            return done(request, f"Dates are read {order}. {READ_AGAIN}", "desk:limits")
        return redirect("desk:limits")
    return render(request, "desk/limits.html", {"form": form, "limits": TimeLimit.objects.all()})


@allow(Role.ADMIN)
def limit(request: SignedInRequest, pk: int | None = None) -> HttpResponse:
    stored = None if pk is None else get_object_or_404(TimeLimit, pk=pk)
    form = TimeLimitForm(request.POST or None, instance=stored)
    if stored and "delete" in request.POST:
        time_limits.delete_limit(stored, request.user)
    elif form.is_valid():
        time_limits.save_limit(form.save, request.user)
    else:
        title = "Change a time limit" if stored else "Add a time limit"
        return render(request, "desk/limit.html", {"form": form, "title": title})
    return done(request, f"The time limits are changed. {READ_AGAIN}", "desk:limits")


@allow(Role.ADMIN)
def services(request: SignedInRequest) -> HttpResponse:
    listed = Service.objects.order_by("retired", "name").prefetch_related("areas")
    return render(request, "desk/services.html", {"services": listed})


@allow(Role.ADMIN)
def service(request: SignedInRequest, pk: int | None = None) -> HttpResponse:
    stored = None if pk is None else get_object_or_404(Service, pk=pk)
    form = ServiceForm(request.POST or None, instance=stored)
    if form.is_valid():
        referrals.save_service(form.save, request.user)
        return done(request, f"{form.instance} is saved.", "desk:services")
    title = "Change a service" if stored else "Add a service"
    return form_page(request, form, title)
