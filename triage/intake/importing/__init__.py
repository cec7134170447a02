"""Importing a file of requests: everything or nothing, apart from withdrawals of consent."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from django.db import IntegrityError

from triage.accounts.models import User
from triage.core.database import named_lock
from triage.core.errors import Conflict, Refused
from triage.core.notices import notice
from triage.core.progress import Progress, silent
from triage.core.spool import Spool
from triage.intake.importing.plan import Options, Plan, open_table
from triage.intake.importing.storing import store
from triage.intake.importing.summary import Summary
from triage.intake.importing.updating import Overtaken, withdraw

ATTEMPTS = 3


class OutOfDate(Conflict):
    """The file would no longer do what its preview showed."""


def import_requests(
    path: Path | str,
    *,
    released: bool = False,
    past_clients: bool = False,
    history: bool = False,
    update: bool = False,
    columns: Mapping[str, str] | None = None,
    ignore: Collection[str] = (),
    by: User | None = None,
    name: str | None = None,
    seal: str = "",
    progress: Progress = silent,
) -> Summary:
    """Store the file's requests, or raise `Refused` and store none. `Options` explains the choices.

    `ignore` names columns to leave out, and `seal` is that of the plan that was previewed. Every
    row is read and checked before the database is locked for writing.
    """
    chosen = {**dict.fromkeys(ignore, ""), **(columns or {})}
    options = Options(
        released=released, past_clients=past_clients, history=history, update=update, columns=chosen
    )
    withdrawn = 0
    # Rows without ids are known only by what is stored, so two imports must not overlap.
    with named_lock("import"):
        for _ in range(ATTEMPTS):
            plan = Plan(open_table(path, name, options), options)
            plan.require_columns()
            # Someone may store one of these ids while we check. The next attempt will see it.
            with Spool() as spool, suppress(IntegrityError, Overtaken):
                for batch in plan.batches():
                    spool.add(tuple(batch))
                    progress("Checking rows", plan.summary.rows, 0)
                withdraw(plan.withdrawals, by)
                plan.summary.withdrawals = withdrawn = withdrawn + len(plan.withdrawals)
                with _saying_what_was_withdrawn(plan):
                    plan.check()
                    if seal and plan.seal != seal:
                        raise OutOfDate("Nothing was imported, as requests have since changed.")
                    progress("Storing", 0, 0)
                    store(spool, plan, by)
                return plan.summary
    raise Conflict("Others are storing or changing the same requests. Try again in a moment.")


@contextmanager
def _saying_what_was_withdrawn(plan: Plan) -> Iterator[None]:
    try:
        yield
    except Refused:
        if count := plan.summary.withdrawals:
            notice(f"Consent was withdrawn all the same, as the row now says no: {count:,}.")
        if plan.bad.count and (plan.columns.of("consent") or plan.columns.of("refusal")):
            notice(
                "Consent was NOT withdrawn for any bad row, or any row that could not be read. "
                "If one says no, correct the file and import it again."
            )
        raise
