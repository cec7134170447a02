"""What the staff form and the public form share."""

import re
import unicodedata
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from triage.intake import languages
from triage.intake.differences import plain_line_ends
from triage.intake.models import Contact

Channel = Contact.Channel
PHONE_FAULT = _("Enter the whole phone number, or leave it empty.")
_DIALLED = re.compile(r"\+?\(?\d(?:[ ().\u2010-\u2015/-]{0,3}\d){0,20}")
# A few small countries have shorter numbers, which would let half of any other pass.
_FEWEST_DIGITS = 8
_WITHOUT_A_CODE = (
    "Assyrian",
    "Auslan",
    "Cantonese",
    "Dari",
    "Dinka",
    "Hakha Chin",
    "Hazaragi",
    "Karen",
    "Kriol",
    "Mandarin",
    "Nuer",
    "Pitjantjatjara",
    "Rohingya",
    "Tok Pisin",
    "Warlpiri",
    "Yolngu Matha",
)


class StoryField(forms.CharField):
    def to_python(self, value: object) -> str:
        return plain_line_ends(super().to_python(value) or "")

    def widget_attrs(self, widget: forms.Widget) -> dict[str, str]:
        # No maxlength: a browser would cut a long story short as it was pasted, without a word.
        return {}


class PhoneField(forms.CharField):
    widget = forms.TelInput({"autocomplete": "off"})

    def validate(self, value: str) -> None:
        super().validate(value)
        if value and not is_phone_number(value):
            raise forms.ValidationError(PHONE_FAULT)


def is_phone_number(typed: str) -> bool:
    """Whether it holds a number that could be dialled, here or overseas, in any script's digits.

    Words beside it, such as "sister's phone", and a second number do no harm.
    """
    import phonenumbers

    def is_possible(number: str, region: str) -> bool:
        try:
            return phonenumbers.is_possible_number(phonenumbers.parse(number, region))
        except phonenumbers.NumberParseException:
            return False

    found = _DIALLED.findall(unicodedata.normalize("NFKC", typed))
    # A slash may stand inside a number, or between two.
    for piece in (part.strip() for whole in found for part in (whole, *whole.split("/"))):
        has_code = piece.startswith("+")
        # Without its country code, it may be a number of any country.
        regions = ["ZZ"] if has_code else sorted(phonenumbers.SUPPORTED_REGIONS)
        is_long = has_code or sum(map(str.isdecimal, piece)) >= _FEWEST_DIGITS
        if is_long and any(is_possible(piece, region) for region in regions):
            return True
    return False


class LanguageInput(forms.TextInput):
    """A box that suggests languages, and takes any other."""

    template_name = "intake/language_input.html"

    def get_context(self, name: str, value: Any, attrs: Any) -> dict[str, Any]:
        context = super().get_context(name, value and languages.name_of(value), attrs)
        context["widget"]["attrs"]["list"] = f"{name}-choices"
        return context | {"languages": sorted([*languages.names().values(), *_WITHOUT_A_CODE])}


class ContactForm(forms.Form):
    phone = PhoneField(label=_("Phone number (optional)"), max_length=50, required=False)
    email = forms.EmailField(
        label=_("E-mail address (optional)"),
        max_length=254,
        required=False,
        widget=forms.EmailInput({"autocomplete": "off", "spellcheck": "false"}),
        error_messages={"invalid": _("Write it like name@example.com, or leave it empty.")},
    )
    safe_channels = forms.MultipleChoiceField(
        label="Ways of contact that they say are safe",
        help_text="Ask whether anyone else can see their phone or e-mail.",
        choices=[
            (Channel.CALL.value, _("Phone call")),
            (Channel.VOICEMAIL.value, _("Voicemail")),
            (Channel.TEXT.value, _("Text message")),
            (Channel.EMAIL.value, _("E-mail")),
        ],
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )
    safe_times = forms.CharField(
        label="Times that are safe (optional)",
        max_length=200,
        required=False,
        widget=forms.TextInput({"autocomplete": "off"}),
    )
    language = forms.CharField(
        label=_("Preferred language (optional)"),
        max_length=50,
        required=False,
        widget=LanguageInput({"autocomplete": "off"}),
    )
    interpreter = forms.BooleanField(label=_("An interpreter is needed"), required=False)
    postcode = forms.CharField(
        label=_("Postcode (optional)"),
        max_length=12,
        required=False,
        widget=forms.TextInput({"autocomplete": "off"}),
    )

    def clean_language(self) -> str:
        return languages.stored_form(self.cleaned_data["language"])

    def clean(self) -> None:
        ticked = set(self.cleaned_data.get("safe_channels", ()))
        if ticked - {Channel.EMAIL} and self.cleaned_data.get("phone") == "":
            self.add_error("phone", _("Enter a number, or untick calls, voicemail and texts."))
        if Channel.EMAIL in ticked and self.cleaned_data.get("email") == "":
            self.add_error("email", _("Enter an address, or untick e-mail."))

    def for_arrival(self) -> dict[str, Any]:
        """The answers, as arguments for `arrival.receive`."""
        fields = dict(self.cleaned_data)
        names = [it.name for it in Contact._meta.fields if it.name in fields]
        contact = {name: fields.pop(name) for name in names}
        return fields | {"contact": contact}
