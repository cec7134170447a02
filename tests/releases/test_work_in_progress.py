"""What 0.1.0 had begun and not finished is carried on after the upgrade."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

# The fixture's workers had finished. This leaves it as they would have if stopped part-way.
UNFINISHED = """
INSERT INTO intake_request
  (reference, status, source, created_at, consent, client_name, other_party, text)
VALUES ('IMPORTED', 'waiting', 'file', '2027-01-01 00:00:00', 0, 'Ada Okafor', '',
  'My ex said he will kill me, and took my zither.');
CREATE TEMP VIEW threat AS SELECT id FROM intake_request WHERE reference = 'DEMO-THREAT';
DELETE FROM learning_suggestion_areas WHERE suggestion_id IN threat;
DELETE FROM learning_suggestion WHERE request_id IN threat;
DELETE FROM guidance_reading WHERE request_id IN threat;
UPDATE desk_case SET meaning_read = 0 WHERE request_id IN threat;
UPDATE jobs_job SET state = 'queued', ended_at = NULL
  WHERE id IN (SELECT max(id) FROM jobs_job GROUP BY task) AND task NOT LIKE '%debiasing';
INSERT INTO desk_event (request_id, at, what, note)
  SELECT id, '2027-01-01 00:00:00', 'Closed: conflict of interest', '' FROM threat;
"""
CARRY_ON = """
import json
from triage.desk import search
from triage.intake.backlog import Backlog
from triage.jobs import housekeeping, runs
from triage.jobs.registry import TASKS

Step.objects.filter(stage="redaction").update(status="done")  # Its model is slow to load.
queued = list(Job.objects.filter(state="queued").values_list("pk", flat=True))
housekeeping.start_due(["suggestions", "background"])
while job := Job.objects.filter(state="queued").order_by("sent_at").first():
    runs.run(job.pk)
    housekeeping.start_due(["suggestions", "background"])
imported, threat = (Request.objects.get(reference=it) for it in ("IMPORTED", "DEMO-THREAT"))
print(json.dumps({
    "queued": len(queued),
    "unknown tasks": sorted({*Job.objects.values_list("task", flat=True)} - {*TASKS}),
    "unfinished": list(Job.objects.exclude(state="done").values_list("task", "error")),
    "waiting": list(Step.objects.exclude(status="done").values_list("stage", "request__reference")),
    "flags": [flag.kind for flag in imported.flags.all()],
    "scored": [hasattr(it, "suggestion") for it in (imported, threat)],
    "ranked": Reading.objects.filter(pk=threat.pk).exists(),
    "found": [it.reference for it in Request.objects.filter(pk__in=search.matching("zither"))],
    "named": NameKey.objects.filter(request=imported).exists(),
    "kinds": sorted({*Event.objects.values_list("kind", flat=True)}),
    "notes": Event.objects.filter(kind="note").count(),
}))
"""
DECIDED = """
CREATE TEMP VIEW threat AS SELECT id FROM intake_request WHERE reference = 'DEMO-THREAT';
INSERT INTO desk_flag (request_id, kind, spans, raised_at, cleared_by_id)
  SELECT id, 'detention', '[]', '2027-01-01 00:00:00', NULL FROM threat UNION
  SELECT id, 'self_harm', '[[0, 5]]', '2027-01-01 00:00:00', 1 FROM threat;
INSERT INTO desk_event (request_id, at, by_id, what, note)
  SELECT id, '2027-01-01 00:00:00', 1, 'Raised the flag “Detention”', '' FROM threat;
"""
UPGRADED = """
import json
from triage.desk import findings
from triage.nlp.screening import Assessment

threat = Request.objects.get(reference="DEMO-THREAT")
level, queued = threat.case.level, Case.objects.filter(open=True)
again = Step.objects.filter(stage__in=["words", "meaning"], status="waiting")
accepted = Case.objects.filter(state="accepted")  # Their deadlines are read again too.
with findings.locked([threat.pk]) as held:
    held[threat.pk].take(Assessment([], [], 0.0))
print(json.dumps({
    "level": level,
    "screened again": again.count() == 2 * queued.count() + accepted.count() > 2,
    "ungraded": Case.objects.filter(priority_key=0).count(),
    "flags": dict(threat.flags.values_list("kind", "verdict")),
    "hints": [hint.kind for hint in threat.hints.all()],
    "tally": threat.flags.tally(),
}))
"""


def left_as(script, home):
    shutil.unpack_archive(Path(__file__).parent / "0.1.0/data.tar.xz", home, filter="data")
    with closing(sqlite3.connect(home / "triage.sqlite3")) as database:
        database.executescript(script)


def test_cases_are_graded_and_screening_again_keeps_what_staff_decided(cli, tmp_path):
    left_as(DECIDED, tmp_path / "home")
    cli("export_person", "DEMO-THREAT")
    assert json.loads(cli("shell", "-v0", "-c", UPGRADED).stdout) == {
        "level": "now",
        "screened again": True,
        "ungraded": 0,
        "flags": {"detention": "", "self_harm": "cleared"},
        "hints": ["violence"],
        "tally": {"detention": [0, 0, 1, 0], "self_harm": [0, 0, 0, 0]},
    }


def test_queued_jobs_and_unread_imports_are_carried_on(cli, tmp_path):
    left_as(UNFINISHED, tmp_path / "home")
    assert "conflict of interest" not in cli("export_person", "DEMO-THREAT").stdout
    found = json.loads(cli("shell", "-v0", "-c", CARRY_ON).stdout)
    assert found.pop("queued") >= 10
    assert {"reviewed", "offered", "accepted", "closed_conflict"} <= set(found.pop("kinds"))
    assert found == {
        "unknown tasks": [],
        "unfinished": [],
        "waiting": [],
        "flags": ["violence"],
        "scored": [True, True],
        "ranked": True,
        "found": ["IMPORTED"],
        "named": True,
        "notes": 1,
    }


SET_UP = """
UPDATE desk_deadlinerules SET day_first = 0;
INSERT INTO desk_timelimit (name, days, triggers, source)
  VALUES ('Injury', 30, 'hurt my back, injured', 'An Act');
INSERT INTO intake_request
  (reference, status, source, created_at, consent, client_name, other_party, text)
VALUES ('IMPORTED', 'waiting', 'file', '2027-01-01 00:00:00', 0, 'Maria De Luca', '',
  'I was injured yesterday.');
"""
DATES_AND_NAMES = """
import json
from triage.desk import conflicts
from triage.intake.backlog import Backlog
from triage.nlp.deadlines import DEFAULT_LIMITS

found = [it.other.reference for it in conflicts.search("Maria Deluca")]
Backlog("words").take_turn(60)
imported, dismissed, cleared = (
    Request.objects.get(reference=it) for it in ("IMPORTED", "DEMO-DEADLINE", "DEMO-CONFLICT")
)
limit = TimeLimit.objects.get(name="Unfair dismissal claim")
print(json.dumps({
    "found": found,
    "still to clear": [it.other.reference for it in conflicts.Check(cleared).closest],
    "day first": DateOrder.load().day_first,
    "added": TimeLimit.objects.count() - len(DEFAULT_LIMITS),
    "renewed": limit.spec.triggers == DEFAULT_LIMITS[0].triggers and limit.shipped,
    "imported": [imported.received, *imported.deadlines.values_list("limit", "unanchored")],
    "dated": dismissed.received is not None,
    "decided": [*dismissed.deadlines.values_list("limit", "state")],
}))
"""


def test_limits_dates_and_clearances_are_kept_and_names_are_indexed_again(cli, tmp_path):
    left_as(SET_UP, tmp_path / "home")
    cli("export_person", "IMPORTED")
    assert json.loads(cli("shell", "-v0", "-c", DATES_AND_NAMES).stdout) == {
        "found": ["IMPORTED"],
        "still to clear": ["DEMO-AGAIN"],
        "day first": False,
        "added": 1,
        "renewed": True,
        "imported": [None, ["Injury", True]],
        "dated": True,
        "decided": [["Unfair dismissal claim", "confirmed"]],
    }
