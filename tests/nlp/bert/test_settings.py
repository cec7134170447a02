import subprocess
import sys

import pytest

from triage.core.errors import ModelError
from triage.nlp.bert.settings import Settings


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("epoch", 3),
        ("epochs", 0),
        ("epochs", 2.5),
        ("epochs", True),
        ("dropout", "0.1"),
        ("dropout", 1),
        ("learning_rate", float("nan")),
        ("seed", -1),
        ("encoder", " "),
        ("encoder", None),
    ],
)
def test_a_bad_setting_is_refused_by_name(name, value):
    with pytest.raises(ModelError, match=f"'{name}'"):
        Settings.parse({name: value})


def test_overrides_leave_the_rest_of_the_papers_preset():
    settings = Settings.parse({"dropout": 0})
    assert (settings.dropout, settings.batch_size, settings.epochs) == (0, 32, 50)


def test_what_pages_import_loads_no_model_library():
    code = (
        "import sys, triage.nlp.bert.settings, triage.nlp.devices, triage.nlp.hub, "
        "triage.nlp.evaluation.metrics; "
        "print({'torch', 'transformers', 'sklearn'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
