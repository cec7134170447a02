import csv
import io

import pytest
import torch
from django.core.management import call_command
from transformers import AutoModel, AutoTokenizer

from reporting.experiments.models import Experiment
from triage.core.errors import ModelError, Refused
from triage.nlp.hub import fetch


def test_the_command_runs_folds_in_several_processes_and_prints_csv(cli, tmp_path, stories):
    areas, requests = tmp_path / "areas.csv", tmp_path / "requests.csv"
    names = dict.fromkeys(name for _, name in stories)
    lines = [f"{name},Problems of {name}.,Theme {n // 2}" for n, name in enumerate(names)]
    areas.write_text("\n".join(["name,description,theme", *lines]))
    requests.write_text("\n".join(["text,areas", *map(",".join, stories)]))
    cli("load_areas", areas)
    cli("import_requests", requests, "--released")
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
