import re

from django.urls import reverse
from playwright.sync_api import expect

from tests.factories import FAMILY, make_request
from triage.intake import tasks
from triage.intake.models import Release, Request

PHONE = {"viewport": {"width": 390, "height": 844}}
SELECT = """([id, words]) => {
  const node = [...document.getElementById(id).childNodes].find((n) => n.data?.includes(words));
  const start = node.data.indexOf(words);
  getSelection().setBaseAndExtent(node, start, node, start + words.length);
}"""


def test_staff_correct_a_proposal_and_release_it(intake, page_for, check_accessible):
    text = "😭 In May <b>zelda</b>, the only vet in Dubbo,\r\nsacked me. Ask Zelda or Raj."
    request = make_request(text, consent=True)
    proposal = text.replace("May", "[PERSON 1]")
    Release.objects.create(
        request=request, state="proposed", spans=[[5, 8, "person"]], text=proposal
    )
    page = page_for(intake, **PHONE)
    page.goto(reverse("intake:releases"))
    check_accessible(page)
    page.get_by_role("link", name="Check the next text").click()
    page.wait_for_load_state()
    result = page.locator("#result")

    page.get_by_label("Kind of May").select_option("date")
    expect(result).to_contain_text("In [DATE 1]")
    page.get_by_label("Words to replace").fill("zelda")
    page.keyboard.press("Enter")
    expect(result).to_contain_text("<b>[PERSON 1]</b>")
    expect(page.get_by_label("Words to replace")).to_be_focused()
    result.click()
    page.evaluate(SELECT, ["result", "Dubbo"])
    page.keyboard.press("2")
    expect(result).to_contain_text("in [PLACE 1]")
    page.get_by_text("Edit the text").click()
    box = page.get_by_label("De-identified text")
    box.fill(box.input_value().replace("the only vet", "my boss"))
    page.evaluate(SELECT, ["original", "Raj"])
    expect(page.get_by_label("Words to replace")).to_have_value("Raj")
    page.get_by_label("Kind", exact=True).select_option("person")
    page.get_by_role("button", name="Replace all").click()
    expect(result).to_contain_text("or [PERSON 2]")
    page.get_by_role("button", name="Put back May").press("Enter")
    expect(result).to_contain_text("In May")
    check_accessible(page)
    page.keyboard.press("Control+Enter")

    expect(page.get_by_text("Nothing is waiting")).to_be_visible()
    assert Release.objects.usable().get().text == (
        "😭 In May <b>[PERSON 1]</b>, my boss in [PLACE 1],\r\n"
        "sacked me. Ask [PERSON 1] or [PERSON 2]."
    )


def test_staff_tell_a_name_from_a_word_spelt_like_it(intake, page_for, check_accessible):
    text = "😭\r\nwill said the agent will ring. I told will, and will laughed."
    page = page_for(intake, **PHONE)
    page.goto(reverse("intake:release", args=[make_request(text, other_party="Will Oka").pk]))
    result = page.locator("#result")
    page.evaluate(SELECT, ["result", "will"])
    page.keyboard.press("Shift+Digit1")
    expect(result).to_contain_text("[PERSON 1] said the agent will ring. I told will")
    page.get_by_label("Words to replace").fill("will")
    page.get_by_role("button", name="Replace one").click()
    expect(page.get_by_role("region", name="Which one?")).to_be_focused()
    check_accessible(page)
    page.get_by_role("button", name="Replace this one").last.click()
    expect(result).to_contain_text("told will, and [PERSON 1] laughed")
    page.get_by_role("button", name="Replace every").click()
    page.get_by_text("Put back one").click()
    page.get_by_role("button", name="Put back this one").nth(1).dblclick()
    expect(result).to_contain_text("agent will ring. I told [PERSON 1],")
    page.get_by_role("button", name="Release").click()
    expect(page.get_by_role("alert")).to_contain_text("Check will")
    check_accessible(page)
    page.get_by_label("is an ordinary word here").check()
    page.get_by_role("button", name="Release").click()
    expect(page.get_by_text("has been released")).to_be_visible()
    assert Release.objects.get().text.count("will") == 1


def test_requests_arrive_by_file_and_by_form(intake, page_for, check_accessible, run_jobs, file_of):
    page = page_for(intake, **PHONE)
    page.goto(reverse("intake:imports"))
    check_accessible(page)
    page.get_by_label("File").set_input_files(file_of(f"text,areas\nMy ex took our son,{FAMILY}\n"))
    page.get_by_role("button", name="Upload and preview").click()
    expect(page.get_by_role("cell", name="My ex took our son")).to_be_visible()
    check_accessible(page)
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    run_jobs(tasks.import_upload)
    expect(page.get_by_text("Imported 1 request.")).to_be_visible()

    page.goto(reverse("intake:add"))
    check_accessible(page)
    page.get_by_label("Their story", exact=True).fill("My boss owes me wages.")
    page.get_by_role("button", name="Add request").click()
    expect(page.get_by_text(re.compile("Request .* has been added"))).to_be_visible()
    assert Request.objects.count() == 2
