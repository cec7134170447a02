from datetime import UTC, datetime

import pytest
from django.core.exceptions import FieldDoesNotExist
from django.db import IntegrityError

from triage.accounts.models import AuditEvent, Token
from triage.core.database import insert_rows
from triage.guidance.models import Entry

THEN = datetime(2020, 1, 2, tzinfo=UTC)
pytestmark = pytest.mark.django_db


def test_more_rows_than_one_statement_holds_arrive_whole_and_in_order():
    rows = [(f"100%s of 'Zoë' {number}", number) for number in range(1200)]
    insert_rows(AuditEvent, ["detail", "request_id"], iter(rows))
    assert [*AuditEvent.objects.order_by("pk").values_list("detail", "request_id")] == rows


@pytest.mark.parametrize("key", ["user", "user_id"])
def test_the_other_fields_are_as_given_or_else_their_defaults(admin, key):
    insert_rows(AuditEvent, ["detail"], [["a"], ["b"]], at=THEN, **{key: admin.pk})
    others = AuditEvent.objects.values_list("at", "user", "about", "request_ids", "request_count")
    assert [*others] == [(THEN, admin.pk, None, [], 0)] * 2


def test_a_time_of_change_is_not_restamped():
    insert_rows(Entry, ["question", "answer"], [["Q", "A"]], updated_at=THEN)
    assert Entry.objects.get().updated_at == THEN


def test_a_misspelt_field_is_an_error():
    with pytest.raises(FieldDoesNotExist):
        insert_rows(AuditEvent, ["detail"], [["a"]], acton="viewed")


def test_no_rows_take_no_query(django_assert_num_queries):
    with django_assert_num_queries(0):
        insert_rows(AuditEvent, ["detail"], [])


def test_a_conflict_is_an_error_unless_it_is_provided_for(admin):
    names, rows = ["digest", "name"], [["same", "first"], ["same", "second"]]
    insert_rows(Token, names, rows, "DO NOTHING", user=admin.pk)
    assert Token.objects.get().name == "first"
    with pytest.raises(IntegrityError):
        insert_rows(Token, names, rows, user=admin.pk)
