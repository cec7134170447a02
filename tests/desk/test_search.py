"""Every case here holds on SQLite and on PostgreSQL."""

import random
from unittest import mock

import pytest
from django.db import connection, transaction

from tests.factories import make_request, make_requests
from triage.desk import search, search_terms
from triage.desk.models import SearchEntry
from triage.intake import triggers
from triage.intake.arrival import receive
from triage.intake.importing import import_requests
from triage.intake.models import Contact, Request, Step
from triage.intake.signals import revising
from triage.intake.stages import Trigger
from triage.service.privacy import erasure

PEOPLE = {
    "K7M2P-9QRST": {
        "text": "I was evicted. My father left a will.",
        "client_name": "Siobhán O'Brien",
        "former_names": ["Zoë van der Berg"],
        "contact": {"phone": "0491 570 156", "email": "S.OBrien+law@example.org"},
    },
    "web-1042": {
        "text": "房东不退还我的押金。Call +61 2 5550 1234.",
        "client_name": "Đỗ Thị Nguyễn",
        "other_party": "Smith/Jones Pty Ltd",
        "contact": {"phone": "+61 (0)3 7010 4321", "asked_by": "王 小明"},
    },
    "0017": {
        "text": "المالِك طردني من البيت. मकान मालिक ने निकाला। 집주인이 보증금을",
        "client_name": "Sean OConnor",
        "other_parties": ["Łukasz Müller-Weiß"],
        "contact": {"phone": "7010 8888 / 0491570006 0491570313"},
    },
}
FOUND_BY = {
    "K7M2P-9QRST": [
        *("k7m2p9qrst", "k7m2p 9qrst", "K7M 2P9 QRST", " K7M2P–9QRST.", "9qrst"),
        *("obrien", "O’Brien", "o brien", "Brien", "OBRI", "siob", "O'Brien, Siobhan", "S O'Brien"),
        *("Zoe", "vanderberg", "evict", "evicting father's", "will", "ｗｉｌｌ"),
        *("0491570156", "+61491570156", "+61 491 570 156", "(04) 9157-0156", "0156", "570 156"),
        *("٠٤٩١٥٧٠١٥٦", "siobhan 0491 570 156", "s.obrien+law@EXAMPLE.org", "s.obrien"),
    ],
    "web-1042": [
        *("1042", "web1042", "WEB 1042", "Do", "Nguyen", "nguyễn do", "Jones", "smithjones"),
        *("押金", "房东 押金", "退还我的押金", "金", "王小明", "小明", "bond withheld"),
        *("03 7010 4321", "70104321", "0011 61 3 7010 4321", "02 5550 1234"),
    ],
    "0017": [
        *("17", "0017", "O'Connor", "O Connor", "lukasz", "muller weiss", "Mullerweiss"),
        *("مالك", "بيت", "मालिक", "보증금", "03 7010 8888", "+61 491 570 006", "0491 570 313"),
    ],
}
NOBODY = ["", "?!", "evicted Nguyen", "0491 570 157", "08 7010 4321", "金押", "मलिक", "rien", "104"]
NOBODY += ['" OR will', "will:* | x", "NEAR(will father)", "will\\ '&x", "x" * 200]


def found(query):
    hits = Request.objects.filter(pk__in=search.matching(query))
    return set(hits.values_list("reference", flat=True))


def stored_anywhere(token):
    with connection.cursor() as cursor:
        cursor.execute("SELECT tokens FROM desk_searchentry")
        held = [tokens.encode() for (tokens,) in cursor.fetchall()]
        if connection.vendor == "sqlite":
            held += [block for (block,) in cursor.execute("SELECT block FROM desk_search_data")]
    return any(token.encode() in it for it in held)


@pytest.mark.parametrize("indexed", [True, False])
def test_a_request_is_found_however_it_is_typed(db, indexed):
    for reference, fields in PEOPLE.items():
        receive(by=None, source="staff", reference=reference, **fields)
    translated = Request.objects.filter(reference="web-1042")
    translated.update(translation="My bond was withheld.")
    triggers.fire(Trigger.EDITED, [translated.get().pk])
    if not indexed:
        SearchEntry.objects.all().delete()
        Step.objects.filter(stage="search").update(status="waiting")
    wanted = {query: {one} for one, queries in FOUND_BY.items() for query in queries}
    wanted |= {query: set() for query in NOBODY}
    assert {query: found(query) for query in wanted} == wanted


def test_the_index_agrees_with_a_plain_reading(db):
    draw = random.Random(15)
    # None of these has an ending that a stemmer would take off.
    words = ["rent", "bond", "will", "the", "do", "car", "card", "mark", "ann", "court", "wom"]
    names = ["Ann", "Anna", "Mark", "Markov", "Do", "Doran", "Will", "Kim", "Carmen"]
    people = {}
    for number in range(40):
        story, name = draw.sample(words, 4), draw.sample(names, 2)
        phone = "04" + "".join(draw.choices("123", k=8))
        request = make_request(" ".join(story), reference=f"z{number}", client_name=" ".join(name))
        Contact.objects.create(request=request, phone=phone)
        people[request.reference] = story, name, phone
    search.index_all()

    def has(term, story, name, phone):
        starts_a_name = any(part.lower().startswith(term) for part in name)
        return term in story or starts_a_name or phone.endswith(term)

    hits = 0
    for _ in range(250):
        terms = [draw.choice([*words, *names]).lower()[: draw.choice([3, 9])] for _ in range(2)]
        terms[1:] = draw.choice([[], terms[1:], ["".join(draw.choices("123", k=3))]])
        wanted = {key for key, it in people.items() if all(has(term, *it) for term in terms)}
        assert found(" ".join(terms).upper()) == wanted, terms
        hits += bool(wanted)
    assert 100 < hits < 250


def test_each_database_reads_tokens_of_any_script_as_python_does(db):
    draw = random.Random(15)
    letters = "abcé'-./ 0123ßİıǅ押金ーのカ집กัาمَاकि्Жё😟\u200d\"\\:*&|!()_²Ⅳ٣"

    def some(length):
        return "".join(draw.choices(letters, k=length))

    requests = make_requests([f"a {some(60)}" for _ in range(30)], client_name=some(15))
    tokens = {
        it.reference: search_terms.tokens(it.reference, [it.text], [it.client_name], "", "")
        for it in requests
    }
    for _ in range(200):
        story = draw.choice(requests)
        query = draw.choice([some(3), draw.choice(story.text.split())])
        wanted = search_terms.condition(query)
        read = {key for key, own in tokens.items() if wanted and search_terms.holds(wanted, own)}
        assert found(query) == read, query


def test_a_page_can_ask_for_only_the_newest(db):
    _, *newest, _ = make_requests(["Rent.", "My rent.", "Rented.", "A bond."])
    assert set(Request.objects.filter(pk__in=search.matching("rent", newest=2))) == set(newest)


def test_an_old_number_or_name_is_neither_found_nor_kept(db, run_jobs):
    request, _ = receive(by=None, source="staff", reference="a", **PEOPLE["K7M2P-9QRST"])
    make_request("A will.", reference="b")
    assert stored_anywhere("51075194") and stored_anywhere("iobhan")
    with transaction.atomic():
        revising.send(Request, request_ids=[request.pk])
        Contact.objects.update(phone="0491 570 110")
        Request.objects.filter(pk=request.pk).update(client_name="Ada Okafor")
        triggers.fire(Trigger.CORRECTED, [request.pk])
    if search.compact_later.due():
        search.compact_later.start()
        run_jobs(search.compact_later)
    assert not search.compact_later.due()
    assert found("0491 570 156") == found("Siobhan") == set()
    assert found("okafor 0491 570 110") == {"a"} and found("will") == {"a", "b"}
    assert not (stored_anywhere("51075194") or stored_anywhere("iobhan"))


def test_erasing_takes_its_words_out_of_the_index_and_no_others(transactional_db):
    gone, _ = make_request("The zyxwombat bond."), make_request("Another bond.", reference="kept")
    erasure.erase(Request.objects.filter(pk=gone.pk), None)
    assert found("bond") == {"kept"}
    assert stored_anywhere("noth") and not stored_anywhere("yxwombat")


def test_a_backlog_is_counted_as_missing_until_a_worker_has_indexed_it(db, tmp_path, run_stages):
    names = "".join(f"p{number},Priya Nair{number}\n" for number in range(5))
    (file := tmp_path / "past.csv").write_text(f"id,client_name\n{names}")
    with mock.patch.object(triggers, "FEW", 0), mock.patch.object(search, "MOST_READ", 3):
        import_requests(file, past_clients=True)
        assert (found("priya"), search.missing()) == (set(), 5)
        run_stages("search")
        assert (len(found("priya")), search.missing()) == (5, 0)


def test_the_page_says_when_it_lists_only_the_newest_matches(
    client_for, intake, listed, api, monkeypatch
):
    monkeypatch.setattr("triage.desk.views.queue.MOST_FOUND", 2)
    for reference in "abc":
        make_request(reference=reference)
    assert sorted(listed(q="landlord")) == ["b", "c"]
    assert "the newest 2 matches" in client_for(intake).get("/requests/", {"q": "landlord"}).text
    assert len(listed(q="landlord", status="any")) == 3
    assert api.get("/api/v1/queue/", {"q": "landlord"}).json()["count"] == 3
