"""How staff add one request."""

from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone

from triage.accounts.access import SignedInRequest, allow
from triage.accounts.models import Role
from triage.core.errors import Conflict
from triage.intake.arrival import receive
from triage.intake.details import DetailsForm, as_typed, name_field
from triage.intake.forms import StoryField
from triage.intake.models import MAX_STORY_LENGTH, Party, Request, new_reference
from triage.web.forms import posted
from triage.web.responses import done

USED = (
    "This form was already sent with another story, so what was left in it from that request has "
    "been cleared. Check each answer for this person, and add the request again."
)
ADDED_BEFORE = "had already been added, and is unchanged. To correct it, choose “Edit details”."


class RequestForm(DetailsForm):
    SECTIONS = {
        **DetailsForm.SECTIONS,
        "": ["text", *DetailsForm.SECTIONS[""]],
        "Consent": ["consent"],
    }

    text = StoryField(
        label="Their story",
        help_text="In their own words, as far as you can.",
        max_length=MAX_STORY_LENGTH,
        widget=forms.Textarea({"rows": 10, "dir": "auto", "autofocus": True}),
        error_messages={"required": "Enter what they told you."},
    )
    former_names = name_field(
        "Other names that they have used (optional)", "Separate several with semicolons."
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

    def __init__(self, data: Any) -> None:
        super().__init__(data)
        self.initial["received"] = timezone.localdate()

    def clean_former_names(self) -> list[str]:
        names = [*filter(None, map(str.strip, self.cleaned_data["former_names"].split(";")))]
        if len(names) > Party.MOST_RECORDED:
            raise forms.ValidationError(f"Give at most {Party.MOST_RECORDED} names.")
        return names

    def start_again(self) -> None:
        """A browser may bring a used form back as it was sent, with the last person's ticks."""
        data: Any = self.data
        if earlier := Request.objects.filter(reference=self.cleaned_data["reference"]).first():
            theirs = as_typed(earlier) | {"former_names": "; ".join(earlier.former_names)}
            theirs["consent"] = earlier.consent
            for name in (theirs.keys() & self.fields.keys()) - {"asked"}:
                values = theirs[name] if isinstance(theirs[name], list) else [theirs[name]]
                left = {"on" if it is True else str(it).casefold() for it in values}
                typed = [it for it in data.getlist(name) if it.strip().casefold() not in left]
                data.setlist(name, typed)
        data["received"] = data.get("received") or str(self.initial["received"])
        data["reference"] = new_reference()
        self.add_error(None, USED)


@allow(Role.INTAKE)
def add(request: SignedInRequest) -> HttpResponse:
    form = RequestForm(posted(request))
    if form.is_valid():
        try:
            added, new = receive(by=request.user, source=Request.Source.STAFF, **form.for_arrival())
        except Conflict:
            form.start_again()
        else:
            said = f"Request {added.reference} {'has been added.' if new else ADDED_BEFORE}"
            return done(request, said, "desk:review", added.pk)
    context = {"form": form, "title": "Add a request", "submit": "Add request"}
    return render(request, "intake/details.html", context)
