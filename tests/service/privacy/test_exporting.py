import json
from io import StringIO

import pytest
from django.core.management import call_command

from tests.desk.steps import offered
from tests.factories import HOUSING, STORY, make_request, make_user
from tests.pages import Page
from triage.core.errors import Conflict
from triage.desk import cases, conflicts, matters
from triage.desk.models import Event
from triage.service.privacy import personal_data


def test_an_export_does_not_hint_that_the_other_side_has_asked_for_help(intake):
    matter = offered(make_user("lawyer"), other_party="Ada Okafor")
    request, other = matter.request, make_request(client_name="Ada Okafor")
    with pytest.raises(Conflict):
        matters.accept(matter)
    conflicts.clear(request, intake, [other], "Someone else of that name.")
    cases.close(request, intake, "conflict", "Sent the list of other services.")
    exported = personal_data.as_json(personal_data.export(request, intake))
    assert "conflict" not in exported.lower()
    assert "Sent the list of other services." in exported


def test_their_copy_is_in_plain_words_and_tells_of_nobody_else(intake, client_for):
    lawyer = make_user("lawyer")
    matter = offered(lawyer, "My <b>bond</b> is gone.", client_name="Kim", other_party="Ada Okafor")
    request, other = matter.request, make_request(client_name="Ada Okafor", reference="OTHER-1")
    cases.log(request, lawyer, Event.Kind.NAMES_DISCLOSED)
    with pytest.raises(Conflict):
        matters.accept(matter)
    conflicts.clear(request, intake, [other], "Someone else of that name.")
    cases.add_note(request, intake, "Rang on Monday.")
    cases.add_note(request, intake, "Her neighbour asked us too.")
    cases.close(request, intake, "conflict", "We act for Ada.")

    page = Page(client_for(intake), f"/requests/{request.pk}/privacy/copy/")
    cases.add_note(request, intake, "Written after the page was drawn.")
    copy = page.send(note=page.forms[0].values["note"][:1]).text
    for told in (
        *("My &lt;b&gt;bond", "Rang on Monday.", "We closed your request.", HOUSING),
        *("Lawyers whom we asked", "Staff who take in requests", "You have not agreed"),
    ):
        assert told in copy
    for untold in (
        *("conflict", "other-1", "we act for", "neighbour", "written after", "someone else"),
        *(lawyer.name.lower(), intake.name.lower(), "desk_", "<link", "<script", "<input"),
    ):
        assert untold not in copy.lower()
    assert "conflict" not in personal_data.as_json(personal_data.export(request, None)).lower()


def test_the_command_prints_the_readable_copy(intake):
    cases.add_note(request := make_request(), intake, "Rang on Monday.")

    def printed(*options):
        call_command("export_person", request.reference, *options, stdout=(out := StringIO()))
        return out.getvalue()

    assert json.loads(printed())["request"]["text"] == STORY
    assert STORY in printed("--readable") and "Rang on Monday." in printed("--readable")
    assert "Rang" not in printed("--readable", "--without-notes")
