"""Parties, names in stories, past clients and searching a name. Every name is invented."""

import csv

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from reporting import operations
from tests.desk.steps import in_days, ready_for_a_lawyer
from tests.factories import STORY, make_request, make_user
from triage.accounts.models import AuditEvent
from triage.core.errors import Refused
from triage.desk.models import NameKey
from triage.intake import digests, proposals, release
from triage.intake.models import DigestKey, Request, Step, Upload
from triage.nlp.redaction.spans import Span
from triage.service.privacy import erasure

PAST = "ID;Client name;Former names;Other party\nP1;Priya Nair;Priya Menon|P. Rao;Acme Realty\n"


@pytest.fixture
def clashes(page_of):
    return lambda request: [it.other.reference for it in page_of(request).context["file"].conflicts]


@pytest.fixture
def offer(do):
    return lambda request: do(request, "offer", lawyer=make_user("lawyer").pk).status_code


@pytest.fixture
def past_clients(db, tmp_path):
    def past_clients(content=PAST):
        (tmp_path / "past.csv").write_text(content)
        call_command("import_requests", tmp_path / "past.csv", past_clients=True)

    return past_clients


def mark(request, **kinds):
    """Store a proposal in which these words are marked, as the tagger's would be."""
    spans = [
        Span(start := request.text.index(words), start + len(words), kind)
        for kind, marked in kinds.items()
        for words in marked
    ]
    proposals._store(request, request.recorded_names, "Proposed.", sorted(spans))


def roles(request):
    return dict(request.parties.values_list("name", "role"))


@pytest.mark.parametrize(
    ("client", "party"),
    [
        ("Maria De Luca", "Maria Deluca"),
        ("Mr Nguyen", "Nguyen Van An"),
        ("Rob Edgley", "the Edgleys"),
        ("Woolworths", "Woolworths Group Ltd"),
        ("Tara Nolan", "Ms Nolan (landlord) and Acme Realty"),
    ],
)
def test_like_names_stop_an_offer_in_either_direction(offer, client, party):
    pair = ready_for_a_lawyer(client_name=client), ready_for_a_lawyer(other_party=party)
    assert [offer(request) for request in pair] == [409, 409]


def test_further_parties_and_former_names_are_checked(api, imported, do, clashes):
    sent = {"id": "a", "text": STORY, "client_name": "Ada Okafor", "former_names": ["Ada Bell"]}
    assert api.post("/api/v1/requests/", sent).json()["former_names"] == ["Ada Bell"]
    requests = imported({"id": "b", "text": STORY, "other_parties": "Gull Cafe|Ada Bell"})
    assert (clashes(requests["a"]), clashes(requests["b"])) == (["b"], ["a"])
    third = make_request()
    do(third, "add-party", name="Ada Bell", role="other_party")
    do(third, "add-party", name="Ada Bell", role="other_party")
    assert clashes(third) == ["a"] and third.events.count() == 1
    assert "no name" in do(third, "add-party", name="my landlord", role="other_party").text
    assert "no such party" in do(third, "set-party", party=0, role="named").text


def test_a_clearance_does_not_cover_a_name_that_is_added_later(do, clashes):
    make_request(reference="a", client_name="Ada Okafor", other_party="Ivo Brandt")
    request = make_request(other_party="Ada Okafor")
    do(request, "clear-conflicts", others=["a"], reason="Another Ada.")
    assert clashes(request) == []
    do(request, "add-party", name="Ivo Brandt", role="former_name")
    assert clashes(request) == ["a"]
    do(request, "clear-conflicts", others=["a"], reason="Another Ivo.")
    assert clashes(request) == []


def test_a_client_named_in_a_story_stops_an_offer_before_any_model_has_run(offer, page_of):
    make_request(client_name="Priya Nair")
    request = ready_for_a_lawyer("Yesterday Priya Nair crashed into my car.")
    assert offer(request) == 409
    page = page_of(request).text
    assert "Possible conflict" in page and "has not been read for names" in page


def test_names_in_a_story_are_offered_and_checked_until_staff_decide(do, clashes):
    client = make_request(reference="client", client_name="Priya Nair")
    story = "I am Ada Okafor. priya nair of Gull Cafe hit my car. John saw it."
    request = make_request(story, reference="story", client_name="Ada Okafor")
    mark(request, person=["Ada Okafor", "priya nair", "John"], organisation=["Gull Cafe"])
    assert roles(request) == {"priya nair": "named", "Gull Cafe": "named"}
    assert (clashes(request), clashes(client)) == (["client"], ["story"])

    party = request.parties.first().pk
    do(request, "set-party", party=party, role="not_a_party")
    assert clashes(request) == clashes(client) == []
    do(request, "set-party", party=party, role="other_party")
    assert clashes(request) == ["client"] and "priya nair" in request.recorded_names


def test_the_page_claims_no_check_that_was_not_made(page_of):
    page = page_of(ready_for_a_lawyer(client_name="unknown", other_party="my landlord")).text
    assert "No other party is named" in page and "No match is outstanding" not in page
    page = page_of(ready_for_a_lawyer(client_name="Ada Okafor", other_party="Gull Cafe")).text
    assert "our clients: <bdi>Gull Cafe" in page and "No match is outstanding" in page


def test_the_page_the_api_and_the_command_find_the_same_names(
    past_clients, client_for, intake, api, tmp_path, capsys
):
    past_clients()
    make_request(reference="R1", other_party="=Menon, Priya")
    expected = {("P1", "former_name", "Priya Menon"), ("R1", "other_party", "=Menon, Priya")}
    found = api.post("/api/v1/conflicts/", {"name": "priya menon"}).json()["matches"]
    assert {(it["id"], it["role"], it["name"]) for it in found} == expected
    page = client_for(intake).post("/conflicts/", {"name": "priya menon"})
    assert {it.other.reference for it in page.context["result"].matches} == {"P1", "R1"}

    (tmp_path / "names.csv").write_text("id,name\n007,Priya Menon\n8,Ivo Brandt\n9,n/a\n")
    capsys.readouterr()
    call_command("check_conflicts", tmp_path / "names.csv")
    printed = capsys.readouterr()
    header, *rows = csv.reader(printed.out.splitlines())
    assert header == ["id", "request_id", "role", "name"] and "no name to compare: 1" in printed.err
    assert {(*row[:3], row[3].lstrip("'")) for row in rows} == {("007", *it) for it in expected}
    searches = AuditEvent.objects.filter(detail="Searched for a name")
    assert [it.request_count for it in searches] == [2, 2, 2]


def test_a_search_for_what_is_no_name_is_not_called_clear(client_for, intake):
    page = client_for(intake).post("/conflicts/", {"name": "my ex"})
    assert "no name that could be compared" in page.text and not page.context["result"]


def test_past_clients_are_checked_and_are_in_no_list(
    past_clients, offer, page_of, do, api, listed, capsys
):
    past_clients()
    past_clients()
    past = Request.objects.get()
    assert (
        "kept for conflict checks" in page_of(past).text and "no story" in do(past, "reopen").text
    )
    assert {*Step.objects.values_list("stage", flat=True)} <= {"names", "search"}
    call_command("export_requests")
    assert "Nair" not in capsys.readouterr().out
    assert not (release.listed("all") or listed() or api.get("/api/v1/requests/").json()["results"])
    assert not operations._received_in(in_days(-1), in_days(1)).exists()
    assert offer(ready_for_a_lawyer(other_party="Priya Menon")) == 409


def test_a_second_file_adds_names_but_cannot_reuse_an_id(past_clients):
    past_clients()
    past_clients("id,client_name,other_party\nP1,Priya Nair,Gull Cafe\n")
    assert NameKey.objects.filter(name="Gull Cafe").exists()
    with pytest.raises(Refused, match="with another name"):
        past_clients("id,client_name\nP1,Ivo Brandt\n")


def test_an_erased_past_client_stays_out_and_only_the_key_can_test_their_name(past_clients):
    past_clients()
    erasure.erase(Request.objects.all(), None)
    past_clients()
    assert not (Request.objects.exists() or NameKey.objects.exists())
    by_name = [digests.by_words("", "Priya Nair", "Acme Realty")]
    assert digests.erased(by_name)
    DigestKey.objects.all().delete()
    assert not digests.erased(by_name)


def test_past_clients_load_through_the_page(client_for, intake, run_jobs):
    client, file = client_for(intake), SimpleUploadedFile("past.csv", PAST.encode())
    preview = client.post("/imports/", {"file": file, "past_clients": "on"}, follow=True)
    assert "1 new past client" in preview.text and "Priya Nair" in preview.text
    client.post(f"/imports/{Upload.objects.get().pk}/start/")
    run_jobs()
    assert Request.objects.get().former_names == ["Priya Menon", "P. Rao"]
