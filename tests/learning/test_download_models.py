from io import StringIO

import pytest
from django.core.management import call_command

from triage.core.errors import ModelError
from triage.learning.serving import active_version


def test_every_model_is_tried_and_one_that_cannot_be_had_fails_it(db, settings, tmp_path):
    trained_with = settings.ENCODER
    active_version()
    names = ["ENCODER", "SCREENING_ENCODER", "NER_MODEL", "CASELESS_NER_MODEL", "SUMMARY_MODEL"]
    names.append("MULTILINGUAL_ENCODER")
    for name in names:
        (tmp_path / name).mkdir()
        setattr(settings, name, str(tmp_path / name))
    with pytest.raises(ModelError) as failed:
        call_command("download_models", stdout=(found := StringIO()))
    assert [name for name in names if f"/{name}'" in str(failed.value)] == names
    assert [line.split("\t")[0] for line in found.getvalue().splitlines()] == [trained_with]
