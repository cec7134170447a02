from functools import cached_property
from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from triage.areas.models import Area
from triage.desk.api.fields import Names, Nullable
from triage.desk.api.record import (
    ContactSerializer,
    EligibilitySerializer,
    GroupNames,
    Received,
    name_list,
)
from triage.desk.eligibility import Rules
from triage.desk.models import (
    Case,
    Deadline,
    Flag,
    Hint,
    Level,
    Referral,
    Review,
    RunningLimit,
    Unread,
    Verdict,
)
from triage.desk.reviews import may_suggest, shown_guess, visible_suggestion
from triage.intake.models import (
    MAX_STORY_LENGTH,
    Party,
    Request,
    Step,
)
from triage.learning.api import SuggestionSerializer


class ReviewSerializer(serializers.ModelSerializer[Review]):
    areas = Names(Area.objects.current().brief(), help_text="Empty if none of them applies.")
    after = serializers.IntegerField(
        write_only=True,
        default=0,
        min_value=0,
        max_value=2**30,
        help_text="The number of the review that this replaces. A stale number gets 409.",
    )
    by = serializers.EmailField(source="by.email", read_only=True)
    model_version = serializers.IntegerField(source="version_id", read_only=True, allow_null=True)

    class Meta:
        model = Review
        fields = ("number", "areas", "after", "by", "at", "model_version", "blind")
        read_only_fields = ("number", "at", "blind")


def _one_of(values: list[str]) -> str:
    return ", ".join(f"`{value}`" for value in values)


UNREAD = f"Why it needs a person to read it ({_one_of(Unread.values)}), or null."


class StandingSerializer(serializers.Serializer[Any]):
    """What a request and a row of the queue both say of their `case`."""

    urgency = serializers.CharField(
        source="case.level", read_only=True, help_text=f"One of {_one_of(Level.values)}."
    )
    urgency_set_by_staff = serializers.BooleanField(source="case.stated_level", read_only=True)
    priority = serializers.FloatField(
        source="case.priority", read_only=True, help_text="Today's. The highest comes first."
    )
    language = Nullable(source="case.language", help_text="ISO 639-1.")
    other_language = Nullable(source="case.other_language", help_text="Of a mixed story.")
    readable = serializers.BooleanField(
        source="case.readable", read_only=True, help_text="Models can read it, or its translation."
    )
    owner = serializers.IntegerField(
        source="case.owner_id",
        read_only=True,
        allow_null=True,
        help_text="One of the queue's `staff`.",
    )
    follow_up = serializers.DateField(source="case.follow_up", read_only=True, allow_null=True)
    waiting_for_client = serializers.BooleanField(source="case.waiting_for_client", read_only=True)
    set_aside = serializers.BooleanField(
        source="case.set_aside", read_only=True, help_text="It came in a flood."
    )


class HintSerializer(serializers.ModelSerializer[Hint]):
    kind = serializers.CharField()
    quotes = serializers.ListField(child=serializers.CharField())

    class Meta:
        model = Hint
        fields = ("kind", "quotes")


class FlagSerializer(serializers.ModelSerializer[Flag]):
    kind = serializers.CharField()
    quotes = serializers.ListField(child=serializers.CharField())
    verdict = Nullable(help_text=f"Null while it is live, and then {_one_of(Verdict.values)}.")

    class Meta:
        model = Flag
        fields = ("kind", "quotes", "raised_at", "by_screening", "cleared", "verdict", "note")


class DeadlineSerializer(serializers.ModelSerializer[Deadline]):
    kind = serializers.CharField()
    state = serializers.CharField(help_text="`unconfirmed`, `confirmed` or `dismissed`.")

    class Meta:
        model = Deadline
        fields = ("id", "kind", "date", "state", "quote", "rule", "limit", "unanchored")


class RunningLimitSerializer(serializers.ModelSerializer[RunningLimit]):
    name = serializers.CharField(source="limit.name")
    period = serializers.CharField(source="limit.spec.period")

    class Meta:
        model = RunningLimit
        fields = ("id", "name", "period", "quote", "to_ask", "happened", "dismissed")


class ReferralSerializer(serializers.ModelSerializer[Referral]):
    name = serializers.CharField(source="service.name")

    class Meta:
        model = Referral
        fields = ("service", "name", "at")


class PartySerializer(serializers.ModelSerializer[Party]):
    role = serializers.CharField(help_text=f"One of {_one_of(Party.Role.values)}.")

    class Meta:
        model = Party
        fields = ("id", "name", "role")


class RequestSerializer(StandingSerializer, serializers.ModelSerializer[Request]):
    id = serializers.CharField(
        source="reference",
        required=False,
        max_length=100,
        help_text="Your own id. Sending it again with the same text stores nothing new.",
    )
    text = serializers.CharField(max_length=MAX_STORY_LENGTH, trim_whitespace=False)
    received = Received(
        required=False,
        allow_null=True,
        help_text="The day that they told their story, from which deadlines count. Left out, it "
        "is today. It is null for a row of a file that did not say.",
    )
    former_names = name_list("Other names that the client has used.")
    other_parties = name_list("Those besides `other_party`.")
    parties = PartySerializer(
        many=True, read_only=True, help_text="Both of those, and the names found in the story."
    )
    groups = GroupNames()
    released = serializers.BooleanField(
        write_only=True,
        default=False,
        help_text="Declares the text both de-identified and consented to.",
    )
    contact = ContactSerializer(required=False, allow_null=True)
    eligibility = serializers.SerializerMethodField()
    status = serializers.ChoiceField(
        ["waiting", "reviewed", "labelled"], source="case.status", read_only=True
    )
    stage = serializers.ChoiceField(Case.State.choices, source="case.state", read_only=True)
    outcome = serializers.CharField(source="case.outcome", read_only=True, help_text="If closed.")
    flags = FlagSerializer(many=True, read_only=True)
    hints = HintSerializer(many=True, read_only=True, help_text="Weaker signs, worth a look.")
    unread = serializers.SerializerMethodField(help_text=UNREAD)
    pipeline = serializers.SerializerMethodField(
        help_text="For each stage that has been started: `waiting`, `done` or `failed`. Until "
        "`words` is done, empty `flags` and `deadlines` mean nothing."
    )
    screened_by_meaning = serializers.SerializerMethodField(
        help_text="Until then, more flags may come."
    )
    deadlines = DeadlineSerializer(many=True, read_only=True)
    running_limits = RunningLimitSerializer(
        many=True, read_only=True, help_text="Limits whose event the story tells of, with no date."
    )
    blind = serializers.BooleanField(
        source="case.blind", read_only=True, help_text="Its suggestion is hidden until a review."
    )
    scored = serializers.SerializerMethodField(help_text="A worker has made its suggestion.")
    suggestion = serializers.SerializerMethodField(help_text="Null until scored, and while blind.")
    reviews = ReviewSerializer(many=True, read_only=True)
    referrals = ReferralSerializer(many=True, read_only=True)

    class Meta:
        model = Request
        fields = (
            "id",
            "text",
            "client_name",
            "other_party",
            "former_names",
            "other_parties",
            "parties",
            "received",
            "groups",
            "consent",
            "released",
            "contact",
            "eligibility",
            "status",
            "stage",
            "outcome",
            "created_at",
            *StandingSerializer().fields,
            "unread",
            "translation",
            "pipeline",
            "flags",
            "hints",
            "screened_by_meaning",
            "deadlines",
            "running_limits",
            "blind",
            "scored",
            "suggestion",
            "reviews",
            "referrals",
        )
        read_only_fields = ("created_at", "translation")

    @cached_property
    def _area_names(self) -> dict[int, str]:
        return dict(Area.objects.current().values_list("pk", "name"))

    @cached_property
    def _eligibility_rules(self) -> Rules:
        return Rules()

    @extend_schema_field(EligibilitySerializer)
    def get_eligibility(self, request: Request) -> dict[str, Any]:
        return EligibilitySerializer(self._eligibility_rules.assess(request)).data

    def get_pipeline(self, request: Request) -> dict[str, str]:
        return {step.stage: step.status for step in request.steps.all()}

    def get_unread(self, request: Request) -> str | None:
        return request.case.unread(self.get_pipeline(request))

    def get_screened_by_meaning(self, request: Request) -> bool:
        """History never is, so no more flags will come."""
        return self.get_pipeline(request).get("meaning", Step.Status.DONE) == Step.Status.DONE

    def get_scored(self, request: Request) -> bool:
        return hasattr(request, "suggestion")

    @extend_schema_field(SuggestionSerializer(allow_null=True))
    def get_suggestion(self, request: Request) -> dict[str, Any] | None:
        if not (suggestion := visible_suggestion(request)):
            return None
        names = self._area_names
        scores = {names[int(k)]: p for k, p in suggestion.probabilities.items() if int(k) in names}
        unscreened = bool(request.case.unscreened(self.get_pipeline(request)))
        areas = (area for area in suggestion.areas.all() if may_suggest(area, unscreened))
        suggested = [area.name for area in areas if area.name in scores]
        guess = shown_guess(suggestion, unscreened)
        return {
            "model_version": suggestion.version_id,
            "suggested": sorted(suggested, key=lambda name: -scores[name]),
            "guess": guess and guess.name,
            "probabilities": scores,
        }
