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
from triage.jobs import housekeeping, running
from triage.jobs.registry import TASKS

Step.objects.filter(stage="redaction").update(status="done")  # Its model is slow to load.
queued = list(Job.objects.filter(state="queued").values_list("pk", flat=True))
housekeeping.start_due(["suggestions", "background"])
while job := Job.objects.filter(state="queued").order_by("sent_at").first():
    running.run(job.pk)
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


def test_queued_jobs_and_unread_imports_are_carried_on(cli, tmp_path):
    shutil.unpack_archive(
        Path(__file__).parent / "0.1.0/data.tar.xz", tmp_path / "home", filter="data"
    )
    with closing(sqlite3.connect(tmp_path / "home/triage.sqlite3")) as database:
        database.executescript(UNFINISHED)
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
