"""What admins choose: how to train, when to retrain, overriding the gate, and the tiers."""

from dataclasses import Field, fields
from typing import Any

from django import forms

from triage.intake.models import Scheme
from triage.learning.data import has_group_to_debias, usable_labels
from triage.learning.models import ModelVersion, Retraining, TierSettings
from triage.nlp import debiasing
from triage.nlp.bert.settings import Settings

RECIPES = {
    "fast": "Fast: takes seconds once the texts have been read, and works without labels",
    "bert": "Fine-tuned BERT: takes minutes on a GPU and hours without one",
}
SCHEMES = {
    Scheme.ANNOTATOR: "Annotator-weighted: the share who chose each area; needs 3 annotators",
    Scheme.MAJORITY: "Majority: the areas that at least half chose",
    Scheme.CONFIDENCE: "Confidence-weighted: how sure those who chose each area were",
}
DEBIASING = {
    debiasing.PLAIN: "None: the model never sees anyone's groups",
    "reweight": "Reweighting: evens out how often each group has each area",
    "projection": "Null-space projection: removes what gives a group away",
    "adversarial": "Adversarial training: penalises scores that give a group away",
}

RetrainingForm = forms.modelform_factory(Retraining, fields=["after_labels", "activate"])


def setting_field(setting: Field[Any]) -> forms.Field:
    about = setting.metadata
    common = {"label": about["label"], "help_text": about["help"], "initial": setting.default}
    if setting.type is str:
        return forms.CharField(max_length=500, required=False, **common)
    kind = forms.IntegerField if setting.type is int else forms.FloatField
    return kind(min_value=about["min"], max_value=about["max"], required=False, **common)


def usual_scheme() -> Scheme:
    """Annotator-weighted, unless that would leave out most of the labelled texts."""
    labels = usable_labels()
    left_out = labels.filter(annotator={}).exclude(majority={}).count()
    return Scheme.MAJORITY if 2 * left_out > labels.count() else Scheme.ANNOTATOR


class TrainForm(forms.Form):
    recipe = forms.ChoiceField(choices=RECIPES, initial="fast", widget=forms.RadioSelect)
    scheme = forms.ChoiceField(label="Label set", choices=SCHEMES, widget=forms.RadioSelect)
    debias = forms.ChoiceField(
        label="Debiasing",
        help_text="For the fast recipe. Groups are read while training, and never afterwards.",
        choices=DEBIASING,
        initial=debiasing.PLAIN,
        required=False,
        widget=forms.RadioSelect,
    )
    activate = forms.BooleanField(
        label="Use it if it passes the gate",
        help_text="The gate refuses a model that is worse than the active one or the day-one "
        "model. With too few labels to tell, you decide.",
        initial=True,
        required=False,
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields.update({setting.name: setting_field(setting) for setting in fields(Settings)})

    def clean_debias(self) -> dict[str, str]:
        """The recipe's setting, if debiasing was asked for."""
        method = self.cleaned_data["debias"]
        if method in ("", debiasing.PLAIN):
            return {}
        if self.cleaned_data.get("recipe") == ModelVersion.Recipe.BERT:
            raise forms.ValidationError(debiasing.FAST_ONLY)
        if not has_group_to_debias():
            raise forms.ValidationError(debiasing.NO_GROUP)
        return {"debias": method}

    @property
    def fine_tuning(self) -> list[forms.BoundField]:
        return [self[setting.name] for setting in fields(Settings)]

    def version(self) -> ModelVersion:
        """The run that was asked for, unsaved."""
        answers = self.cleaned_data
        changed = {
            field.name: answers[field.name]
            for field in self.fine_tuning
            if answers[field.name] not in (None, "", field.initial)
        }
        fine_tuned = answers["recipe"] == ModelVersion.Recipe.BERT
        return ModelVersion(
            recipe=answers["recipe"],
            scheme=answers["scheme"],
            settings=changed if fine_tuned else answers["debias"],
            activate_when_trained=answers["activate"],
        )


class OverrideForm(forms.Form):
    reason = forms.CharField(
        max_length=1000,
        help_text="This is kept with the version. Do not quote a story.",
        widget=forms.Textarea(attrs={"rows": 2}),
    )


def _cut_off(tier: str) -> forms.FloatField:
    step = forms.NumberInput({"step": "0.01"})
    return forms.FloatField(label=f"Tier {tier} from", min_value=0, max_value=1, widget=step)


class TierSettingsForm(forms.ModelForm):
    first, second, third = _cut_off("I"), _cut_off("II"), _cut_off("III")

    class Meta:
        model = TierSettings
        fields = ["first", "second", "third", "minimum"]
        labels = {"minimum": "Labelled requests that an area needs for Tier I or II"}

    def clean_minimum(self) -> int:
        if not 1 <= self.cleaned_data["minimum"] <= 10_000:
            raise forms.ValidationError("Enter a number from 1 to 10,000.")
        return self.cleaned_data["minimum"]

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        for higher, lower in (("first", "second"), ("second", "third")):
            if higher in data and lower in data and data[lower] >= data[higher]:
                self.add_error(lower, "Enter a lower score than the tier above needs.")
        return data
