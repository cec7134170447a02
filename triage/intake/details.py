"""What is recorded about a person, as staff type it when they add a request or edit one."""

import hashlib
from collections.abc import Iterator
from datetime import date
from typing import Any

from django import forms
from django.db.models import Q

from triage.intake import dates, languages
from triage.intake.forms import ContactForm
from triage.intake.models import MAX_NAME_LENGTH, Contact, Group, PublicForm, Request

MOST_ANSWERS = 100
MAX_ANSWER_LENGTH = 2000
CONTACT_FIELDS = [it.name for it in Contact._meta.fields if not it.primary_key]


def name_field(label: str, help_text: str = "") -> forms.CharField:
    return forms.CharField(
        label=label,
        help_text=help_text,
        max_length=MAX_NAME_LENGTH,
        required=False,
        widget=forms.TextInput({"dir": "auto"}),
    )


class DetailsForm(ContactForm):
    SECTIONS = {
        "": ["received", "came_by"],
        "Names": ["client_name", "former_names", "other_party", "other_parties"],
        "Reaching them safely": ["phone", "email", "safe_channels", "safe_times"],
        "Language": ["language", "interpreter"],
        "If someone is asking on their behalf": ["asked_by", "relationship"],
        "About them": ["postcode", "answers", "groups"],
    }

    received = forms.DateField(
        label="Date received",
        help_text="The day that they told their story. Deadlines count from it.",
        required=False,
        widget=forms.DateInput({"type": "date"}, "%Y-%m-%d"),
    )
    came_by = forms.ChoiceField(
        label="How they reached us (optional)",
        choices=[("", "Not recorded"), *Contact.CameBy.choices],
        required=False,
    )
    client_name = name_field(
        "Their name (optional)",
        "Used to check for conflicts of interest, and to de-identify the story.",
    )
    other_party = name_field("The other party (optional)", "Separate several with semicolons.")
    asked_by = name_field("Who is asking (optional)", "Their name is taken out of the story too.")
    relationship = forms.CharField(
        label="What they are to the client (optional)",
        help_text="Such as daughter, or support worker.",
        max_length=100,
        required=False,
    )
    # A group that was retired while someone typed is still a true answer.
    groups = forms.ModelMultipleChoiceField(
        Group.objects.filter(approved=True),
        label="Groups they say they belong to (optional)",
        help_text="Used only to check that suggestions are fair. Never shown to annotators.",
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )
    # The questions as they were worded, so that rewording one meanwhile drops no answer.
    asked = forms.Field(required=False, widget=forms.MultipleHiddenInput)

    def __init__(self, data: Any, stored: Request | None = None) -> None:
        initial = as_typed(stored) if stored else {}
        super().__init__(data if data is None else data.copy(), initial=initial)
        shown = Q(retired=False) | Q(pk__in=self.initial.get("groups", ()))
        groups = Group.objects.filter(shown, approved=True)
        self.fields["groups"].widget.choices = list(groups.values_list("pk", "name"))
        choices = dict(PublicForm.load().asked)
        drawn = [it.replace("\0", "") for it in self["asked"].data or ()] if data else []
        wordings = [*choices, *self.initial.get("asked", ()), *drawn[:MOST_ANSWERS]]
        self.questions: dict[str, str] = {}
        for question in wordings:
            self.questions.setdefault(_name_of(question), question)
        self.initial["asked"] = [*self.questions.values()]
        if data:
            self.data.setlist("asked", self.initial["asked"])  # type: ignore[attr-defined]
        for name, question in self.questions.items():
            field = forms.CharField(label=question, max_length=MAX_ANSWER_LENGTH, required=False)
            given = [self.initial.get(name, ""), self.data.get(name, "")]
            if offered := choices.get(question):
                options = dict.fromkeys(["", *offered, *given])
                field.widget = forms.Select(choices=[(it, it or "Not asked") for it in options])
            elif "\n" in given[0]:
                field.widget = forms.Textarea({"rows": 3})
            self.fields[name] = field

    @property
    def sections(self) -> Iterator[tuple[str, list[forms.BoundField]]]:
        for title, names in self.SECTIONS.items():
            each = (
                it for name in names for it in (self.questions if name == "answers" else [name])
            )
            if fields := [self[name] for name in each if name in self.fields]:
                yield title, fields

    def clean_received(self) -> date | None:
        if (day := self.cleaned_data["received"]) and (fault := dates.received_fault(day)):
            raise forms.ValidationError(fault)
        return day

    def for_arrival(self) -> dict[str, Any]:
        fields = super().for_arrival()
        del fields["asked"]
        answers = [[question, fields.pop(name, "")] for name, question in self.questions.items()]
        fields["contact"]["answers"] = [
            [question, answer.replace("\r\n", "\n")] for question, answer in answers if answer
        ]
        return fields


def _name_of(question: str) -> str:
    words = " ".join(question.split())
    return f"q{hashlib.sha256(words.encode(errors='replace')).hexdigest()[:12]}"


def as_typed(request: Request) -> dict[str, Any]:
    """What is stored, by the name of each field."""
    contact = getattr(request, "contact", None) or Contact()
    answers: dict[str, list[str]] = {}
    for question, answer in contact.answers:
        answers.setdefault(_name_of(question), []).append(answer)
    return {
        **{name: getattr(contact, name) for name in CONTACT_FIELDS},
        **{name: "; ".join(given) for name, given in answers.items()},
        "asked": [question for question, _ in contact.answers],
        "language": languages.name_of(contact.language),
        "received": request.received,
        "client_name": request.client_name,
        "other_party": request.other_party,
        "former_names": "\n".join(request.former_names),
        "other_parties": "\n".join(request.other_parties),
        "groups": list(request.groups.filter(approved=True).values_list("pk", flat=True)),
    }
