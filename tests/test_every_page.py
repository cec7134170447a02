"""Every page at a phone's width, through axe-core.

Pages that only a form leads to, such as an import's preview, are in their own browser tests.
"""

import re
from urllib.parse import urlsplit

from django.conf import settings
from django.template.loader import render_to_string
from playwright.sync_api import expect

from annotation import summary
from reporting import reports
from reporting.experiments import tasks as experiments
from reporting.tasks import compare_debiasing, keep_service_fairness
from tests.factories import make_user
from triage.accounts.models import Role
from triage.core.progress import silent
from triage.desk.models import Matter, Review
from triage.intake.models import Request
from triage.learning.models import ModelVersion
from triage.learning.serving import active_version
from triage.service.demo import filling, sign_in

PHONE = {"width": 390, "height": 844}
NOT_PAGES = re.compile(r"\.(csv|json|ics|xlsx)|/export/|/download/|/api/schema/")
DRAWN_BY_SCRIPT = {"/annotate/": "#story", "/api/docs/": ".opblock"}


def states_of(role):
    """Pages that show this role something that the first of their kind does not."""
    if role == Role.LAWYER:
        return [f"/matters/{matter.pk}/" for matter in Matter.objects.live()]
    if role == Role.ADMIN:
        return ["/guidance/"]
    if role != Role.INTAKE:
        return []
    examples = Request.objects.filter(reference__regex="DEMO-[A-Z]")
    referred = Request.objects.filter(case__state="referred").first()
    return [f"/requests/{it.pk}/" for it in (*examples, referred)] + [
        f"/requests/{referred.pk}/sheet/"
    ]


def test_no_page_of_the_demo_has_a_violation_or_scrolls_sideways(
    page_for, run_jobs, check_accessible
):
    filling.fill(silent)
    blind = Review.objects.filter(blind=True, version__isnull=False)
    assert blind.count() == filling.LEFT_TO_ANNOTATE
    assert (
        ModelVersion.objects.active().labelled
        == Review.objects.filter(blind=False, request__consent=True).count()
    )
    for version in ModelVersion.objects.trained():
        reports.compute(version)
    summary.figures.refresh()
    run_jobs(experiments.prepare, experiments.fold, compare_debiasing, keep_service_fairness)
    seen = set()
    for role in [None, *Role.values]:
        page = page_for(role and sign_in.person(role), viewport=PHONE)
        waiting = ["/", *states_of(role)]
        while waiting:
            address = waiting.pop()
            assert page.goto(address).status == 200, address
            page.locator(DRAWN_BY_SCRIPT.get(urlsplit(page.url).path, "h1")).first.wait_for()
            check_accessible(page)
            for link in page.eval_on_selector_all("a[href^='/']", "all => all.map(a => a.href)"):
                kind = re.sub(r"\d+|(?<=/languages/)[\w-]+", "N", urlsplit(link).path)
                if kind not in seen and not NOT_PAGES.search(kind):
                    seen.add(kind)
                    waiting.append(link)
    assert len(seen) > 65
    assert {"/api/docs/", "/jobs/N/", "/guidance/add/", "/account/sign-in/"} <= seen


def test_nor_has_a_page_that_no_link_leads_to(page_for, check_accessible):
    page = page_for(make_user(), viewport=PHONE)
    for address, status in {"/": 200, "/ask/": 404, "/join/x/": 404, "/people/": 403}.items():
        assert page.goto(address).status == status, address
        check_accessible(page)

    page.goto("/ask/")
    with page.expect_navigation():
        page.evaluate(
            """document.body.appendChild(Object.assign(document.createElement("form"),
            {method: "post"})).submit()"""
        )
    expect(page.get_by_text("has not been sent yet")).to_be_visible()
    check_accessible(page)

    page.route(
        "**/*.html",
        lambda route: route.fulfill(body=drawn(route.request.url), content_type="text/html"),
    )
    errors = [file.name for file in settings.TEMPLATES[0]["DIRS"][0].glob("[45]*.html")]
    assert "500.html" in errors
    for name in (*errors, "account/inactive.html", "forms/sent_already.html"):
        page.goto(f"/{name}")
        check_accessible(page)


def drawn(url):
    return render_to_string(urlsplit(url).path.lstrip("/"))


def test_a_new_admin_is_told_how_to_start(page_for, run_jobs, check_accessible):
    page = page_for(make_user(*Role.values), viewport=PHONE)
    for step in (lambda: None, active_version, run_jobs):
        step()
        page.goto("/")
        expect(page.get_by_role("heading", name="Getting started")).to_be_visible()
        check_accessible(page)
    page.get_by_role("link", name="Add a request").click()
    expect(page.get_by_role("textbox", name="Their story")).to_be_focused()
