"""Correcting what is recorded about a request."""

from rest_framework import serializers

from triage.desk import (
    conflicts,
    eligibility,
    parties,
    translations,
)
from triage.desk.actions.base import Action, OneOf, missing
from triage.desk.facts import Topic
from triage.desk.models.cases import MAX_NOTE_LENGTH
from triage.intake import languages, rewriting
from triage.intake.models import MAX_NAME_LENGTH, MAX_STORY_LENGTH, Party, Request

UNDECIDED = "Choose whether they are eligible."


class SetLanguage(Action):
    """Correct the story's language, and have it read again. Send "" to leave it to the software."""

    language = serializers.CharField(allow_blank=True, help_text="ISO 639-1, such as `vi`.")
    does, done = translations.set_language, "The language is saved."
    rests_on = (Topic.LANGUAGE,)

    def validate_language(self, code: str) -> str:
        if code and code.lower() not in languages.names():
            raise serializers.ValidationError("Give a two-letter ISO 639-1 code, such as vi.")
        return code.lower()


class Translate(Action):
    """Add, change or (with "") remove the English translation, which is read like the story."""

    translation = serializers.CharField(
        max_length=MAX_STORY_LENGTH,
        allow_blank=True,
        error_messages={"max_length": f"A translation can have {MAX_STORY_LENGTH:,} characters."},
    )
    does, done = translations.translate, "The translation is saved."
    rests_on = (Topic.TRANSLATION, Topic.STORY)


class AddToStory(Action):
    """Add what they have told you today. It is screened, and its dates count from today."""

    text = serializers.CharField(max_length=MAX_STORY_LENGTH, **missing("Enter what they said."))
    does, done = rewriting.add_to, "It is added to the story, which is being checked again."
    rests_on = ()


class DecideEligibility(Action):
    """Record whether they are eligible, and why. It closes nothing, and tells nobody."""

    eligible = serializers.BooleanField(allow_null=True, **missing(UNDECIDED))
    reason = serializers.CharField(max_length=MAX_NOTE_LENGTH, **missing("Say why."))
    does, done = eligibility.decide, "The decision is recorded."
    rests_on = (Topic.ELIGIBILITY,)

    def validate_eligible(self, eligible: bool | None) -> bool:
        """A form that sends neither choice would otherwise be read as a no."""
        if eligible is None:
            raise serializers.ValidationError(UNDECIDED)
        return eligible


class AddParty(Action):
    """Add another party, or another name of the client. It is checked for conflicts at once."""

    name = serializers.CharField(max_length=MAX_NAME_LENGTH, **missing("Enter the name."))
    role = OneOf(Party.Role.values[:2], "Choose whose name it is.")
    does, done = parties.add, "The name is added, and has been checked for conflicts."
    rests_on = ()


class SetParty(Action):
    """Say what a name is to the request. One that is `not_a_party` is no longer compared."""

    party = serializers.IntegerField(help_text="Its `id` in `parties`.")
    role = OneOf(Party.Role.values, "Choose whose name it is.")
    does, done = parties.set_role, "The parties are saved."
    rests_on = (Topic.NAMES,)


class ClearConflicts(Action):
    """Record that these likely conflicts of interest are no bar to assigning this request."""

    others = serializers.ListField(
        child=serializers.CharField(max_length=100, trim_whitespace=False),
        max_length=conflicts.SHOWN_AT_ONCE,
        allow_empty=False,
        help_text="The other requests' ids.",
        **missing("Tick the requests that are not a conflict."),
    )
    reason = serializers.CharField(
        max_length=MAX_NOTE_LENGTH, **missing("Say why it is not a conflict.")
    )
    does, done = conflicts.clear, "Cleared."
    rests_on = (Topic.NAMES,)

    def validate_others(self, references: list[str]) -> list[Request]:
        found = list(Request.objects.filter(reference__in=references).only("pk"))
        if len(found) < len(set(references)):
            raise serializers.ValidationError("One of those requests does not exist.")
        return found


ACTIONS: dict[str, type[Action]] = {
    "set-language": SetLanguage,
    "translate": Translate,
    "add-to-story": AddToStory,
    "decide-eligibility": DecideEligibility,
    "add-party": AddParty,
    "set-party": SetParty,
    "clear-conflicts": ClearConflicts,
}
