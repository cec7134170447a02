"""The form that people fill in for themselves."""

import hashlib
import re
import secrets
import unicodedata
from contextlib import suppress
from typing import Any

from django import forms
from django.core import signing
from django.forms.utils import ErrorDict
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _
from django.utils.translation import gettext_noop

from triage.intake import languages
from triage.intake.catalogues import ENGLISH, NAMES
from triage.intake.digits import plain_digits
from triage.intake.eligibility import asks_postcode
from triage.intake.forms import ContactForm, StoryField
from triage.intake.models import MAX_NAME_LENGTH, MAX_STORY_LENGTH, Group, Party, PublicForm
from triage.intake.public_languages import current_visit, iso_code, worded
from triage.tables import fold

SKIPPED = gettext_noop("I would rather not say")
TOO_LONG = _("This is too long. Please shorten it.")
_BETWEEN_NAMES = re.compile("[,;،؛，；、]")
_SIGNER_SALT = "public questions"


class AskForm(ContactForm):
    text = StoryField(
        label=_("What is the problem?"),
        help_text=_(
            "Use your own words, in any language. Spelling does not matter. Tell us about any "
            "dates, such as a court date, and if you or a child are not safe."
        ),
        max_length=MAX_STORY_LENGTH,
        widget=forms.Textarea({"rows": 9}),
        error_messages={
            "required": _("Tell us what has happened. A few words is enough."),
            "max_length": _(
                "This is longer than we can take (%(limit_value)d characters). "
                "Please shorten it. You can tell us the rest later."
            ),
        },
    )
    other_party = forms.CharField(
        label=_("Who is the problem with? (optional)"),
        help_text=_(
            "A person or a business. We use this to check that we are free to act for you."
        ),
        max_length=MAX_NAME_LENGTH,
        required=False,
    )
    client_name = forms.CharField(
        label=_("Your name (optional)"), max_length=MAX_NAME_LENGTH, required=False
    )
    former_names = forms.CharField(
        label=_("Other names that you have used (optional)"),
        help_text=_("Such as your name before marriage. Put a comma between names."),
        max_length=MAX_NAME_LENGTH,
        required=False,
    )
    groups = forms.Field(
        label=_("Do any of these describe you? (optional)"),
        help_text=_("We use this to check that our software is fair to everyone."),
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )
    consent = forms.BooleanField(
        label=_("You may use my story to improve your software"),
        help_text=_(
            "We first take out names and details that could identify you. Then volunteer "
            "lawyers may read and label it, and the software may learn from it. You get the same "
            "help if you say no, and you can change your mind."
        ),
        required=False,
    )
    # Made with the form, so that sending the form twice makes one request.
    key = forms.CharField(initial=secrets.token_urlsafe, required=False, widget=forms.HiddenInput)
    # The questions as this person saw them, whatever admins have done to them since.
    asked = forms.CharField(required=False, widget=forms.HiddenInput)

    def __init__(self, service: PublicForm, data: QueryDict | None = None) -> None:
        super().__init__(data and data.copy())
        self._reword()
        self._offer_groups()
        self._ask(service)
        if "postcode" not in self.data and not asks_postcode():
            del self.fields["postcode"]
        self.initial["language"] = NAMES[current_visit().language.code]
        for name in self.data.keys() & {"phone", "email", "postcode"}:
            self.data[name] = _for_machines(self.data[name])  # type: ignore[index]
        for name, field in self.fields.items():
            if name != "text":
                field.error_messages = {**field.error_messages, "max_length": TOO_LONG}
            if isinstance(field, forms.CharField) and not field.widget.use_fieldset:
                from_the_left = name in ("phone", "email", "postcode")
                field.widget.attrs["dir"] = "ltr" if from_the_left else "auto"

    def _reword(self) -> None:
        """The staff form speaks of the person, and this one to them."""
        fields = self.fields
        fields["safe_channels"].label = _("Which ways of contacting you are safe?")
        fields["safe_channels"].help_text = _(
            "We use only the ones you tick. Think about who can see your phone."
        )
        fields["safe_times"].label = _("When is it safe to contact you? (optional)")
        fields["interpreter"].label = _("I need an interpreter")
        if current_visit().language.code != ENGLISH:
            # The suggestions are English names.
            fields["language"].widget = forms.TextInput({"maxlength": 50})

    def _offer_groups(self) -> None:
        # A group that was retired while someone typed is still a true answer.
        ticked = self["groups"].data or ()
        approved = Group.objects.filter(approved=True)
        self._groups = [it for it in approved if not it.retired or str(it.pk) in ticked]
        self.fields["groups"].widget.choices = [(it.pk, worded(it.name)) for it in self._groups]

    def _ask(self, service: PublicForm) -> None:
        signer, asked = signing.Signer(salt=_SIGNER_SALT), service.asked
        with suppress(signing.BadSignature):
            asked = signer.unsign_object(self.data.get("asked", ""))
        self.initial["asked"] = signer.sign_object(asked, compress=True)
        if self.is_bound:
            self.data["asked"] = self.initial["asked"]  # type: ignore[index]
        # Named by their wording, so that editing the list never puts an answer under another.
        self._asked = {
            f"q{hashlib.sha256(question.encode()).hexdigest()[:12]}": (question, choices)
            for question, choices in asked
        }
        self.fields.update({name: _field(*it) for name, it in self._asked.items()})

    @property
    def questions(self) -> list[forms.BoundField]:
        return [self[name] for name in self._asked]

    @property
    def about_you(self) -> list[forms.BoundField]:
        postcode = [self["postcode"]] if "postcode" in self.fields else []
        return [*postcode, *self.questions, *([self["groups"]] if self._groups else [])]

    def switch_from(self, code: str) -> None:
        """Show it in another language, as it was filled in so far and without finding fault."""
        self._errors = ErrorDict()
        if self.data.get("language") == NAMES.get(code):
            self.data["language"] = self.initial["language"]  # type: ignore[index]

    def clean_language(self) -> str:
        typed = self.cleaned_data["language"]
        return _code_of(typed) or languages.stored_form(typed)

    def clean_former_names(self) -> list[str]:
        typed = _BETWEEN_NAMES.split(self.cleaned_data["former_names"])
        names = [*filter(None, map(str.strip, typed))]
        if len(names) > Party.MOST_RECORDED:
            raise forms.ValidationError(TOO_LONG)
        return names

    def clean_groups(self) -> list[Group]:
        """One that is gone is left out, as the person could no longer untick it."""
        return [it for it in self._groups if str(it.pk) in (self.cleaned_data["groups"] or ())]

    def clean(self) -> None:
        super().clean()
        given = self.cleaned_data.get("phone") or self.cleaned_data.get("email")
        if given and self.cleaned_data.get("safe_channels") == []:
            self.add_error(
                "safe_channels",
                _("Tick at least one. If none is safe, take out your number and e-mail address."),
            )

    def for_arrival(self) -> dict[str, Any]:
        fields = super().for_arrival()
        del fields["key"], fields["asked"]
        answers = [
            [question, fields.pop(name) if choices else plain_digits(fields.pop(name))]
            for name, (question, choices) in self._asked.items()
        ]
        contact = fields["contact"]
        contact["answers"] = [pair for pair in answers if pair[1]]
        contact["safe_times"] = plain_digits(contact["safe_times"])
        return fields


def _field(question: str, choices: list[str]) -> forms.Field:
    field = forms.CharField(label=worded(question), max_length=500, required=False)
    if choices:
        # A radio button cannot be unticked, so there has to be one that says nothing.
        offered = dict.fromkeys([*choices, SKIPPED])
        field.widget = forms.RadioSelect(choices=[(it, worded(it)) for it in offered])
    return field


def _for_machines(typed: str) -> str:
    """Chinese keyboards give a wide @, and numbers pasted from Arabic carry direction marks."""
    narrow = unicodedata.normalize("NFKC", typed)
    return plain_digits("".join(it for it in narrow if unicodedata.category(it) != "Cf"))


def _code_of(typed: str) -> str | None:
    """Of a language that is named in its own words, or in those of this page."""
    from babel import Locale

    on_this_page = Locale(iso_code(current_visit().language.code)).languages
    names = [*NAMES.items(), *(it for it in on_this_page.items() if len(it[0]) == 2)]
    return next((iso_code(code) for code, name in names if fold(name) == fold(typed)), None)
