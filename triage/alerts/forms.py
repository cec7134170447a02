"""The alert settings. The webhook's address and secret are never shown again once saved."""

import secrets
from typing import Any

from django import forms
from django.db import transaction

from triage.accounts import audit
from triage.accounts.models import User
from triage.alerts.models import WEBHOOK, AlertSettings, Recipient
from triage.core.errors import Refused
from triage.core.sending import check_address

_UNREMEMBERED = forms.TextInput({"autocomplete": "off", "spellcheck": "false"})


class SettingsForm(forms.ModelForm):
    address = forms.CharField(
        label="Webhook address",
        required=False,
        max_length=2000,
        widget=_UNREMEMBERED,
        help_text="Such as an incoming webhook in Slack or Teams. It starts with https://.",
    )
    secret = forms.CharField(
        label="Signing secret",
        required=False,
        min_length=16,
        max_length=200,
        widget=_UNREMEMBERED,
        help_text="Only if your receiver checks signatures. At least 16 characters.",
    )
    remove = forms.BooleanField(label="Remove the webhook", required=False)

    class Meta:
        model = AlertSettings
        fields = ["repeat_minutes"]

    def __init__(self, data: Any) -> None:
        super().__init__(data, instance=AlertSettings.load())
        if self.instance.webhook_url:
            for name in "address", "secret":
                self.fields[name].help_text += " Leave it empty to keep the saved one."

    def clean_address(self) -> str:
        address: str = self.cleaned_data["address"]
        try:
            if address:
                check_address(address)
        except Refused as refusal:
            raise forms.ValidationError(str(refusal)) from None
        return address

    def clean(self) -> None:
        address, secret, remove = map(self.cleaned_data.get, ("address", "secret", "remove"))
        if remove and (address or secret):
            self.add_error("remove", "Untick this to change the webhook, or empty the boxes above.")
        elif secret and address == "" and not self.instance.webhook_url:
            self.add_error("address", "Enter the address that this secret is for.")

    @transaction.atomic
    def apply(self, by: User) -> None:
        saved, typed = self.instance, self.cleaned_data
        before = saved.webhook_url, saved.webhook_secret
        saved.webhook_url = "" if typed["remove"] else typed["address"] or saved.webhook_url
        secret = typed["secret"] or saved.webhook_secret or secrets.token_urlsafe(32)
        saved.webhook_secret = saved.webhook_url and secret
        saved.save()
        detail = f"Set alerts to repeat after {saved.repeat_minutes} min"
        if before != (saved.webhook_url, saved.webhook_secret):
            # A new receiver has been told nothing, and has failed at nothing.
            Recipient.objects.filter(pk=WEBHOOK).delete()
            detail += f", and {'set' if saved.webhook_url else 'removed'} their webhook"
        audit.record(by, audit.Action.CHANGED, detail)
