"""The page on which staff correct a request's details."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse

from triage.accounts import audit
from triage.accounts.access import SignedInRequest, allow
from triage.accounts.models import Role
from triage.desk import dossier, editing, rewrites
from triage.desk.models import Event
from triage.desk.views.queue import filters
from triage.intake.details import DetailsForm
from triage.intake.models import MAX_NAME_LENGTH, Request
from triage.web.forms import posted, refusals
from triage.web.responses import done
from triage.web.staleness import guard, guarded

STILL_OLD = "Your case management system still has the old details. Correct them there too."
ASK_AGAIN = (
    "The {} has changed, so its ticks have been cleared. "
    "Tick what they say is safe for the new one, if anything, and save again."
)


class NameLines(forms.CharField):
    widget = forms.Textarea({"rows": 2, "dir": "auto"})

    def clean(self, value: Any) -> list[str]:
        names = [*filter(None, map(str.strip, super().clean(value).splitlines()))]
        if any(len(name) > MAX_NAME_LENGTH for name in names):
            raise forms.ValidationError(f"Keep each name to {MAX_NAME_LENGTH} characters.")
        return names


class EditForm(DetailsForm):
    former_names = NameLines(
        label="Other names that they have used (optional)",
        help_text="One on each line.",
        required=False,
    )
    other_parties = NameLines(
        label="Further parties (optional)", help_text="One on each line.", required=False
    )
    # The number and the address that the ticks on the page were given for.
    ticked_phone = forms.CharField(required=False, widget=forms.HiddenInput)
    ticked_email = forms.CharField(required=False, widget=forms.HiddenInput)

    def __init__(self, data: Any, stored: Request) -> None:
        super().__init__(data, stored)
        for detail in editing.CHANNELS:
            self.initial[f"ticked_{detail}"] = self.initial[detail]
            # What a file or a program gave may be no true number, and must not hold up the rest.
            if self.data.get(detail) == self.initial[detail]:
                field = self.fields[detail]
                self.fields[detail] = forms.CharField(
                    label=field.label, widget=field.widget, required=False
                )
        if stored.is_past_client:
            self.fields = {name: self.fields[name] for name in (*editing.NAMES, "received")}
            self.fields["client_name"].label = "Their name"
            self.fields["client_name"].help_text = self.fields["received"].help_text = ""

    def clean(self) -> None:
        if "safe_channels" in self.cleaned_data:
            self._ask_again("phone", "phone number")
            self._ask_again("email", "e-mail address")
        super().clean()

    def _ask_again(self, detail: str, label: str) -> None:
        """Ticks that were given for one number or address say nothing about another."""
        data: Any = self.data
        stored, now = self.initial[detail], self.cleaned_data.get(detail)
        ticked_for = data.get(f"ticked_{detail}", stored)
        ticks = editing.CHANNELS[detail] & set(data.getlist("safe_channels"))
        if not (now and ticked_for and editing.is_another(detail, ticked_for, now)):
            return
        old = set(self.initial["safe_channels"])
        # A colleague may have changed it meanwhile, and the stored ticks are then for the new one.
        if ticks & old if editing.is_another(detail, stored, now) else ticks - old:
            data.setlist("safe_channels", [*set(data.getlist("safe_channels")) - ticks])
            self.add_error("safe_channels", ASK_AGAIN.format(label))
        data[f"ticked_{detail}"] = now

    def changes(self) -> dict[str, Any]:
        """As arguments for `editing.edit`."""
        if "asked" not in self.fields:
            return dict(self.cleaned_data)
        return {name: it for name, it in self.for_arrival().items() if "ticked_" not in name}


@allow(Role.INTAKE)
@guarded
def edit(request: SignedInRequest, pk: int) -> HttpResponse:
    if request.method == "POST":
        rewrites.hold([pk])
    subject, back = dossier.fetch(pk=pk), reverse("desk:review", args=[pk]) + filters(request)
    form = guard(EditForm(posted(request), subject))
    if form.is_valid():
        with refusals(form):
            changed = editing.edit(subject, request.user, **form.changes())
            said = (
                "The details are saved, and checked again." if changed else "Nothing was changed."
            )
            if changed and subject.events.filter(kind=Event.Kind.HANDED_OVER).exists():
                messages.warning(request, STILL_OLD)
            return done(request, said, back)
    audit.record(request.user, audit.Action.VIEWED, "Viewed the details, to edit them", [pk])
    context = {"form": form, "title": f"Edit details of {subject}", "back": back}
    return render(request, "intake/details.html", context)
