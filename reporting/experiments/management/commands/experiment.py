from argparse import ArgumentParser
from typing import Any

from reporting.experiments import tasks
from reporting.experiments.forms import FOLDS, RUNS, ExperimentForm
from reporting.experiments.models import Experiment, Variation
from triage.core import commands
from triage.core.errors import Refused
from triage.intake.models import Scheme
from triage.nlp.recipes import RECIPES

DEFAULTS = {"recipe": "fast", "schemes": Scheme.values, "folds": FOLDS, "runs": RUNS}
RECIPE_SETTINGS = ("encoder", "epochs")
DESIGN = (*DEFAULTS, "variations", "seed", *RECIPE_SETTINGS)


class Command(commands.Command):
    help = "Compare label sets, baselines and variations by repeated cross-validation."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        several: dict[str, Any] = {"nargs": "+", "action": "extend"}
        add("--recipe", choices=RECIPES, help="default: fast")
        add("--scheme", dest="schemes", choices=Scheme.values, help="default: all", **several)
        add("--variation", dest="variations", choices=Variation.values, **several)
        add("--folds", type=int, metavar="N", help=f"default: {FOLDS}")
        add("--runs", type=int, metavar="N", help=f"default: {RUNS}")
        add("--seed", type=int, metavar="N", help="fixes the folds and the baselines; default: 0")
        add("--encoder", help="a Hugging Face model name or a folder; default: the recipe's own")
        add("--epochs", type=int, metavar="N", help="the most epochs, for the bert recipe")
        add("--processes", type=int, metavar="N", help="default: one for each core")
        add("--resume", type=int, metavar="NUMBER", help="finish an experiment, or print it again")

    def handle(self, *, resume: int | None, processes: int | None, **options: Any) -> None:
        from reporting.experiments import results
        from triage.tables import write_table

        if processes is not None and processes < 1:
            raise Refused("--processes must be at least 1.")
        design = {name: options[name] for name in DESIGN if options[name] is not None}
        experiment = _create(design) if resume is None else _find(resume, design)
        if not experiment.finished:
            self.say(
                f"{experiment}: {len(experiment.missing())} of {experiment.total} folds to run. "
                f"If it stops, carry on with: legal-triage experiment --resume {experiment.pk}"
            )
            tasks.run_in_foreground(experiment, self.progress, processes)
        for sentence in (*results.findings(experiment), *experiment.notes):
            self.say(sentence)
        write_table(self.stdout, "csv", results.COLUMNS, results.table(experiment))


def _create(design: dict[str, Any]) -> Experiment:
    from reporting.experiments.dataset import check

    form = ExperimentForm(DEFAULTS | design)
    for name, errors in form.errors.items():
        raise Refused(f"--{name}: {errors[0]}")
    if not 0 <= design.get("seed", 0) < 2**31:
        raise Refused(f"--seed must be from 0 to {2**31 - 1}.")
    if "epochs" in design and form.cleaned_data["recipe"] != "bert":
        raise Refused("--epochs applies only to --recipe bert.")
    extras = {name: design[name] for name in ("seed", *RECIPE_SETTINGS) if name in design}
    experiment = form.unsaved(**extras)
    check(experiment)
    experiment.save()
    return experiment


def _find(number: int, design: dict[str, Any]) -> Experiment:
    if design:
        raise Refused("An experiment keeps its settings, so --resume takes only --processes.")
    if experiment := Experiment.objects.filter(pk=number).first():
        return experiment
    raise Refused(f"There is no experiment {number}.")
