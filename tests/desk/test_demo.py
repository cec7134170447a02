from reporting import operations, service_fairness
from reporting.blind_reviews import live_accuracy
from tests.desk.steps import ready_for_a_lawyer
from tests.factories import FAMILY, HOUSING, NOT_LEGAL
from triage.intake.models import Group, Request
from triage.service.demo import desk
from triage.service.demo.history import Simulation
from triage.service.demo.sign_in import person


def test_the_demo_shows_each_part_of_the_desk(run_stages, listed, page_of, client_for, blind_share):
    blind_share(1)
    for name in (HOUSING, FAMILY, FAMILY, NOT_LEGAL):
        ready_for_a_lawyer(name=name)
    desk.fill()
    assert listed()[0] == "DEMO-THREAT" and len(listed()) == 10
    requests = Request.objects.in_bulk(field_name="reference")
    assert page_of(requests["DEMO-CONFLICT"]).context["file"].conflict_count == 2
    assert requests["DEMO-VIETNAMESE"].case.language_name == "Vietnamese"
    assert "could not read this story" in page_of(requests["DEMO-UNREADABLE"]).text
    assert page_of(requests["DEMO-AGAIN"]).context["file"].duplicates
    dated = requests["DEMO-DEADLINE"].case
    assert dated.owner and dated.follow_up and requests["DEMO-THREAT"].answers.exists()
    assert requests["DEMO-OFFERED"].referrals.count() == 2
    assert requests["DEMO-VIETNAMESE"].contact.interpreter
    theirs = client_for(person("lawyer")).get("/matters/").context
    assert (len(theirs["offered"]), len(theirs["accepted"])) == (1, 1)
    run_stages("meaning")
    assert listed()[0] == "DEMO-VIETNAMESE"
    assert requests["DEMO-HINT"].hints.get().kind == "detention"
    desk.score_blind_reviews()
    assert live_accuracy().blind.reviews == 4


def test_the_demos_history_shows_the_planted_gap_and_no_other(client_for, admin, settings):
    settings.DEMO = True
    for group in Group.objects.all()[:4]:
        ready_for_a_lawyer().groups.add(group)
    Simulation([], []).add_history()
    service_fairness.kept(**operations.usual()).refresh()
    client = client_for(admin)
    assert client.get("/reports/service/").context["fairness"].worse == ["Seniors (planted gap)"]
    assert "Seniors (planted gap)" in client.get("/reports/service/comparisons.csv").text
