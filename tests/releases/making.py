"""What scripts/make-release-fixture runs. Stories are model-written, and annotators simulated."""

import json
import tarfile
import tomllib
from pathlib import Path

from allauth.mfa.totp.internal.auth import TOTP, generate_totp_secret
from django.apps import apps
from django.conf import settings
from django.core.files.base import ContentFile
from django.db import connection

from annotation import rulings, summary
from annotation.importing import import_annotations
from annotation.models import Policy
from reporting.experiments import tasks as experiments
from reporting.experiments.models import Experiment
from reporting.tasks import start_comparison
from tests.factories import NOT_LEGAL, PASSWORD, area, keep_areas, make_user, sample_stories
from triage.accounts.invitations import issue_links
from triage.accounts.models import SignInPolicy, Token
from triage.areas.models import Area
from triage.core.commands import prepare
from triage.core.progress import silent
from triage.desk import conflicts, referrals, reviews
from triage.guidance.library import import_guidance
from triage.guidance.models import Entry
from triage.intake import uploads
from triage.intake.importing import import_requests
from triage.intake.models import Group, Request
from triage.jobs import housekeeping, runs
from triage.jobs.models import Job, Queue, State
from triage.learning import gate
from triage.learning.models import Embedding, ModelVersion, Retraining, TierSettings
from triage.learning.serving import Classifier
from triage.learning.training import train_now
from triage.service import demo
from triage.service.backup import back_up, rows
from triage.service.demo import desk, filling
from triage.service.demo.sign_in import person
from triage.service.privacy import erasure
from triage.service.privacy.models import Retention
from triage.tables import jsonl_chunks

HERE = Path(__file__).parent
AREAS = (desk.HOUSING, desk.WORK, desk.DEBT, desk.FAMILY, desk.NEIGHBOURS, NOT_LEGAL)
ODD = 'Zoë said "no" \\ 100%\nand kept my bond 😟'
UNSEEN = [
    "The agent will not give back my bond, though the flat was spotless.",
    "My boss cut my shifts, and now I cannot make the payments on my loan.",
    "We split up in March and cannot agree on where the children will live.",
    "The tree next door is lifting my driveway.",
]


def make():
    prepare()
    admin = make_user("admin", "intake", email="owner@example.org")
    _add_stories(admin)
    gate.switch(train_now(ModelVersion(created_by=admin), silent), admin, "The first version.")
    _use_the_rest(admin)
    _work()
    Embedding.objects.filter(request=None).delete()  # A cache, and larger than all the rest.
    version = tomllib.loads(Path("pyproject.toml").read_text())["project"]["version"]
    _store(HERE / version, Token.issue(admin, "Tests"))


def _table(records):
    file = settings.HOME / "table.jsonl"
    file.write_text("".join(jsonl_chunks(records)), "utf-8")
    return file


def _add_stories(admin):
    keep_areas(*AREAS)
    for it in Area.objects.all():  # To keep the fixture small.
        it.examples = it.examples[:5]
        it.save()
    stories = dict(enumerate([(ODD, [desk.HOUSING]), *sample_stories(49, AREAS)]))
    groups = [Group.objects.first().name]
    texts = [
        {"id": f"R{n}", "text": text, "groups": groups * (n % 2)}
        for n, (text, _) in stories.items()
    ]
    import_requests(_table(texts), released=True, progress=silent)
    votes = [
        {"request_id": f"R{n}", "annotator": f"Simulated {k}", "area": name, "confidence": 60 + k}
        for n, (_, names) in stories.items()
        for name in names
        for k in (10, 20, 30)
    ]
    import_annotations(_table(votes), silent)
    for n, (_, names) in list(stories.items())[:12]:
        reviews.decide(_request(f"R{n}"), admin, [*map(area, names)], 0, reviews.Shown())
    rulings.rule(_request("R0").pk, [area(desk.HOUSING)], admin)
    erasure.erase(Request.objects.filter(reference="R49"), admin)


def _use_the_rest(admin):
    import_guidance(Path(demo.__file__).with_name("guidance.csv"))
    filling.open_public_form()
    desk.fill()
    conflicts.clear(_request("DEMO-CONFLICT"), admin, [_request("DEMO-CLIENT")], "Someone else.")
    referrals.attach(_request("DEMO-BLIND"), admin, Entry.objects.first())
    uploads.accept(ContentFile(f"text\n{UNSEEN[0]}\n".encode(), "new.csv"), False, admin)
    TOTP.activate(person("lawyer"), generate_totp_secret())
    issue_links([person("annotator")], admin)
    for chosen in Policy(maximum=5), Retention(days=36_500), Retraining(after_labels=500):
        chosen.save()
    SignInPolicy().save()
    TierSettings(minimum=5).save()
    summary.figures.refresh()
    start_comparison(admin)
    trial = Experiment.objects.create(
        recipe="fast", schemes=["majority"], folds=2, runs=1, created_by=admin
    )
    experiments.start(trial, admin)


def _request(reference):
    return Request.objects.get(reference=reference)


def _work():
    """Do what the workers would, until nothing is left."""
    waiting = Job.objects.filter(state=State.QUEUED).order_by("sent_at")
    while True:
        housekeeping.start_due(Queue.values)
        if not (job := waiting.first()):
            break
        runs.run(job.pk)
    failed = Job.objects.exclude(state=State.DONE).values_list("title", "error")
    assert not failed, list(failed)


def _store(folder, token):
    folder.mkdir(exist_ok=True)
    (folder / "backup.zip").unlink(missing_ok=True)
    counts = {
        name: note.rows for name, note in back_up(folder / "backup.zip", keys=[]).tables.items()
    }
    expected = {
        "rows": counts,
        "admin": {"email": "owner@example.org", "password": PASSWORD, "token": token},
        "story": {"id": "R0", "text": ODD, "area": desk.HOUSING},
        "probabilities": {
            text: {it.name: p for it, p in result.probabilities.items()}
            for text, result in zip(UNSEEN, Classifier().classify(UNSEEN), strict=True)
        },
    }
    (folder / "expected.json").write_text(json.dumps(expected, indent=1) + "\n")
    connection.cursor().execute("VACUUM")
    connection.close()
    with tarfile.open(folder / "data.tar.xz", "w:xz") as packed:
        for name in "triage.sqlite3", "files", "erasures.jsonl":
            packed.add(settings.HOME / name, name)
    size = sum(file.stat().st_size for file in folder.iterdir())
    empty = sorted(name for name in rows.tables(apps) if not counts.get(name))
    print(f"Wrote {folder}: {size:,} bytes. Empty tables: {', '.join(empty)}.")
