"""Importing a file of requests: everything or nothing."""

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from django.db import IntegrityError

from triage.accounts.models import User
from triage.core.errors import Conflict
from triage.core.progress import Progress, silent
from triage.core.spool import Spool
from triage.intake.importing.plan import Plan
from triage.intake.importing.storing import store
from triage.intake.importing.tally import Tally
from triage.tables import read_table

ATTEMPTS = 3


def import_requests(
    path: Path | str,
    *,
    released: bool = False,
    by: User | None = None,
    name: str | None = None,
    ignore: Collection[str] = (),
    progress: Progress = silent,
) -> Tally:
    """Store the file's requests, or raise `Refused` and store none.

    `released` declares the texts both de-identified and consented to. `ignore` names columns to
    leave out. Every row is read and checked before the database is locked for writing.
    """
    table = read_table(path, required=["text"], name=name)
    for _ in range(ATTEMPTS):
        plan = Plan(table, released, ignore)
        # Someone may store one of these ids while we check. The next attempt will see it.
        with Spool() as spool, suppress(IntegrityError):
            for batch in plan.batches():
                spool.add((list(map(tuple, batch.new)), batch.release, batch.label))
                progress("Checking rows", plan.tally.rows, 0)
            plan.check()
            progress("Storing", 0, 0)
            store(spool, plan, by)
            return plan.tally
    raise Conflict("Others are storing requests with the same ids. Try again in a moment.")
