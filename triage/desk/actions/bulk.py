"""What staff can do to many requests at once. The queue's page and the API take the same fields."""

from typing import Any

from rest_framework import serializers

from triage.accounts.models import User
from triage.core.errors import Refused
from triage.desk import bulk, cases
from triage.desk.actions.base import OneOf
from triage.desk.actions.work import REASONS, owner_field
from triage.desk.bulk import Result, Selection
from triage.desk.filters import QueueForm
from triage.desk.models.cases import MAX_NOTE_LENGTH

ASSIGN, CLOSE, QUEUE = "assign", "close", "queue"


class BulkAction(serializers.Serializer[Any]):
    action = OneOf([ASSIGN, CLOSE, QUEUE], "Choose what to do.")
    owner = owner_field(required=False)
    reason = OneOf([value for value, _ in REASONS], "Choose a reason.")
    note = serializers.CharField(max_length=MAX_NOTE_LENGTH, required=False, allow_blank=True)
    all = serializers.BooleanField(
        default=False, help_text="All that match the queue's filters, given in the query string."
    )
    as_of = serializers.DateTimeField(
        required=False,
        help_text="With `all`: the queue's own. What has come or changed since then is left.",
    )

    def get_fields(self) -> dict[str, Any]:
        fields: dict[str, Any] = super().get_fields()
        fields["reason"].required, fields["reason"].allow_blank = False, True
        return fields

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if attrs["action"] == ASSIGN and "owner" not in attrs:
            raise serializers.ValidationError({"owner": "Choose the new owner, or nobody."})
        if attrs["action"] == CLOSE:
            if not attrs.get("reason"):
                raise serializers.ValidationError({"reason": "Choose a reason."})
            cases.require_reason(attrs["reason"], attrs.get("note", ""))
        if attrs["all"] and "as_of" not in attrs:
            raise serializers.ValidationError({"as_of": "Say when the queue was read."})
        return attrs

    def selection(self, filters: QueueForm, ticked: dict[int, str]) -> Selection:
        if not self.validated_data["all"]:
            if not ticked:
                raise Refused("Choose at least one request.")
            return Selection(ticked)
        # A mistyped filter would otherwise match everything.
        if not filters.is_valid() or set(filters.data) - {*filters.fields, "page"}:
            raise Refused("Nothing was changed, as a filter is not one of the queue's.")
        return Selection.matching(filters.cases(), self.validated_data["as_of"])

    def apply(self, chosen: Selection, by: User) -> Result:
        sent = self.validated_data
        if sent["action"] == ASSIGN:
            return bulk.assign(chosen, by, sent["owner"])
        if sent["action"] == CLOSE:
            return bulk.close(chosen, by, sent["reason"], sent.get("note", ""))
        return bulk.put_in_queue(chosen, by)
