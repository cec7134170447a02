"""Pages about the model open in counts and percentages, and each sentence follows its figures."""

import re
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import pytest
from django.urls import reverse

from reporting import debiasing, tasks
from reporting.models import Comparison
from reporting.reports import compute
from tests.annotation.steps import Volunteer
from tests.factories import make_labelled, make_released
from tests.reporting.steps import (
    JARGON,
    SENIORS,
    TENANTS,
    biased_service,
    by_name,
    make_measured,
    make_version,
)
from triage.areas.models import Area
from triage.desk.models import Review
from triage.intake.models import Group, Labels, Request
from triage.learning import comparison
from triage.learning.evaluation import HeldOut, evaluate, store_predictions
from triage.learning.summaries import in_100
from triage.nlp.debiasing.comparison import compare

TRUTH, PROBABILITIES, MEMBERS = biased_service()
NOT_PAGES = re.compile(r"\.(csv|json|ics|xlsx)|/export/|/download/|/api/|/ask/|format=")
OLD_VERDICT = "It is worse than version 1: F1 is 0.000 against 0.700, on 400 requests held out."


class Unfolded(HTMLParser):
    """A page's words outside closed folds, with those in its charts and labels."""

    def __init__(self, html):
        super().__init__()
        self.words, self.closed, self.in_summary = [], [], False
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        values = dict(attributes)
        if tag == "details":
            self.closed.append("open" not in values)
        self.in_summary |= tag == "summary"
        for name in ("data-chart", "aria-label", "title"):
            self.handle_data(values.get(name) or "")

    def handle_endtag(self, tag):
        if tag == "details":
            self.closed.pop()
        self.in_summary &= tag != "summary"

    def handle_data(self, text):
        if not any(self.closed[:-1] if self.in_summary else self.closed):
            self.words.append(text)


def unfolded(html):
    return " ".join("".join(Unfolded(html).words).split())


@pytest.fixture
def client(admin, client_for):
    return client_for(admin)


@pytest.fixture
def read(client):
    return lambda address: unfolded(client.get(address).text)


def measured(*service, **fields):
    version = make_measured(*service, **fields)
    compute(version)
    return version


def finding_nothing(**fields):
    """A second version, on the requests that are there already."""
    version, ids = make_version(**fields), list(Request.objects.values_list("pk", flat=True))
    store_predictions(version, ids, np.zeros((len(ids), 4), np.float32), learned=True)
    compute(version)
    return version


def compare_methods():
    members = np.column_stack([MEMBERS[SENIORS], MEMBERS[TENANTS]])
    suggested = dict.fromkeys(debiasing.NAMES, PROBABILITIES >= 0.5) | {"reweight": TRUTH == 1}
    groups = [Group.objects.get(name=name) for name in (SENIORS, TENANTS)]
    data = debiasing._tables(compare(TRUTH, suggested, members, 0.01), groups, members)
    Comparison.objects.create(scheme="majority", settings={}, data=data)


def review_some(version, by):
    """Ten blind reviews and ten others. In each, staff kept one suggestion and added three."""
    Review.objects.bulk_create(
        Review(request=it, number=1, by=by, version=version, blind=row < 10, kept=1, added=3)
        for row, it in enumerate(Request.objects.all()[:20])
    )


def test_no_admin_page_shows_a_statisticians_term_outside_a_closed_fold(client, admin):
    first = measured(TRUTH, PROBABILITIES, MEMBERS)
    refused = finding_nothing(active=False, gate={"outcome": "refused", "explanation": OLD_VERDICT})
    Labels.objects.filter(request__reference__endswith="1").update(random=False)
    Request.objects.filter(reference__endswith="7").update(created_at="2025-03-15T00:00Z")
    compute(first)
    compare_methods()
    review_some(first, admin)
    make_released()
    Volunteer().annotate()
    waiting = ["/reports/", f"/models/compare/?version={first.pk}&version={refused.pk}"]
    waiting += [f"/models/{refused.pk}/", reverse("reporting:card", args=[refused.pk])]
    seen, found = set(), {}
    while waiting:
        address = waiting.pop()
        page = client.get(address, follow=True)
        assert page.status_code == 200, address
        if terms := JARGON.findall(unfolded(page.text)):
            found[address] = terms
        for link in re.findall(r'<a [^>]*href="(/[^"]*)"', page.text):
            kind = re.sub(r"\d+|(?<=/languages/)[\w-]+", "N", urlsplit(link).path)
            if kind not in seen and not NOT_PAGES.search(link):
                seen.add(kind)
                waiting.append(link.replace("&amp;", "&"))
    assert not found
    assert {"/reports/debiasing/", "/experiments/new/", "/reports/fairness/N/"} <= seen
    assert OLD_VERDICT in client.get(f"/models/{refused.pk}/").text


def test_nor_does_the_gate_or_any_stage_of_a_job(db):
    good = HeldOut.load(make_measured(TRUTH, PROBABILITIES))
    poor = HeldOut.load(finding_nothing(active=False))
    few = HeldOut(good.areas, good.request_ids[:5], good.truth[:5], good.probabilities[:5], None)
    pairs = (good, poor), (poor, good), (good, good), (poor, poor), (few, good)
    said = [comparison.compare(*pair, "version 1").explanation for pair in pairs]
    for package in "triage", "annotation", "reporting":
        for file in (Path(__file__).parents[2] / package).rglob("*.py"):
            said += re.findall(r'progress\(\s*f?"([^"]+)"', file.read_text())
    assert len(said) > 20 and not JARGON.findall(" ".join(said))


def test_the_opening_sentences_match_a_count_by_hand(read, admin):
    review_some(measured(TRUTH, PROBABILITIES, MEMBERS), admin)
    assert "100 areas that staff chose, the model had suggested 25." in read("/reports/")
    chosen = PROBABILITIES >= 0.5
    right, applied, checked = chosen & (TRUTH == 1), TRUTH == 1, chosen & ~np.isnan(TRUTH)
    for address in "/reports/", "/models/":
        page = read(address)
        assert f"Of the {applied.sum()} times that an area applied, it found {right.sum()}" in page
        assert f"{checked.sum()} suggestions that could be checked, {right.sum()} were" in page
    ours, theirs = (
        round(100 * right[side].sum() / applied[side].sum())
        for side in (MEMBERS[SENIORS], ~MEMBERS[SENIORS])
    )
    group = reverse("reporting:group", args=[Group.objects.get(name=SENIORS).pk])
    for address in "/reports/", "/reports/fairness/", group:
        assert f"the model finds {ours}; for everyone else, {theirs}." in read(address)
    assert read("/reports/fairness/").count("A gap is a reason to look, not proof of cause") == 1


def test_rounding_never_says_all_or_none():
    shares = 0, 0.004, 0.62, 0.996, 1
    assert list(map(in_100, shares)) == ["0", "under 1", "62", "over 99", "100"]


@pytest.mark.parametrize(
    ("silent", "answer"), [(10, "Yes, for most requests"), (26, "In part"), (55, "Not yet")]
)
def test_the_answer_counts_requests_that_get_no_suggestion(silent, answer, read):
    truth = np.ones((100, 1))
    measured(truth, 0.9 * (np.arange(100) >= silent)[:, None])
    assert f"Is it good enough? {answer}" in read("/reports/")
    assert f"suggested nothing for {silent} requests ({silent}%)" in read("/reports/")


def test_thin_data_is_said_in_the_heading_with_the_labels_that_would_do(client):
    measured(TRUTH[:30], PROBABILITIES[:30], {SENIORS: np.arange(30) < 18})
    group = reverse("reporting:group", args=[Group.objects.get(name=SENIORS).pk])
    for address in "/reports/", "/reports/tiers/", "/reports/fairness/", group, "/models/":
        page = client.get(address).text
        assert re.search(r"<h[23][^>]*>Too few labels[^<]*about [\d,]+ more would do", page)
        assert not re.search("No group is shown|No sign of|small group", page), address


def test_groups_that_cannot_be_compared_share_one_line(client, read):
    measured(TRUTH, PROBABILITIES, MEMBERS)
    page = client.get("/reports/fairness/").text
    assert ">Too few<" not in page
    assert f"{Group.objects.count() - 2} groups could not be compared" in unfolded(page)


def test_a_gap_that_shows_only_when_small_groups_are_taken_together_is_told(read):
    rows = np.arange(200)
    members = {name: rows // 8 == number for number, name in enumerate("ABCDE")}
    measured(np.ones((200, 1)), 0.9 * (rows >= 30)[:, None], members)
    assert "people who state a group get worse suggestions" in read("/reports/fairness/")


def test_a_group_with_nothing_to_measure_gets_no_verdict(read):
    inside = np.arange(200) < 40
    truth = np.where(inside, 0.0, 1.0)[:, None]
    version = measured(truth, truth * 0.9, {SENIORS: inside})
    group = by_name(version.report.data["groups"])[SENIORS]
    assert group["verdict"] == "too few"
    page = read(reverse("reporting:group", args=[group["id"]]))
    assert "The model's areas never applied" in page and "No gap" not in page


def test_a_group_that_nobody_has_approved_is_in_no_report(client):
    group = Group.objects.create(name="Friends of Ada Quill", approved=False)
    version = make_measured(TRUTH, PROBABILITIES, {group.name: MEMBERS[SENIORS]})
    compute(version)
    addresses = [f"/reports/{page}" for page in ("", "fairness/", "trends/", "debiasing/")]
    addresses += [f"/reports/{version.pk}/{end}" for end in ("card/", "report.json")]
    assert not any("Quill" in client.get(address).text for address in addresses)
    assert client.get(reverse("reporting:group", args=[group.pk])).status_code == 404
    assert "No group is large enough" in client.get("/reports/debiasing/").text

    # It is better overall, and worse for this group alone.
    inside, ids = MEMBERS[SENIORS][:, None], HeldOut.load(version).request_ids.tolist()
    other = make_version(active=False)
    store_predictions(other, ids, np.nan_to_num(TRUTH) * ~inside, learned=True)
    explained = [comparison.compare(evaluate(other), evaluate(version), "it").explanation]
    Group.objects.update(approved=True)
    explained += [comparison.compare(evaluate(other), evaluate(version), "it").explanation]
    assert ["Quill" in it for it in explained] == [False, True]


def test_a_version_that_finds_nothing_or_was_refused_is_marked_wherever_it_is_shown(client, read):
    first = measured(TRUTH, PROBABILITIES, active=False, gate={"outcome": "refused"})
    version = finding_nothing()
    for address in "/models/", version.get_absolute_url(), "/reports/trends/":
        page = client.get(address).text
        assert "Finds nothing" in page and "govuk-tag--green" not in page
    assert f"{first} Refused by the gate" in read("/reports/trends/")


def test_the_table_of_tiers_shows_the_score_that_they_depend_on(client):
    measured(TRUTH, PROBABILITIES)
    page = client.get("/reports/tiers/").text
    assert ">F0.5</th>" in page and ">F1</th>" not in page
    assert unfolded(page).count("Tier I strongest record") == 1


def test_a_waiting_job_is_named(admin, read):
    make_version()
    tasks.refresh.start_once(admin)
    assert "Work out reports. Waiting for a worker" in read("/reports/")


def test_retired_areas_fold_away(read):
    gone = Area.objects.first()
    Area.objects.filter(pk=gone.pk).update(retired=True)
    page = read(reverse("areas:list"))
    assert "1 retired area" in page and "Bring back" not in page


def test_training_is_one_button_and_research_is_out_of_the_menu(db, read):
    page = read("/models/train/")
    assert "the usual choices will do" in page and "Advanced Start training" in page
    assert not re.search("projection|Label set|Experiments", page)
    assert "Debiasing" not in read("/reports/")


def test_the_one_button_does_not_leave_out_most_labels(client):
    for number in range(3):
        make_labelled(f"My boss has not paid me for {number} weeks.")
    assert client.get("/models/train/").context["form"]["scheme"].value() == "annotator"
    Labels.objects.exclude(pk=Labels.objects.first().pk).update(annotator={})
    assert client.get("/models/train/").context["form"]["scheme"].value() == "majority"
