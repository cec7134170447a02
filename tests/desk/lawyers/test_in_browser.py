from playwright.sync_api import expect

from tests.factories import make_user
from triage.desk import matters
from triage.desk.models import Matter
from triage.intake.models import Contact

PHONE = {"viewport": {"width": 390, "height": 800}}


def press(page, name):
    page.get_by_role("button", name=name).click()


def unfold(page, name):
    page.locator("summary", has_text=name).click()


def test_staff_and_two_lawyers_at_once(page_for, matter, lawyer, intake, check_accessible):
    second = make_user("lawyer", name="Noor Tarrant")
    desk, first, theirs = page_for(intake), page_for(lawyer), page_for(second, **PHONE)
    old_desk, old_tab = desk.context.new_page(), theirs.context.new_page()
    old_desk.goto(f"/requests/{matter.request_id}/")

    first.goto(f"/matters/{matter.pk}/")
    press(first, "Show the names")
    expect(first.get_by_text("Max Quibell")).to_be_visible()
    first.get_by_label("Note for the intake team").fill("My firm acts for him.")
    unfold(first, "Decline")
    press(first, "Yes, decline it")
    expect(first.get_by_text("You have no matters")).to_be_visible()

    desk.goto(f"/requests/{matter.request_id}/?tab=offer")
    desk.get_by_label("Noor Tarrant").check()
    unfold(desk, "Add a message")
    desk.get_by_label("Message for the lawyer").fill("Ada is free on Fridays.")
    press(desk, "Offer it")
    expect(desk.get_by_role("alert")).to_contain_text("Reword it without “Ada”")
    desk.get_by_label("Message for the lawyer").fill("She is free on Fridays.")
    desk.get_by_role("button", name="Offer it").dblclick()
    expect(desk.get_by_text("has not answered")).to_be_visible()

    for page in (old_tab, theirs):
        page.goto(f"/matters/{Matter.objects.live().get().pk}/")
    press(theirs, "Accept")
    expect(theirs.get_by_text("0491 570 006")).to_be_visible()
    unfold(old_tab, "Decline")
    press(old_tab, "Yes, decline it")
    unfold(old_desk, "Take it back")
    press(old_desk, "Take it back")
    for page in (old_tab, old_desk):
        expect(page.get_by_role("alert")).to_contain_text("Nothing was saved")

    Contact.objects.update(safe_channels=["text"])
    matters.tell_lawyer(matter.request, intake, "He answers her phone.")
    theirs.goto("/matters/")
    theirs.get_by_role("link", name="Ada Okafor").click()
    expect(theirs.locator(".changes")).to_contain_text("Phone callNot safe")
    unfold(theirs, "Finish it")
    check_accessible(theirs)
    press(theirs, "I have read this")
    theirs.get_by_role("link", name="Print the intake record").click()
    check_accessible(theirs)
    theirs.get_by_role("link", name="Back to the matter").click()
    unfold(theirs, "Finish it")
    theirs.get_by_label("Advice given").check()
    theirs.get_by_label("Hours that you spent", exact=True).fill("1,5")
    press(theirs, "Yes, it is finished")
    expect(theirs.get_by_text("Your time: 1 h 30 min")).to_be_visible()
    theirs.go_back()
    expect(theirs.get_by_text("You can no longer open it")).to_be_visible()
