"""Applying what rows have changed to the requests that are stored."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from django.db import transaction

from triage.accounts.models import User
from triage.core.database import insert_rows
from triage.core.errors import Refused
from triage.intake import proposals, release
from triage.intake.importing import stored as store
from triage.intake.importing.comparing import LABELS, Difference, compare, new_parties
from triage.intake.importing.rows import Record
from triage.intake.importing.stored import Marks, Stored
from triage.intake.models import Baseline, Contact, Party, Request
from triage.intake.rewriting import rewrite
from triage.intake.signals import dated, ended_in_file, revised_by_file, revising
from triage.intake.stages import Trigger
from triage.intake.triggers import FEW, fire

_NAMES = {"client_name", "other_party", "parties"}
_CONTACT = {"phone", "email", "language"}
_DETAILS = {*_NAMES, *_CONTACT, "id", "received", "groups"}
# The ways of reaching someone that were safe only with the old detail.
_CHANNELS = {
    "phone": (Contact.Channel.CALL, Contact.Channel.VOICEMAIL, Contact.Channel.TEXT),
    "email": (Contact.Channel.EMAIL,),
}


class Overtaken(Exception):
    """Someone changed a request after its row was checked."""


class Updater:
    """Works in the caller's transaction. `touched` lists the requests that it changed."""

    def __init__(self, update: bool, groups: Mapping[str, int], by: User | None) -> None:
        self._update, self._groups, self._by = update, groups, by
        self._triggers: dict[Trigger, list[int]] = defaultdict(list)
        self.touched: list[int] = []
        self.not_closed = 0

    def apply(self, known: Sequence[tuple[Any, int, Any]]) -> None:
        """Takes `Batch.known`."""
        if not known:
            return
        planned = {pk: (Record._make(row), Difference._make(found)) for row, pk, found in known}
        wanted = {pk: self._wanted(found) for pk, (_, found) in planned.items()}
        if revised := [pk for pk, fields in wanted.items() if fields]:
            revising.send(Request, request_ids=revised)
        requests = store.load(pk__in=Request.objects.lock(planned))
        endings, baselines = {}, {}
        for it in requests:
            record, found = planned[it.pk]
            marks, fields = Marks.of(record), wanted[it.pk]
            if not {*fields} <= {*self._wanted(compare(record, marks, it))}:
                raise Overtaken
            self._store(record, it, fields)
            if "outcome" in fields:
                endings[it.pk] = record.outcome, record.wording
            baselines[it.pk] = _advanced(it, marks, [*fields, *found.agreed])
        refused: set[int] = set()
        ended_in_file.send(Request, endings=endings, by=self._by, refused=refused)
        self.not_closed += len(refused)
        for it in (it for it in requests if it.pk in refused):
            baselines[it.pk] = baselines[it.pk]._replace(outcome=it.baseline.outcome)
        set_baselines(baselines)
        what = {it.pk: [LABELS[f] for f in wanted[it.pk] if f in _DETAILS] for it in requests}
        revised_by_file.send(Request, fields=what, by=self._by)
        if days := [it.pk for it in requests if "received" in wanted[it.pk]]:
            dated.send(Request, request_ids=days)

    def _wanted(self, found: Difference) -> list[str]:
        return [*found.changed, *found.gained] if self._update else found.gained

    def _store(self, record: Record, stored: Stored, fields: Sequence[str]) -> None:
        pk, new = stored.pk, {field: getattr(record, field) for field in fields}
        own = {it: new[it] for it in new.keys() & {"client_name", "other_party", "received"}}
        if "id" in new:
            own |= {"reference": record.id, "fingerprint": None}
        if own:
            Request.objects.filter(pk=pk).update(**own)
        if contact := {field: new[field] for field in _CONTACT & new.keys()}:
            _change_contact(pk, contact)
        if "groups" in new:
            Request(pk=pk).groups.set([self._groups[name] for name in record.groups])
        if "parties" in new:
            rows = [(pk, *party) for party in new_parties(record, stored)]
            insert_rows(Party, ["request", "name", "role"], rows, "DO NOTHING")
        if names := [new[it] for it in ("client_name", "other_party") if it in new]:
            Party.objects.filter(request=pk, name__in=names).delete()
        if "text" in new:
            self._rewrite(pk, record)
        if new.keys() & {*_NAMES, "phone", "email"} and stored.extra["release__state"]:
            proposals.follow_record(Request(pk=pk), self._by)
        if "consent" in new:
            release.set_consent(pk, True, self._by)
        if new:
            # Nobody is waiting for a closed request, and no model need read it.
            trigger = Trigger.NAMED if new.keys() & _NAMES else Trigger.CORRECTED
            self._triggers[Trigger.COMPLETED if stored.now.is_closed else trigger].append(pk)
            self.touched.append(pk)
        if "received" in new and not stored.now.is_closed:
            self._triggers[Trigger.DATED].append(pk)

    def _rewrite(self, pk: int, record: Record) -> None:
        try:
            rewrite(Request.objects.get(pk=pk), record.text, self._by)
        except Refused as fault:
            raise Refused(f"Row {record.row}: {fault}") from None

    def run_checks(self) -> None:
        """Start again the stages that read what has changed."""
        if len(self.touched) > FEW:
            fire(Trigger.COMPLETED, self.touched)
            return
        for trigger, pks in self._triggers.items():
            fire(trigger, pks)


def _change_contact(pk: int, new: dict[str, str]) -> None:
    contact = Contact.objects.filter(pk=pk).first() or Contact(pk=pk)
    for field, value in new.items():
        setattr(contact, field, value)
        unsafe = _CHANNELS.get(field, ())
        contact.safe_channels = [it for it in contact.safe_channels if it not in unsafe]
    contact.save()


def _advanced(stored: Stored, marks: Marks, fields: Sequence[str]) -> Marks:
    moved = [*fields, *["person"] * ("client_name" in fields)]
    return stored.baseline._replace(**{it: getattr(marks, it) for it in moved if it != "id"})


def set_baselines(baselines: Mapping[int, Marks]) -> None:
    rows = ((pk, marks.dump()) for pk, marks in baselines.items())
    replacing = "(request_id) DO UPDATE SET marks = excluded.marks"
    insert_rows(Baseline, ["request", "marks"], rows, replacing)


def withdraw(request_ids: Sequence[int], by: User | None) -> None:
    """Each in a transaction of its own, so that no later fault can undo it."""
    for pk in request_ids:
        with transaction.atomic():
            release.set_consent(pk, False, by)
            set_baselines({it.pk: it.baseline._replace(consent="0") for it in store.load(pk=pk)})
