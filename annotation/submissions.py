"""What an annotator does with a text that they were given: open, save, submit, skip or flag."""

from typing import Any

from django.db import transaction
from django.db.models import BigAutoField
from django.http import Http404
from django.shortcuts import get_object_or_404
from django.utils import timezone

from annotation import flags
from annotation.models import SUBMITTED, Annotation, State, fetch, list_choices, usable_sql
from annotation.serializers import Outdated, TextRevision, validate_answer
from annotation.tally import Rules, VoteTally, lock_tallies, recount, update_line
from triage.accounts import audit
from triage.accounts.models import User
from triage.core.errors import Refused
from triage.intake.models import Release

Body = dict[str, Any]


def act(user: User, pk: int, action: str, sent: object) -> Body:
    """Do what the page or the API asks, by the name that the action has in its address."""
    actions = {it.__name__: it for it in (reopen, check, save, submit, skip, resume, flag)}
    if action not in actions:
        raise Http404
    return actions[action](user, pk, as_body(sent))


def as_body(sent: object) -> Body:
    if not isinstance(sent, dict):
        raise Refused("The body must be a JSON object.")
    return sent


@transaction.atomic
def reopen(user: User, pk: int, sent: Body) -> Body:
    tally, annotation = _lock(user, pk)
    return show(user, annotation, _release_for(annotation), tally.rules)


def check(user: User, pk: int, sent: Body) -> Body:
    """Raise `Outdated` if the text on an open page has been withdrawn or corrected."""
    annotation = get_object_or_404(Annotation, text=_text_id(user, pk), annotator=user)
    TextRevision(context={"release": _release_for(annotation)}).run_validation(sent)
    return {}


@transaction.atomic
def save(user: User, pk: int, sent: Body) -> Body:
    """Keep a draft, and extend the lease. A draft of a revision changes no label."""
    tally, annotation = _lock(user, pk)
    answer = validate_answer(sent, _release_for(annotation), tally.rules, final=False)
    _check_version(annotation, sent)
    annotation.draft = {key: answer[key] for key in ("areas", "spans", "stage")}
    annotation.editor = _editor(sent)
    annotation.version += 1
    if annotation.state == State.RETURNED:
        annotation.state = State.DRAFT
    tally.hold(annotation)
    annotation.save()
    update_line([tally])
    return {"version": annotation.version, "unsubmitted_changes": annotation.has_changes}


@transaction.atomic
def submit(user: User, pk: int, sent: Body) -> Body:
    """Finish or revise an annotation, and bring the labels up to date. A repeat changes nothing."""
    tally, annotation = _lock(user, pk)
    answer = validate_answer(sent, _release_for(annotation), tally.rules, final=True)
    revising, counted = annotation.state in SUBMITTED, annotation.state == State.FINISHED
    same = (answer["areas"], answer["spans"]) == (annotation.areas, annotation.spans)
    if revising and same and annotation.draft is None and answer["version"] != annotation.version:
        return {"version": annotation.version, "counted": counted}
    _check_version(annotation, sent)
    counted = counted or len(tally.votes) < tally.rules.policy.maximum
    annotation.state = State.FINISHED if counted else State.LATE
    annotation.areas, annotation.spans = answer["areas"], answer["spans"]
    annotation.judged = list(tally.rules.names)
    annotation.finished_at, annotation.draft, annotation.imported = timezone.now(), None, False
    annotation.version += 1
    annotation.save()
    recount([tally])
    # A first annotation is its own record of who and when. A revision overwrites that.
    if revising:
        audit.record(user, audit.Action.CHANGED, "Revised an annotation", [tally.pk])
    return {"version": annotation.version, "counted": counted}


@transaction.atomic
def skip(user: User, pk: int, sent: Body) -> Body:
    """Hand a text back. On submitted work, this only discards unsubmitted changes."""
    tally, annotation = _lock(user, pk)
    if "version" in sent and annotation.state != State.SKIPPED:
        _check_version(annotation, sent)
    if annotation.state in SUBMITTED:
        annotation.draft = None
    elif not annotation.saw_votes:
        annotation.state = State.SKIPPED
        update_line([tally])
    annotation.version += 1
    annotation.save()
    return {}


@transaction.atomic
def resume(user: User, pk: int, sent: Body) -> Body:
    """Open a text again with its draft, undoing a skip."""
    tally, annotation = _lock(user, pk)
    if annotation.state not in SUBMITTED:
        annotation.state = State.DRAFT
    release = _release_for(annotation)
    tally.hold(annotation)
    annotation.save()
    update_line([tally])
    return show(user, annotation, release, tally.rules)


def flag(user: User, pk: int, sent: Body) -> Body:
    """Pull back a text that still identifies someone. Work on it waits for its correction."""
    flags.flag(_text_id(user, pk), user, sent.get("note", ""))
    return {}


def show(user: User, annotation: Annotation, release: Release, rules: Rules) -> Body:
    """All that an annotator is ever told about a text. Showing it goes in the audit trail."""
    audit.record(user, audit.Action.VIEWED, "Opened to annotate", [annotation.text_id])
    answer = annotation.draft or {"areas": annotation.areas, "spans": annotation.spans, "stage": 1}
    return {
        "id": annotation.pk,
        "text": release.text,
        "revision": release.revision,
        "ticket": str(flags.Ticket(user.pk, annotation.text_id, release.revision)),
        "version": annotation.version,
        "area_list": rules.area_list,
        "editor": annotation.editor,
        "submitted": annotation.state in SUBMITTED,
        "unsubmitted_changes": annotation.has_changes,
        "stage": answer["stage"],
        "areas": list_choices(answer["areas"], answer["spans"], rules.names),
    }


def usable_release(request_id: int) -> Release | None:
    """Only its text and revision are read. The ORM would add 0.35 ms."""
    found = fetch(f"SELECT r.text, r.revision FROM {usable_sql()} r WHERE r.pk = %s", request_id)
    return next((Release(text=text, revision=revision) for text, revision in found), None)


def _release_for(annotation: Annotation) -> Release:
    if (release := usable_release(annotation.text_id)) is None:
        raise Outdated("withdrawn")
    if annotation.saw_votes:
        raise Outdated("saw-votes")
    if annotation.state == State.SKIPPED:
        raise Outdated("skipped")
    return release


def _text_id(user: User, pk: int) -> int:
    # The ORM would add 0.3 ms.
    statement = "SELECT text_id FROM annotation_annotation WHERE id = %s AND annotator_id = %s"
    for (text_id,) in fetch(statement, min(pk, BigAutoField.MAX_BIGINT), user.pk):
        return int(text_id)
    raise Http404("You have no such annotation. Its request may have been erased.")


def _lock(user: User, pk: int) -> tuple[VoteTally, Annotation]:
    for tally in lock_tallies([_text_id(user, pk)]):
        if annotation := tally.annotations.get(user.pk):
            return tally, annotation
    raise Outdated("withdrawn")


def _check_version(annotation: Annotation, sent: Body) -> None:
    """A tab may overwrite its own draft, since the reply to that save may never have reached it."""
    own_draft = annotation.draft and annotation.editor and annotation.editor == _editor(sent)
    if sent["version"] != annotation.version and not own_draft:
        raise Outdated("stale")


def _editor(sent: Body) -> str:
    editor = sent.get("editor", "")
    if not isinstance(editor, str) or len(editor) > 40 or not editor.isprintable():
        raise Refused("“editor” must be text of at most 40 characters.")
    return editor
