"""Releasing a de-identified text, correcting it and pulling it back, and which to check next."""

import calendar
import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from triage.accounts import audit
from triage.accounts.models import User
from triage.core.errors import Conflict, Refused
from triage.intake.differences import mover
from triage.intake.digits import plain_digits
from triage.intake.drafts import Draft
from triage.intake.models import WITH_STORY, Contact, Labels, Release, Request
from triage.intake.signals import consent_withdrawn, text_corrected, usability_changed
from triage.intake.stages import Trigger
from triage.intake.stories import story_fault
from triage.intake.triggers import fire
from triage.nlp.redaction.recorded import Leak, find_leaks
from triage.nlp.redaction.spans import Span
from triage.nlp.redaction.words import fold

State = Release.State
_POSTCODE = re.compile(r"\d{4,6}|\b[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z][A-Z\d]\b", re.IGNORECASE)
_MONTH = "|".join({*calendar.month_name[1:], *calendar.month_abbr[1:]})
_NO_POSTCODE = rf"(?:[$£€]\s?|(?<=\d)[/.-]|\b(?:{_MONTH})(?: \d\d?)?,? )\d+"


LISTS = {
    "waiting": Q(release__state=State.PROPOSED) | Q(release__state=None),
    "flagged": Q(release__state=State.FLAGGED),
    "proposed": Q(release__state=State.PROPOSED),
    "unproposed": Q(release=None),
    "released": Q(release__state=State.RELEASED),
    "all": Q(),
}


class Finding(NamedTuple):
    """A recorded name or number in a text, as it is first spelt there, and each place where it is.

    Only one that `may_be_word`, such as "Will", can be let through.
    """

    words: str
    kind: str
    may_be_word: bool
    spans: list[Span]

    @property
    def summary(self) -> dict[str, str | bool]:
        return {"words": self.words, "kind": self.kind, "may_be_word": self.may_be_word}


class StillIdentifies(Refused):
    """Messages reach logs, so what was `found` is kept apart for pages and the API to show."""

    def __init__(self, found: list[Finding]) -> None:
        super().__init__("The text still holds a name or contact detail from the request's record.")
        self.found = found
        self.details = {"found": [finding.summary for finding in found]}


def findings(request: Request, text: str) -> list[Finding]:
    """What the text still holds of the names and contact details on record."""
    contacts = Contact.objects.filter(pk=request.pk)
    phones, emails = [c.phone for c in contacts], [c.email for c in contacts]
    found: dict[str, Finding] = {}
    leaks = find_leaks(text, request.recorded_names, phones, emails)
    leaks += [leak for contact in contacts for leak in _postcodes(text, contact.postcode)]
    for span, may_be_word in sorted(leaks):
        words = text[span.start : span.end]
        found.setdefault(words.lower(), Finding(words, span.kind, may_be_word, [])).spans.append(
            span
        )
    return list(found.values())


def _postcodes(text: str, postcode: str) -> Iterator[Leak]:
    """One of digits alone may be some other number, and is if it is an amount or ends a date."""
    if not (found := _POSTCODE.search(plain_digits(postcode))):
        return
    code = r"\s?".join("".join(found[0].split()))
    for match in re.finditer(rf"(?i){_NO_POSTCODE}|\b({code})\b", plain_digits(text)):
        if match[1]:
            yield Leak(Span(*match.span(), "place"), match[1].isdigit())


def belies_declaration(text: str, names: Sequence[str], phone: str = "", email: str = "") -> bool:
    """A text that was declared de-identified plainly holds one of these, so staff must check it."""
    if not (any(names) or phone or email):
        return False
    leaks = find_leaks(text, names, [phone], [email])
    return any(not may_be_word or text[span.start].isupper() for span, may_be_word in leaks)


@transaction.atomic
def save(
    request: Request,
    draft: Draft,
    *,
    revision: int,
    by: User,
    release: bool,
    ordinary_words: Collection[str] = (),
) -> Release:
    """Store a person's work on a text, and release it if they say so. A released text stays so.

    `revision` is the one that they started from, or 0 if there was none. Raises `Conflict` if
    someone else has changed the text or pulled it back since. Raises `StillIdentifies` rather than
    release any `findings`, but for those that the person says are `ordinary_words` in this text.
    """
    if fault := story_fault(draft.text):
        raise Refused(fault)
    row, _ = Release.objects.select_for_update().get_or_create(
        request=request, defaults={"state": State.PROPOSED}
    )
    state = State.RELEASED if release else row.state
    if row.revision != revision:
        if (row.revision, row.state, row.text) == (revision + 1, state, draft.text):
            return row  # The same thing was sent twice.
        raise Conflict(
            "Someone else has changed this text, or pulled it back, since you opened it."
        )
    found = findings(request, draft.text) if state == State.RELEASED else []
    allowed = set(map(_spelling, ordinary_words))
    if stopping := [it for it in found if not (it.may_be_word and _spelling(it.words) in allowed)]:
        raise StillIdentifies(stopping)
    before, was = row.text, row.state
    row.text, row.state, row.revision = draft.text, state, revision + 1
    row.spans = draft.stored_spans
    if state == State.RELEASED:
        # The note may well quote the words that had to go.
        row.released_by, row.released_at, row.flag_note = by, timezone.now(), ""
    row.save()
    if row.spans:
        fire(Trigger.REDACTED, [request.pk])
    if was != State.PROPOSED and before != row.text:
        _follow_correction(row, before)
    if state != was:
        usability_changed.send(Release, request_ids=[request.pk])
    kept = ", keeping an ordinary word that is spelt like a recorded name" if found else ""
    audit.record(by, audit.Action.CHANGED, _what_happened(was, state) + kept, [request.pk])
    return row


@transaction.atomic
def pull_back(request_id: int, by: User | None, note: str = "") -> bool:
    """Take a text away from annotators and training until staff release it again.

    Returns False if it was not released, as when someone else has just pulled it back.
    """
    pulled = Release.objects.filter(pk=request_id, state=State.RELEASED).update(
        state=State.FLAGGED,
        flag_note=note.replace("\0", "")[:500],
        revision=F("revision") + 1,
    )
    if pulled:
        audit.record(by, audit.Action.CHANGED, "Pulled back the released text", [request_id])
        usability_changed.send(Release, request_ids=[request_id])
    return bool(pulled)


@transaction.atomic
def set_consent(request_id: int, consent: bool, by: User | None) -> None:
    """Record or withdraw consent to annotation and training. It takes effect at once.

    Withdrawing deletes the request's annotations and labels for good.
    """
    news = Q(consent=not consent)
    if not consent:
        # A first refusal is recorded too, or importing the request again could declare consent.
        news |= Q(consent_changed_at=None)
    had_agreed = Request.objects.filter(pk=request_id, consent=True).exists()
    changed = Request.objects.filter(news, pk=request_id).update(
        consent=consent, consent_changed_at=timezone.now()
    )
    if changed:
        refusal = "Withdrew consent" if had_agreed else "Recorded a refusal of consent"
        detail = "Recorded consent" if consent else refusal
        audit.record(by, audit.Action.CHANGED, detail, [request_id])
        usability_changed.send(Release, request_ids=[request_id])
        if not consent:
            consent_withdrawn.send(Request, request_id=request_id)


def _spelling(words: str) -> str:
    return " ".join(fold(words).split())


def _follow_correction(row: Release, before: str) -> None:
    move = mover(before, row.text)
    if labels := Labels.objects.select_for_update().filter(pk=row.pk).first():
        moved = ((area, move(start, end)) for area, start, end in labels.spans)
        labels.spans = [[area, *offsets] for area, offsets in moved if offsets]
        labels.updated_at = timezone.now()
        labels.save(update_fields=["spans", "updated_at"])
    text_corrected.send(Release, request_id=row.pk, move=move)


def _what_happened(was: str, state: str) -> str:
    if state != State.RELEASED:
        return "Changed the de-identified text"
    return "Corrected the released text" if was == state else "Released the de-identified text"


def listed(name: str) -> QuerySet[Request]:
    """In the order that staff check them: those with consent first, then the newest."""
    return Request.objects.filter(WITH_STORY, LISTS[name]).order_by("-consent", "-pk")


def next_to_check(after: Request | None = None) -> int | None:
    """Carries on down the list from `after`, so that people who start apart stay apart."""
    flagged, waiting = listed("flagged"), listed("waiting")
    if after is None:
        choices = [flagged, waiting]
    else:
        below = waiting.filter(consent=after.consent, pk__lt=after.pk)
        choices = [flagged.exclude(pk=after.pk), below, waiting.exclude(pk=after.pk)]
    return next((pk for c in choices for pk in c.values_list("pk", flat=True)[:1]), None)
