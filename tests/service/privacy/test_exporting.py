import pytest

from tests.desk.steps import offered
from tests.factories import make_request, make_user
from triage.core.errors import Conflict
from triage.desk import cases, conflicts, matters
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
