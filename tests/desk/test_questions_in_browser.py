import pytest
from playwright.sync_api import expect

from tests.desk.asking import SACKED, open_form, score
from tests.desk.steps import THREAT, in_days
from tests.factories import WORK, area
from triage.desk.models import Answer
from triage.intake.models import Request

ARABIC_DIGITS = str.maketrans("0123456789", "٠١٢٣٤٥٦٧٨٩")


@pytest.mark.parametrize("scripts", [True, False])
@pytest.mark.parametrize("language", ["en", "ar"])
def test_a_person_answers_on_a_phone(page_for, check_accessible, version, language, scripts):
    open_form()
    page = page_for(viewport={"width": 390, "height": 800}, java_script_enabled=scripts)
    send = page.locator("#question button").first

    def arrive_at(selector):
        expect(page.locator(selector)).to_be_visible()
        expect(page.locator("html")).to_have_attribute("dir", "rtl" if language == "ar" else "ltr")
        if scripts:  # axe-core is a script itself.
            check_accessible(page)

    page.goto(f"/ask/?lang={language}")
    page.fill("[name=text]", f"{THREAT} {SACKED}")
    page.press("[name=client_name]", "Enter")
    arrive_at("#danger")
    score(Request.objects.get(), version)
    page.check("[value=no]")
    send.click()
    day = in_days(-5)
    for name, number in ("day", day.day), ("month", 13), ("year", day.year):
        page.fill(f"#{name}", str(number).translate(ARABIC_DIGITS if language == "ar" else {}))
    send.click()
    arrive_at(".govuk-error-summary")
    page.fill("#month", str(day.month))
    page.press("#month", "Enter")
    arrive_at("[value=none]")
    page.reload()
    page.check(f"[value='{area(WORK).pk}']")
    send.click()
    expect(page.locator("#question")).to_have_count(0)
    if not scripts:
        page.go_back()
    expect(page.locator("#reference")).to_have_text(Request.objects.get().reference)
    assert [it.value for it in Answer.objects.all()] == ["no", str(day), str(area(WORK).pk)]
    assert not page.context.cookies()
