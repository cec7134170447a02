import csv
import io
import os
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress

import pytest
import torch
from django.core.management import call_command
from transformers import AutoModel, AutoTokenizer

from reporting.experiments.models import Experiment
from tests.serving import wait_for
from triage.core.errors import ModelError, Refused
from triage.nlp.hub import fetch


@pytest.fixture
def imported(cli, tmp_path, stories):
    """The stories, in the data folder of `cli`."""
    areas, requests = tmp_path / "areas.csv", tmp_path / "requests.csv"
    names = dict.fromkeys(name for _, name in stories)
    lines = [f"{name},Problems of {name}.,Theme {n // 2}" for n, name in enumerate(names)]
    areas.write_text("\n".join(["name,description,theme", *lines]))
    requests.write_text("\n".join(["text,areas", *map(",".join, stories)]))
    cli("load_areas", areas)
    cli("import_requests", requests, "--released")


def test_the_command_runs_folds_in_several_processes_and_prints_csv(cli, imported):
    options = "--folds 2 --runs 2 --processes 2 --scheme majority --variation theme validation"
    result = cli("experiment", *options.split())
    rows = list(csv.DictReader(io.StringIO(result.stdout)))
    assert [(row["system"], row["variation"]) for row in rows] == [
        ("majority", ""),
        ("random", ""),
        ("shuffle", ""),
        ("most frequent one", ""),
        ("most frequent two", ""),
        ("majority", "theme"),
    ]
    assert {(row["texts"], row["folds_finished"]) for row in rows} == {("36", "4")}
    assert float(rows[0]["f1_low"]) > float(rows[1]["f1_high"])
    assert "Validating on majority labels was left out" in result.stderr
    assert cli("experiment", "--resume", 1).stdout == result.stdout


@pytest.fixture
def launch(cli):
    """Start a real command, and kill it and its processes when the test ends."""
    started = []

    def launch(line):
        command = [sys.executable, "-m", "triage", *line.split()]
        options = {"stderr": subprocess.PIPE, "text": True, "start_new_session": True}
        started.append(subprocess.Popen(command, env=cli.environment, **options))
        return started[-1]

    yield launch
    for process in started:
        with process, suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)


def test_real_commands_take_over_from_each_other_and_a_killed_one_stays_stopped(
    cli, imported, launch, tmp_path
):
    def sql(query):
        with closing(sqlite3.connect(tmp_path / "home/triage.sqlite3", 60)) as database, database:
            return [row[0] for row in database.execute(query)]

    def folds():
        return sql("SELECT count(*) FROM experiments_fold")[0]

    def states():
        return sql("SELECT state FROM jobs_job WHERE task LIKE 'experiments.%' ORDER BY id")

    def status():
        return cli("shell", "-v", 0, "-c", "print(Experiment.objects.get().status)").stdout.strip()

    first = launch("experiment --folds 30 --runs 20 --scheme majority --processes 2")
    wait_for(folds)
    # Left to run, it might finish before the second command had started.
    with closing(sqlite3.connect(tmp_path / "home/triage.sqlite3", 60)) as database:
        database.execute("BEGIN IMMEDIATE")  # Nothing is suspended in the middle of a write.
        os.killpg(first.pid, signal.SIGSTOP)
    second = launch("experiment --resume 1 --processes 1")
    wait_for(lambda: states() == ["cancelled", "running"])
    os.killpg(first.pid, signal.SIGCONT)
    before = folds()
    wait_for(lambda: folds() > before)
    second.kill()
    assert "carried on somewhere else" in first.communicate()[1]
    assert (first.returncode, states()) == (1, ["cancelled", "running"])

    kept = folds()
    sql("UPDATE jobs_job SET heartbeat_at = datetime(heartbeat_at, '-30 seconds')")
    assert status() == "stopped"
    launch("worker --queue training")
    wait_for(lambda: states() != ["cancelled", "running"])
    assert (states(), status(), folds()) == (["cancelled", "cancelled"], "stopped", kept)


@pytest.fixture
def small_encoder(tmp_path, settings):
    """The first layer of a real encoder, on one thread, as steps this small only wait for more."""
    source, threads = fetch(settings.ENCODER), torch.get_num_threads()
    AutoModel.from_pretrained(source, num_hidden_layers=1).save_pretrained(tmp_path)
    AutoTokenizer.from_pretrained(source).save_pretrained(tmp_path)
    torch.set_num_threads(1)
    yield str(tmp_path)
    torch.set_num_threads(threads)


def test_bert_validates_on_majority_labels_when_asked(labelled, fits, small_encoder):
    for request in labelled:
        labels = request.labels
        labels.annotator = {area: 0.8 * weight for area, weight in labels.majority.items()}
        labels.save()
    options = (
        "--recipe bert --epochs 1 --folds 3 --runs 1 --scheme annotator --variation validation"
    )
    output = io.StringIO()
    call_command("experiment", *options.split(), "--encoder", small_encoder, stdout=output)
    assert [data.validation_targets is not None for data in fits] == [False, True] * 3
    assert (fits[1].targets.max(), fits[1].validation_targets.max()) == pytest.approx((0.8, 1))
    assert output.getvalue().splitlines()[-1].startswith("annotator,validation,36,3,")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("", "needs at least 30 different texts.* has 0"),
        ("--folds 1", "--folds: .* 2"),
        ("--runs 21", "--runs: .* 20"),
        ("--seed -1", "--seed"),
        ("--processes 0", "--processes"),
        ("--epochs 2", "only to --recipe bert"),
        ("--recipe bert --epochs 0", "'epochs' must be"),
        ("--resume 7", "no experiment 7"),
        ("--resume 7 --runs 3", "keeps its settings"),
    ],
)
def test_a_refusal_names_its_cause_and_stores_nothing(db, options, cause):
    with pytest.raises((Refused, ModelError), match=cause):
        call_command("experiment", *options.split())
    assert not Experiment.objects.exists()
