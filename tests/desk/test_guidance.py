from playwright.sync_api import expect

from tests.factories import make_request
from triage.guidance.models import Entry, Reading

BOND = "How do I get my rental bond back from my landlord?"


def test_staff_attach_ranked_and_searched_guidance(page_for, intake, run_stages, check_accessible):
    Entry.objects.create(question=BOND, answer="Ask the bond authority to repay it.")
    Entry.objects.create(question="Can I be sacked while sick?", answer="Not for a short illness.")
    request, page = make_request(), page_for(intake, viewport={"width": 390, "height": 844})
    page.goto(f"/requests/{request.pk}/")
    expect(page.get_by_text("Looking for guidance")).to_be_visible()
    run_stages("guidance")
    page.get_by_role("button", name="Attach").click()
    expect(page.get_by_role("button", name="Take off")).to_be_in_viewport()
    check_accessible(page)

    page.get_by_role("link", name="Find other guidance").click()
    page.get_by_label("Words").fill("sacked")
    page.get_by_role("button", name="Search").click()
    check_accessible(page)
    page.get_by_role("button", name="Attach").click()
    page.get_by_role("link", name="Referral sheet").click()
    expect(page.get_by_role("heading", level=2)).to_have_text([BOND, "Can I be sacked while sick?"])
    assert "heater" not in page.content()
    check_accessible(page)


def test_the_api_attaches_and_takes_off(api):
    entry, url = Entry.objects.create(question=BOND, answer="Ask."), "/api/v1/requests/a/"
    make_request(reference="a")
    for action, attached in ("attach", [True]), ("attach", [True]), ("detach", []):
        assert api.post(f"{url}{action}-guidance/", {"entry": entry.pk}).status_code == 200
        offered = api.get(f"{url}context/").json()["help"]["guidance"]
        assert [it["attached"] for it in offered] == attached


def test_a_blind_review_has_its_summary_but_no_guidance(page_of, blind_share):
    blind_share(1)
    entry, request = Entry.objects.create(question=BOND, answer="Ask."), make_request()
    Reading.objects.create(request=request, summary="In short.", matches=[entry.pk])
    page = page_of(request).text
    assert "Machine-written summary" in page and "In short." in page and request.text in page
    assert BOND not in page
