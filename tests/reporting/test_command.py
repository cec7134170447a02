import io
import json

import pytest
from django.core.management import call_command

from tests.reporting.steps import SENIORS, biased_service, by_name, make_measured
from triage.core.errors import Refused
from triage.intake.models import Group


def report(*arguments):
    output = io.StringIO()
    call_command("report", *arguments, stdout=output, stderr=io.StringIO())
    return output.getvalue()


def test_a_new_installation_reports_on_its_day_one_model(db):
    printed = json.loads(report("--format", "json"))
    assert (printed["overall"]["requests"], printed["overall"]["f1"]) == (0, None)
    assert [area["tier"] for area in printed["areas"]] == [None] * 33
    groups = {(group["n"], group["f1"], group["verdict"]) for group in printed["groups"]}
    assert groups == {(None, None, "too few")}


def test_a_stale_report_is_worked_out_again_in_the_foreground(db):
    make_measured(*biased_service(150))
    assert by_name(json.loads(report())["groups"])[SENIORS]["n"] == 100
    Group.objects.filter(name=SENIORS).update(name="Over 65")
    assert ",Over 65,100,worse," in report("--format", "csv", "--table", "groups")
    assert report("--format", "csv").startswith("id,name,tier,")


def test_an_unknown_version_is_refused(db):
    with pytest.raises(Refused, match="no trained model version 7"):
        report("--model", "7")
