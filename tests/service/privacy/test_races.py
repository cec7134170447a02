"""Erasing while others write. PostgreSQL lets them overlap, and SQLite makes them take turns."""

import math
from contextlib import suppress
from functools import partial

from tests.annotation.steps import Volunteer, at_once, set_policy
from tests.factories import HOUSING, STORY, make_all_released
from tests.service.privacy.filling import MARK, tables_holding
from triage.core.errors import Conflict
from triage.desk import cases, search
from triage.intake.backlog import Backlog
from triage.intake.models import Request, Step
from triage.service.privacy import erasure
from triage.service.privacy.personal_data import dependants


def test_nothing_that_is_written_during_an_erasure_outlasts_it(transactional_db, intake):
    set_policy(minimum=3)
    volunteers = [Volunteer() for _ in range(3)]

    def note(request):
        with suppress(Conflict):
            cases.add_note(request, intake, MARK)

    for _ in range(5):
        [request] = make_all_released([f"{STORY} {MARK}"], client_name=f"Kim {MARK}")
        stages = ("words", "names", "search")
        Step.objects.filter(stage__in=stages).update(status="waiting")
        submits = [partial(it.post, "submit", it.next(), {HOUSING: 80}) for it in volunteers]
        workers = [partial(Backlog(stage).take_turn, math.inf) for stage in stages]
        erasers = [partial(erasure.erase, Request.objects.all(), None, hurry=True)] * 2
        results = at_once([*submits, *workers, partial(note, request), *erasers])
        assert {reply.status_code for reply in results[:3]} <= {200, 404, 409}
        assert sum(it.requests for it in results[-2:]) == 1
        assert not any(table._base_manager.exists() for table, _, _ in dependants())
    search.compact()
    assert not tables_holding(MARK)
