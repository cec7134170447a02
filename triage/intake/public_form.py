"""The form that people fill in for themselves."""

import hashlib
import secrets
from typing import Any

from django import forms

from triage.intake.forms import ContactForm, StoryField
from triage.intake.models import MAX_STORY_LENGTH, Group, PublicForm

SKIPPED = "I would rather not say"


class AskForm(ContactForm):
    text = StoryField(
        label="What is the problem?",
        help_text="Use your own words. Spelling does not matter. Tell us about any dates, such as "
        "a court date, and if you or a child are not safe.",
        max_length=MAX_STORY_LENGTH,
        widget=forms.Textarea({"rows": 9}),
        error_messages={
            "required": "Tell us what has happened. A few words is enough.",
            "max_length": f"This is longer than we can take ({MAX_STORY_LENGTH:,} characters). "
            "Please shorten it. You can tell us the rest later.",
        },
    )
    other_party = forms.CharField(
        label="Who is the problem with? (optional)",
        help_text="A person or a business. We use this to check that we are free to act for you.",
        max_length=200,
        required=False,
    )
    client_name = forms.CharField(label="Your name (optional)", max_length=200, required=False)
    # A group that was retired while someone typed is still a true answer.
    groups = forms.ModelMultipleChoiceField(
        Group.objects.all(),
        label="Do any of these describe you? (optional)",
        help_text="We use this to check that our software is fair to everyone.",
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )
    consent = forms.BooleanField(
        label="You may use my story to improve your software",
        help_text="We first take out names and details that could identify you. Then volunteer "
        "lawyers may read and label it, and the software may learn from it. You get the same "
        "help if you say no, and you can change your mind.",
        required=False,
    )
    # Made with the form, so that sending the form twice makes one request.
    key = forms.CharField(initial=secrets.token_urlsafe, required=False, widget=forms.HiddenInput)

    def __init__(self, service: PublicForm, data: Any = None) -> None:
        super().__init__(data)
        current = Group.objects.filter(retired=False, approved=True)
        self.fields["groups"].widget.choices = list(current.values_list("pk", "name"))
        channels = self.fields["safe_channels"]
        channels.label = "Which ways of contacting you are safe?"
        channels.help_text = "We use only the ones you tick. Think about who can see your phone."
        self.fields["safe_times"].label = "When is it safe to contact you? (optional)"
        # Named by their wording, so that editing the list never puts an answer under another.
        self._asked = {
            f"q{hashlib.sha256(question.encode()).hexdigest()[:12]}": (question, choices)
            for question, choices in service.asked
        }
        self.fields.update({name: _field(*asked) for name, asked in self._asked.items()})

    @property
    def questions(self) -> list[forms.BoundField]:
        return [self[name] for name in self._asked]

    def clean(self) -> None:
        super().clean()
        given = self.cleaned_data.get("phone") or self.cleaned_data.get("email")
        if given and self.cleaned_data.get("safe_channels") == []:
            self.add_error(
                "safe_channels",
                "Tick at least one. If none is safe, take out your number and e-mail address.",
            )

    def for_arrival(self) -> dict[str, Any]:
        fields = super().for_arrival()
        del fields["key"]
        answers = [[question, fields.pop(name)] for name, (question, _) in self._asked.items()]
        fields["contact"]["answers"] = [pair for pair in answers if pair[1]]
        return fields


def _field(question: str, choices: list[str]) -> forms.Field:
    field = forms.CharField(label=question, max_length=500, required=False)
    if choices:
        # A radio button cannot be unticked, so there has to be one that says nothing.
        offered = dict.fromkeys([*choices, SKIPPED])
        field.widget = forms.RadioSelect(choices=[(choice, choice) for choice in offered])
    return field
