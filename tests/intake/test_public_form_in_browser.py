import pytest
from playwright.sync_api import expect

from triage.intake import departures
from triage.intake.catalogues import NAMES, shipped
from triage.intake.models import PublicForm, Request
from triage.service.demo.filling import open_public_form

STORY = "My ex took my car\nand I AM afraid."
PHONE = {"viewport": {"width": 390, "height": 800}}
IS_IN_THE_CLEAR = """element => {
    const top = element.getBoundingClientRect().top;
    const bar = document.querySelector(".bar").getBoundingClientRect();
    return bar.top === 0 && top >= bar.bottom && top < innerHeight;
}"""


@pytest.fixture
def elsewhere(live_server, transactional_db):
    open_public_form()
    address = f"{live_server.url}/static/icon.svg"
    PublicForm.objects.update(exit_url=address, service_name="A Long Name " * 8)
    return address


def say(code, text):
    return text if code == "en" else shipped(code)[text]


def fill_in_and_follow_the_error(page, start, code):
    """Begin in one language, carry on in the other, and forget to say which way is safe."""
    page.goto(f"/ask/?lang={start}")
    page.get_by_label(say(start, "What is the problem?")).press_sequentially(STORY)
    page.get_by_label(say(start, "You may use my story to improve your software")).check()
    page.get_by_role("button", name=NAMES[code]).click()
    expect(page.get_by_label(say(code, "What is the problem?"))).to_have_value(STORY)
    phone = page.get_by_label(say(code, "Phone number (optional)"))
    phone.fill("٠٤٩١ ٥٧٠ ١٥٦")
    phone.press("Enter")
    page.locator(".govuk-error-summary a").click()
    assert page.locator("#id_safe_channels_group legend").evaluate(IS_IN_THE_CLEAR)
    page.get_by_label(say(code, "Text message")).check()
    return page.get_by_role("button", name=say(code, "Send my request"))


def check_arrived(page, code):
    expect(page.locator("#reference")).to_be_visible()
    request = Request.objects.get(reference=page.locator("#reference").inner_text())
    assert (request.text, request.consent) == (STORY, True)
    assert (request.contact.phone, request.contact.language) == ("0491 570 156", code)
    assert page.context.cookies() == []


@pytest.mark.parametrize(("start", "code"), [("ar", "en"), ("en", "ar")])
def test_on_a_phone_without_scripts(page_for, elsewhere, start, code):
    page = page_for(java_script_enabled=False, **PHONE)
    fill_in_and_follow_the_error(page, start, code).click()
    check_arrived(page, code)
    quick_exit = page.get_by_role("link", name=say(code, "Quick exit"))
    (mark,) = departures.marks_in(quick_exit.get_attribute("ping"))
    quick_exit.click()
    page.wait_for_url(elsewhere)
    # Nothing waits for the ping, but a person is slower than it is.
    for _ in range(300):
        if not departures.is_spent(mark):
            page.wait_for_timeout(50)
    page.go_back()
    assert page.url == elsewhere


@pytest.mark.parametrize(("start", "code"), [("ar", "en"), ("en", "ar")])
def test_on_a_phone_that_loses_its_signal_and_is_left_in_a_hurry(
    page_for, elsewhere, check_accessible, start, code
):
    page = page_for(**PHONE)
    send = fill_in_and_follow_the_error(page, start, code)
    page.context.set_offline(True)
    send.click()
    expect(page.locator("#offline")).to_be_focused()
    check_accessible(page)
    page.context.set_offline(False)
    send.dblclick()
    check_arrived(page, code)
    check_accessible(page)
    assert (
        Request.objects.count(),
        page.evaluate("localStorage.length + sessionStorage.length"),
    ) == (1, 0)
    for _ in range(3):
        page.keyboard.press("Shift")
    page.wait_for_url(elsewhere)
    page.go_back()
    assert page.url == "about:blank"
