import pytest
from django.urls import reverse

from tests.factories import FAMILY, area, make_labelled, make_released, make_request, make_user
from triage.accounts.audit import events_about
from triage.core.errors import Refused
from triage.desk.matters import release_proposal
from triage.intake import release, rewriting
from triage.intake.models import Contact, Labels, Release
from triage.intake.signals import text_corrected, usability_changed
from triage.web.staleness import seal

TEXT = "Zelda Quill kept my deposit in Dubbo."


class Editor:
    """Posts the page's form as a browser without scripts would."""

    def __init__(self, client, request):
        self.client, self.url = client, reverse("intake:release", args=[request.pk])
        self.page = client.get(self.url).context

    def press(self, action="", **fields):
        data = {"draft": self.page["state"], "text": self.page["draft"].text, "kind": "person"}
        data["as_seen"] = seal(self.page["facts"])
        response = self.client.post(self.url, data | {"action": action} | fields)
        self.page = response.context or self.page
        return response


@pytest.fixture
def editor(client_for, db):
    return lambda request: Editor(client_for(make_user("intake")), request)


def test_a_text_is_released_by_hand_when_there_is_no_proposal(editor, heard):
    calls = heard(usability_changed)
    following = make_request(consent=True)
    request = make_request(TEXT, client_name="zelda quill", consent=True)
    page = editor(request)
    page.press("replace", words="Dubbo")
    page.press(**{"kind-1": "place"})
    assert not Release.objects.exists()
    assert page.press("release").url == reverse("intake:release", args=[following.pk])
    assert Release.objects.usable().get().text == "[PERSON 1] kept my deposit in [PLACE 1]."
    assert calls[0]["request_ids"] == [request.pk]
    assert {event.action for event in events_about(request.pk)} == {"viewed", "changed"}


def test_words_left_in_the_box_stop_the_release(editor):
    assert "did not replace" in editor(make_request(TEXT)).press("release", words="Zelda").text
    assert not Release.objects.exists()


def test_each_person_is_listed_once_and_changes_as_one(editor):
    page = editor(make_request("Zelda Quill lied. Ask zelda, or Ms Quill in Dubbo."))
    for words in ("Zelda Quill", "zelda", "Ms Quill", "Dubbo"):
        page.press("replace", words=words)
    listed = [(it.placeholder, it.spellings) for it in page.page["replacements"]]
    assert listed == [
        ("[PERSON 1]", ["Zelda Quill", "zelda", "Ms Quill"]),
        ("[PERSON 2]", ["Dubbo"]),
    ]
    page.press(put_back_one="22")
    assert page.page["draft"].text == "[PERSON 1] lied. Ask zelda, or [PERSON 1] in [PERSON 2]."
    page.press(put_back="0")
    assert page.page["draft"].text == "Zelda Quill lied. Ask zelda, or Ms Quill in [PERSON 1]."


def test_replacing_one_asks_which_unless_a_selection_says(editor):
    page = editor(make_request("😭\r\nwill said he will ask will"))
    page.press("replace_one", words="will")
    assert page.page["words"] == "will" and "will said" in page.page["draft"].text
    page.press(words="will", only=page.page["choices"][0].key)
    page.press("replace_one", words="will", selection="result 30 34")
    assert page.page["draft"].text == "😭\r\n[PERSON 1] said he will ask [PERSON 1]"


def test_a_recorded_name_or_number_stops_the_release_and_is_shown(editor):
    request = make_request("ZÉLDA here, on +61 491 570 156.", client_name="Zelda Quill")
    Contact.objects.create(request=request, phone="0491570156")
    page = editor(request)
    refused = page.press("release", ordinary="+61 491 570 156")
    assert [it.words for it in refused.context["stopped"]] == ["ZÉLDA", "+61 491 570 156"]
    assert "ZÉLDA" not in str(refused.context["error"]) and not Release.objects.exists()
    page.press(found="person ZÉLDA")
    page.press(found="phone +61 491 570 156")
    page.press("release")
    assert Release.objects.get().text == "[PERSON 1] here, on [PHONE 1]."


def test_an_ordinary_word_is_let_through_only_when_someone_says_so(editor):
    request = make_request("They will evict me.", client_name="Will Okafor")
    page = editor(request)
    assert page.press("release").status_code == 200
    assert page.press("release", text="Will Okafor", ordinary="will okafor").status_code == 200
    assert page.press("release", text=request.text, ordinary="will").status_code == 302
    assert any("ordinary word" in event.detail for event in events_about(request.pk))
    assert editor(request).press("save", text="They will evict Okafor.").status_code == 200
    assert Release.objects.get().text == request.text


def test_the_desk_and_the_api_cannot_release_a_recorded_name(intake, api_for):
    request = make_request(TEXT, other_party="Zelda Quill", reference="A")
    Release.objects.create(request=request, state="proposed", text=TEXT)
    with pytest.raises(Refused, match="still holds"):
        release_proposal(request, intake, 0)
    sent = api_for(intake).post("/api/v1/releases/A/", {"revision": 0, "text": "ask ms quill"})
    assert sent.status_code == 400 and Release.objects.get().state == "proposed"


def test_the_desk_and_the_api_show_what_stopped_a_release(intake, api_for, client_for):
    text = "They will evict me."
    request = make_request(text, client_name="Will Okafor", reference="A")
    Release.objects.create(request=request, state="proposed", text=text)
    action = reverse("desk:review", args=[request.pk]) + "do/release-proposal/"
    assert "Found: “will”" in client_for(intake).post(action, {"revision": 0}).text
    api, sent = api_for(intake), {"revision": 0, "text": text}
    for url in ("/api/v1/requests/A/release-proposal/", "/api/v1/releases/A/"):
        found = api.post(url, sent).json()["found"]
        assert found == [{"words": "will", "kind": "person", "may_be_word": True}]
    assert api.post(url, sent | {"ordinary_words": ["Will"]}).json()["state"] == "released"


def test_saving_for_later_releases_nothing(editor):
    request = make_request(TEXT, consent=True)
    editor(request).press("save", text="Someone kept my deposit.")
    assert not Release.objects.usable().exists()
    assert editor(request).page["draft"].text == "Someone kept my deposit."


def test_two_people_cannot_overwrite_each_other(editor):
    request = make_request(TEXT)
    first, second = editor(request), editor(request)
    for _ in range(2):
        assert first.press("release", text="First").status_code == 302
    for _ in range(2):
        assert second.press("release", text="Second").status_code == 409
    assert second.page["draft"].text == "Second" and Release.objects.get().text == "First"


def test_a_page_opened_before_a_pull_back_cannot_release(editor, annotator):
    request = make_released(TEXT)
    stale = editor(request)
    assert release.pull_back(request.pk, annotator, "A name")
    assert not release.pull_back(request.pk, annotator, "Again")
    assert stale.press("release").status_code == 409
    assert not Release.objects.usable().exists()


@pytest.mark.parametrize("pulled_back", [False, True])
def test_a_correction_keeps_votes_moves_spans_and_forgets_the_old_text(
    editor, heard, annotator, pulled_back
):
    calls, request, family = heard(text_corrected), make_labelled(TEXT, FAMILY), area(FAMILY).pk
    Labels.objects.update(spans=[[family, 20, 27], [family, 0, 16]])
    if pulled_back:
        release.pull_back(request.pk, annotator, "It names Zelda")
    page = editor(request)
    page.press("replace", words="Zelda Quill")
    page.press("release")
    text, labels = Release.objects.usable().get().text, Labels.objects.get()
    assert [text[start:end] for _, start, end in labels.spans] == ["deposit", "[PERSON 1] kept"]
    assert labels.settled[str(family)] == 1
    assert calls[0]["move"](20, 27) == (19, 26)
    assert "Zelda" not in str(Release.objects.values().get())


def test_pulling_a_text_back_keeps_the_correction_that_was_under_way(editor):
    page = editor(make_released(TEXT))
    page.press("replace", words="Dubbo", kind="place")
    page.press("pull_back", text="Someone kept my deposit in [PLACE 1].")
    row = Release.objects.get()
    assert (row.state, row.text) == ("flagged", "Someone kept my deposit in [PLACE 1].")


def test_a_text_is_not_released_from_a_page_that_showed_an_older_story(editor, intake):
    request = make_request(TEXT)
    page = editor(request)
    page.press("replace", words="Dubbo", kind="place")
    rewriting.rewrite(request, "It was kept.", intake)
    refused = page.press("release")
    assert refused.status_code == 409 and "kept my deposit in [PLACE 1]" in refused.text
    assert not Release.objects.filter(state="released").exists()


def test_an_old_page_pulls_a_text_back_but_does_not_replace_a_newer_correction(editor):
    request = make_released(TEXT)
    old, new = editor(request), editor(request)
    new.press("release", text="Someone kept my deposit.")
    refused = old.press("pull_back", text="My landlord kept it.")
    assert refused.status_code == 409 and "My landlord kept it." in refused.text
    row = Release.objects.get()
    assert (row.state, row.text) == ("flagged", "Someone kept my deposit.")


@pytest.mark.parametrize(
    "state", ["", "[]", '{"revision": 0, "text": "a", "spans": [[0, 900, "person"]]}']
)
def test_a_damaged_form_is_a_bad_request(editor, state):
    assert editor(make_request(TEXT)).press("release", draft=state).status_code == 400


def test_an_empty_text_is_not_released(editor):
    assert "The text is empty" in editor(make_request(TEXT)).press("release", text=" ").text


def test_the_list_puts_pulled_back_then_consented_then_newest_first(
    intake, client_for, django_assert_max_num_queries
):
    flagged, released = make_released(), make_released()
    release.pull_back(flagged.pk, intake)
    consented, older, newer = make_request(consent=True), make_request(), make_request()
    client = client_for(intake)

    def listed(**filters):
        with django_assert_max_num_queries(10):
            rows = client.get(reverse("intake:releases"), filters).context["rows"]
        return [row["pk"] for row in rows]

    assert listed() == [flagged.pk, consented.pk, newer.pk, older.pk]
    assert listed(consent="0") == [newer.pk, older.pk]
    assert listed(show="released") == listed(id=released.reference.lower()) == [released.pk]


def test_the_api_reads_a_proposal_and_releases_exactly_what_is_sent(intake, admin, api_for):
    request = make_request(TEXT, reference="2027/14")
    api, url = api_for(intake), "/api/v1/releases/2027/14/"
    assert api.get(url).json()["state"] == "waiting"
    Release.objects.create(
        request=request, state="proposed", spans=[[0, 11, "person"]], text="[PERSON 1]" + TEXT[11:]
    )
    assert api.get(url).json()["spans"] == [{"start": 0, "end": 11, "kind": "person"}]
    assert api.post(url, {"revision": 0}).status_code == 400
    done = api.post(url, {"revision": 0, "text": " Kept\r\nit"}).json()
    assert (done["state"], done["text"], done["revision"]) == ("released", " Kept\r\nit", 1)
    assert not Release.objects.usable().exists(), "releasing is not consent"
    assert api.post(url, {"revision": 0, "text": "Other"}).status_code == 409
    assert api_for(admin).get(url).status_code == 403
    assert api.get("/api/v1/releases/a%00/").status_code == 404
