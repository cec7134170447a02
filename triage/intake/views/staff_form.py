"""How staff add one request."""

from datetime import date

from django import forms
from django.http import HttpResponse
from django.utils import timezone

from triage.accounts.access import SignedInRequest, allow
from triage.accounts.models import Role
from triage.core.errors import Conflict
from triage.intake import dates
from triage.intake.arrival import receive
from triage.intake.forms import ContactForm, StoryField
from triage.intake.models import (
    MAX_NAME_LENGTH,
    MAX_STORY_LENGTH,
    Group,
    Party,
    Request,
    new_reference,
)
from triage.web.forms import form_page
from triage.web.responses import done


class RequestForm(ContactForm):
    field_order = ["text", "received", "client_name", "former_names", *ContactForm.base_fields]

    text = StoryField(
        label="Their story",
        help_text="In their own words, as far as you can.",
        max_length=MAX_STORY_LENGTH,
        widget=forms.Textarea({"rows": 10, "autocomplete": "off", "autofocus": True}),
        error_messages={"required": "Enter what they told you."},
    )
    received = forms.DateField(
        label="Date received",
        help_text="The day that they told their story. Deadlines count from it.",
        initial=timezone.localdate,
        required=False,
        widget=forms.DateInput({"type": "date"}, "%Y-%m-%d"),
    )
    client_name = forms.CharField(
        label="Their name (optional)",
        help_text="Used to check for conflicts of interest, and to de-identify the story.",
        max_length=MAX_NAME_LENGTH,
        required=False,
        widget=forms.TextInput({"autocomplete": "off"}),
    )
    former_names = forms.CharField(
        label="Other names that they have used (optional)",
        help_text="Separate several with semicolons.",
        max_length=MAX_NAME_LENGTH,
        required=False,
        widget=forms.TextInput({"autocomplete": "off"}),
    )
    other_party = forms.CharField(
        label="The other party (optional)",
        help_text="Separate several with semicolons.",
        max_length=MAX_NAME_LENGTH,
        required=False,
        widget=forms.TextInput({"autocomplete": "off"}),
    )
    groups = forms.ModelMultipleChoiceField(
        Group.objects.filter(retired=False),
        label="Groups they say they belong to (optional)",
        help_text="Used only to check that suggestions are fair. Never shown to annotators.",
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )
    consent = forms.BooleanField(
        label="They agree to their story being used to improve suggestions",
        help_text="Once it is de-identified, volunteer lawyers may read it and the model may learn "
        "from it. They get the same help either way.",
        required=False,
    )
    # Made with the form, so that sending the form twice makes one request.
    reference = forms.RegexField(
        r"\A[A-Z0-9]{5}-[A-Z0-9]{5}\Z",
        initial=new_reference,
        required=False,
        widget=forms.HiddenInput,
    )

    def clean_received(self) -> date | None:
        if (day := self.cleaned_data["received"]) and (fault := dates.received_fault(day)):
            raise forms.ValidationError(fault)
        return day

    def clean_former_names(self) -> list[str]:
        names = [*filter(None, map(str.strip, self.cleaned_data["former_names"].split(";")))]
        if len(names) > Party.MOST_RECORDED:
            raise forms.ValidationError(f"Give at most {Party.MOST_RECORDED} names.")
        return names


@allow(Role.INTAKE)
def add(request: SignedInRequest) -> HttpResponse:
    form = RequestForm(request.POST.copy() if request.method == "POST" else None)
    if form.is_valid():
        try:
            added, _ = receive(by=request.user, source=Request.Source.STAFF, **form.for_arrival())
        except Conflict:
            form.data["reference"] = new_reference()  # type: ignore[index]
            form.add_error(
                None,
                "This form was already sent with another story. "
                "Send it again to add this story as a request of its own.",
            )
        else:
            return done(
                request, f"Request {added.reference} has been added.", "desk:review", added.pk
            )
    return form_page(request, form, "Add a request", submit="Add request")
