"""What a lawyer is told, and not told, of things that were recorded apart from the brief."""

import pytest

from tests.pages import Page
from triage.desk import briefs, cases, editing, matters, parties
from triage.desk.models import Event, Matter
from triage.intake import release
from triage.intake.models import Release
from triage.intake.rewriting import add_to


def test_a_lawyer_is_warned_of_an_addition_and_of_a_new_opponent(matter, intake):
    matters.accept(matter)
    add_to(matter.request, intake, "She has moved to her aunt's.")
    assert [*briefs.read(Matter.objects.get()).changes] == ["Their story"]
    matters.acknowledge(matter)
    parties.add(matter.request, intake, name="Harbour Realty", role="other_party")
    assert briefs.read(Matter.objects.get()).changes == {
        "Other parties": "Max Quibell; Harbour Realty"
    }


@pytest.mark.parametrize(
    ("typed", "is_shown"),
    [("Haitian Creole", True), ("Dinka, ring 0491 570 156", False), ("Ask Bisi", False)],
)
def test_words_in_the_box_for_a_language_wait_for_acceptance(
    matter, intake, everything_seen, typed, is_shown
):
    editing.edit(matter.request, intake, {"language": typed})
    assert (typed in everything_seen()) == is_shown
    matters.accept(matter)
    assert typed in everything_seen()


@pytest.mark.parametrize(
    ("postcode", "text", "found"),
    [
        ("VIC 3056", "I live in ٣٠٥٦ and owe $3056, or 13056 in all.", ["٣٠٥٦"]),
        ("2026", "On 3 May 2026, May 4, 2026 and 5/5/2026.", []),
        ("SW1A 1AA", "Write to sw1a1aa.", ["sw1a1aa"]),
        ("none", "I have none.", []),
    ],
)
def test_a_released_text_that_holds_their_postcode_is_pulled_back(
    matter, intake, postcode, text, found
):
    Release.objects.update(text=text)
    editing.edit(matter.request, intake, {"postcode": postcode})
    assert [it.words for it in release.findings(matter.request, text)] == found
    assert (briefs.released_text(matter.request_id) is None) == bool(found)


def test_staff_are_told_that_a_correction_does_not_follow_a_hand_off(matter, intake, client_for):
    def corrected(times):
        page = Page(client_for(intake), f"/requests/{matter.request_id}/edit/")
        return page.send("", safe_times=times).followed().text

    assert "still has the old details" not in corrected("Mornings")
    cases.log(matter.request, None, Event.Kind.HANDED_OVER)
    assert "still has the old details" in corrected("Never after 3")
