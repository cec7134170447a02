from django.core.management import call_command
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone

from reporting.experiments import tasks
from reporting.experiments.models import Experiment


def test_an_experiment_that_a_command_of_0_1_0_left_running_can_be_carried_on(transactional_db):
    call_command("migrate", "experiments", "0001", verbosity=0)
    try:
        old = MigrationLoader(connection).project_state(("experiments", "0001_initial")).apps
        left = old.get_model("experiments.Experiment").objects.create(
            recipe="fast",
            schemes=["majority"],
            folds=3,
            runs=1,
            claim="a" * 32,
            heartbeat_at=timezone.now(),
        )
        left.finished_folds.create(number=1, cpu_seconds=1, outcomes=b"kept")
    finally:
        call_command("migrate", verbosity=0)
    experiment = Experiment.objects.get()
    assert (experiment.status, experiment.missing()) == ("stopped", [0, 2])
    assert bytes(experiment.finished_folds.get().outcomes) == b"kept"
    tasks.start(experiment)
    assert Experiment.objects.get().status == "running"
