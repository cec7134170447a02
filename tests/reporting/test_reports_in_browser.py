from playwright.sync_api import expect

from reporting import tasks
from tests.reporting.steps import SENIORS, biased_service, make_measured
from triage.intake.models import Request

INKED = """canvas => canvas.width > 300 && canvas.getContext("2d")
    .getImageData(0, 0, canvas.width, canvas.height).data.some(Boolean)"""


def test_an_admin_follows_a_gap_from_the_overview_to_the_model_card(
    page_for, admin, run_jobs, check_accessible
):
    make_measured(*biased_service())
    Request.objects.filter(reference__endswith="7").update(created_at="2025-03-15T00:00Z")
    page = page_for(admin, viewport={"width": 390, "height": 800})

    def follow(name, charts=0):
        page.get_by_role("link", name=name).first.click()
        page.wait_for_load_state()
        expect(page.locator(".bars").first).to_be_visible()
        for summary in page.locator(".fold > summary").all():
            summary.click()
        expect(page.locator("canvas:visible")).to_have_count(charts)
        for canvas in page.locator("canvas").element_handles():
            page.wait_for_function(INKED, arg=canvas)
        check_accessible(page)

    page.goto("/reports/")
    expect(page.get_by_role("progressbar")).to_be_visible()
    run_jobs(tasks.refresh)
    expect(page.get_by_text("Worse for 1 group")).to_be_visible(timeout=15_000)
    check_accessible(page)

    follow(f"Find out where it falls short for {SENIORS}")
    expect(page.get_by_text("The gap remains against other people")).to_be_visible()
    follow("All groups", charts=1)
    follow("Tiers", charts=2)
    follow("errors in Tier III")
    follow("Trends", charts=1)

    page.get_by_role("button", name="Update now").click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    run_jobs(tasks.refresh)
    follow("Model card")
    assert 2 <= page.pdf(prefer_css_page_size=True).count(b"/Type /Page\n") <= 4
