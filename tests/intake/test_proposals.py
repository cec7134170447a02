import io
import json
import re
from unittest.mock import Mock

import pytest
from django.core.management import call_command

from tests.factories import make_request
from triage.intake import proposals, release
from triage.intake.arrival import receive
from triage.intake.backlog import Backlog
from triage.intake.drafts import Draft
from triage.intake.models import Release

pytestmark = pytest.mark.django_db

TEXT = "😭 my boss at fresh start sacked me. Call 0412 345 678."
REDACTED = r"😭 my boss at \[\w+ 1\] sacked me\. Call \[PHONE 1\]\."


def test_a_new_request_gets_a_proposal_that_uses_its_names(run_stages, monkeypatch):
    find = Mock(wraps=proposals.redactor().find)
    monkeypatch.setattr(proposals.redactor(), "find", find)
    receive(by=None, source="api", text=TEXT, other_party="Fresh Start", consent=True)
    run_stages("redaction")
    assert re.fullmatch(REDACTED, Release.objects.get(state="proposed").text)
    find.assert_called_once_with([TEXT], [["Fresh Start"]])
    assert not Backlog("redaction").steps().exists()


def test_a_late_proposal_does_not_replace_a_persons_work(intake):
    request = make_request(TEXT)
    release.save(request, Draft(TEXT, [], "Sacked."), revision=0, by=intake, release=True)
    proposals.propose([request])
    assert Release.objects.get(state="released").text == "Sacked."


def test_a_story_that_the_model_cannot_read_is_left_to_staff(run_stages):
    request = make_request("a " * 30_000)
    run_stages("redaction")
    assert request.steps.get(stage="redaction").status == "failed"
    assert Draft.of(request, Release.objects.get(text="")).text == request.text


def test_redact_prints_texts_and_offsets_into_the_input(file_of):
    output = io.StringIO()
    call_command("redact", file_of(f"id,text,other_party\n7,{TEXT},Fresh Start\n"), stdout=output)
    result = json.loads(output.getvalue())
    assert result["id"] == "7" and re.fullmatch(REDACTED, result["text"])
    assert [TEXT[s["start"] : s["end"]] for s in result["spans"]] == ["fresh start", "0412 345 678"]
    assert result["spans"][1]["kind"] == "phone"
