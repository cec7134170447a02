from playwright.sync_api import expect

from tests.desk.steps import case_of, hearing_in
from tests.factories import area, make_request, make_user
from triage.intake import release
from triage.intake.drafts import Draft
from triage.intake.models import PublicForm, Request

DEBT = "Banking and finance"
STORY = (
    "I am Noor Halvane and I have three credit cards that I cannot keep up with. Most of the debt "
    "is from when I was with my ex. He says he will kill me if I tell the bank. The collector "
    "rings every day and the interest keeps growing. Can I get it frozen?"
)
PHONE = {"viewport": {"width": 390, "height": 844}}


def test_from_the_public_form_to_a_lawyer_with_no_worker(page_for, intake, check_accessible):
    PublicForm(is_open=True).save()
    lawyer = make_user("lawyer", name="Lee Ashdown")
    area(DEBT).specialists.add(lawyer)
    make_request("A faulty fridge.", client_name="John Smith", reference="OLD-1")
    make_request(hearing_in(1))

    public = page_for(java_script_enabled=False, **PHONE)
    public.goto("/ask/")
    public.get_by_label("What is the problem?").fill(STORY)
    public.locator("[name=other_party]").fill("Jon Smyth")
    public.locator("[name=client_name]").fill("Noor Halvane")
    public.get_by_label("Phone number").fill("0491 570 156")
    public.locator("[name=safe_channels][value=text]").check()
    public.get_by_role("button", name="Send my request").click()
    reference = public.locator("#reference").inner_text()

    desk = page_for(intake, **PHONE)
    desk.goto("/requests/")
    top = desk.locator(".requests tbody tr").first
    expect(top).to_contain_text("Violence or abuse")
    top.get_by_role("link", name=reference).click()
    expect(desk.locator("mark")).to_have_text("He says he will kill me if I tell the bank.")
    desk.get_by_label("Add a note").press_sequentially("s1 sent a text")
    desk.get_by_role("button", name="Save the note").click()
    desk.get_by_role("checkbox", name=DEBT).check()
    desk.get_by_role("radio", name="Offer").check()
    desk.get_by_role("button", name="Save and choose a lawyer").click()
    expect(desk.get_by_text("s1 sent a text")).to_be_visible()
    expect(desk.get_by_role("button", name="Offer it")).to_have_count(0)
    check_accessible(desk)

    desk.get_by_label("may be our client John Smith").check()
    desk.get_by_label("Why it is not a conflict").fill("Our client is 80, and her ex is 30.")
    desk.get_by_role("button", name="Clear those ticked").click()
    expect(desk.get_by_role("link", name="check and release that text")).to_be_visible()
    request = Request.objects.get(reference=reference)
    release.save(request, Draft.of(request, None), revision=0, by=intake, release=False)
    desk.reload()
    desk.get_by_role("button", name="Release this text").click()
    expect(desk.get_by_text("The text is released")).to_be_visible()
    desk.get_by_label("Lee Ashdown").check()
    desk.get_by_role("button", name="Offer it").click()
    expect(desk.get_by_text("has not answered")).to_be_visible()

    theirs = page_for(lawyer, **PHONE)
    theirs.goto("/")
    theirs.locator(".matters").get_by_role("link").click()
    expect(theirs.get_by_text("I am [PERSON 1]")).to_be_visible()
    assert not any(secret in theirs.content() for secret in ("Halvane", "Smyth", "0491"))
    theirs.get_by_role("button", name="Accept").click()
    expect(theirs.get_by_text("0491 570 156")).to_be_visible()
    check_accessible(theirs)
    assert case_of(request).state == "accepted" and not request.consent
