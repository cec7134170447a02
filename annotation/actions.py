"""What an annotator does with a text that they were given: open, save, submit, skip and flag."""

import json

from django.db import transaction
from django.http import Http404

from annotation import answers, sheets, sql
from annotation.answers import Answer, Outdated
from annotation.models import SUBMITTED, State
from annotation.rules import Rules
from annotation.schemes import Vote
from annotation.sheets import Entry, Sheet
from annotation.work import Sent, Work, hold, load, request_id_of
from triage.accounts import audit
from triage.accounts.models import User
from triage.core.errors import Refused
from triage.intake.release import pull_back


def reopen(user: User, pk: int, sent: Sent) -> Sent:
    return load(user, pk).shown(user, Rules.load())


def check(user: User, pk: int, sent: Sent) -> Sent:
    """Raise `Outdated` if the text on an open page has been withdrawn or corrected."""
    _check_revision(load(user, pk), sent)
    return {}


@transaction.atomic
def save(user: User, pk: int, sent: Sent) -> Sent:
    """Keep a draft, and extend the lease. A draft of a revision changes no label."""
    sheet, work, rules = _lock(user, pk)
    answer = _read(work, sent, rules, final=False)
    _check_version(work, sent)
    entry = hold(sheet, user, rules)
    sql.run(
        "UPDATE annotation_annotation SET draft = %s, lease_ends = %s, editor = %s, "
        "version = version + 1 WHERE id = %s",
        *(json.dumps(answer._asdict()), entry.lease_ends, _editor(sent), pk),
    )
    return {"version": work.version + 1}


@transaction.atomic
def submit(user: User, pk: int, sent: Sent) -> Sent:
    """Finish or revise an annotation, and bring the labels up to date. A repeat changes nothing."""
    sheet, work, rules = _lock(user, pk)
    answer = _read(work, sent, rules, final=True)
    repeat = work.state in SUBMITTED and work.draft is None and answer[:2] == work.submitted[:2]
    if repeat and answers.number(sent, "version") != work.version:
        return {"version": work.version, "counted": work.state == State.FINISHED}
    _check_version(work, sent)
    counted = work.state == State.FINISHED or len(sheet.votes) < rules.maximum
    state = (State.FINISHED if counted else State.LATE).value
    judged, spans = list(rules.names), json.dumps(answer.spans)
    sql.run(
        "UPDATE annotation_annotation SET state = %s, areas = %s, spans = %s, judged = %s, "
        "finished_at = %s, draft = NULL, imported = FALSE, version = version + 1 WHERE id = %s",
        *(state, json.dumps(answer.areas), spans, json.dumps(judged), sql.now(), pk),
    )
    sheet.entries[user.pk] = Entry(state, 0, Vote(answer.areas, judged), spans)
    sheets.recount([sheet], rules)
    # A first annotation is its own record of who and when. A revision overwrites that.
    if work.state in SUBMITTED:
        audit.record(user, audit.Action.CHANGED, "Revised an annotation", [work.request_id])
    return {"version": work.version + 1, "counted": counted}


@transaction.atomic
def skip(user: User, pk: int, sent: Sent) -> Sent:
    """Hand a text back for good. On submitted work, this only discards unsubmitted changes."""
    sheet = _sheet(user, pk)
    state = sheet.entries[user.pk].state
    if state == State.DRAFT:
        state = State.SKIPPED.value
        sheet.entries[user.pk] = Entry(state)
        sheets.update_line([sheet], Rules.load())
    sql.run(
        "UPDATE annotation_annotation SET state = %s, draft = NULL, version = version + 1 "
        "WHERE id = %s",
        *(state, pk),
    )
    return {}


def flag(user: User, pk: int, sent: Sent) -> Sent:
    """Pull back a text that still identifies someone. Work on it waits for its correction."""
    note = sent.get("note", "")
    if not isinstance(note, str):
        raise Refused("The note must be text.")
    pull_back(request_id_of(user, pk), user, note.encode(errors="replace").decode().strip())
    return {}


def _sheet(user: User, pk: int) -> Sheet:
    for sheet in sheets.lock([request_id_of(user, pk)]):
        return sheet
    raise Outdated("withdrawn")


def _lock(user: User, pk: int) -> tuple[Sheet, Work, Rules]:
    return _sheet(user, pk), load(user, pk), Rules.load()


def _read(work: Work, sent: Sent, rules: Rules, *, final: bool) -> Answer:
    _check_revision(work, sent)
    if answers.number(sent, "area_list") != rules.area_list:
        raise Outdated("areas")
    return answers.read(sent, rules, len(work.text), final=final)


def _check_revision(work: Work, sent: Sent) -> None:
    if answers.number(sent, "revision") != work.revision:
        raise Outdated("corrected")


def _check_version(work: Work, sent: Sent) -> None:
    """A tab may overwrite its own draft, since the reply to that save may never have reached it."""
    own_draft = work.draft is not None and work.editor and work.editor == _editor(sent)
    if answers.number(sent, "version") != work.version and not own_draft:
        raise Outdated("stale")


def _editor(sent: Sent) -> str:
    editor = sent.get("editor", "")
    if not isinstance(editor, str) or len(editor) > 40 or not editor.isprintable():
        raise Refused("“editor” must be text of at most 40 characters.")
    return editor


_ACTIONS = {action.__name__: action for action in (reopen, check, save, submit, skip, flag)}


def act(user: User, pk: int, action: str, sent: object) -> Sent:
    """Do what the page or the API asks, by the name that the action has in its address."""
    if action not in _ACTIONS:
        raise Http404
    if not isinstance(sent, dict):
        raise Refused("The body must be a JSON object.")
    return _ACTIONS[action](user, pk, sent)
