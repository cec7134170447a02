"""Everything that changes something, in the order that people do it, for `everywhere`."""

import re
import secrets
from html import unescape
from pathlib import Path

from everywhere_calls import Caller


def handle_a_request(caller: Caller, story: str) -> None:
    """From the API to a lawyer, and then erased."""
    from triage.areas.models import Area
    from triage.desk import conflicts
    from triage.desk.models import Deadline, Matter, Service
    from triage.guidance.models import Entry
    from triage.intake.models import Release, Request

    names = {"client_name": "Michael Johnson", "other_party": "Jennifer Smith"}
    reference = caller.api("requests", text=story, **names)["id"]
    request = Request.objects.get(reference=reference)

    def act(action: str, **fields: object) -> None:
        caller.api(f"requests/{reference}/{action}", **fields)

    def offer() -> int:
        act("offer", lawyer=caller.user.pk)
        return Matter.objects.live().get(request=request).pk

    act("raise-flag", kind="detention")
    act("clear-flag", kind="detention")
    act("add-deadline", kind="hearing", date="2099-01-01")
    deadline = Deadline.objects.filter(request=request).last().pk
    act("confirm-deadline", deadline=deadline)
    act("dismiss-deadline", deadline=deadline)
    act("set-received", date="2026-12-01")
    act("add-party", name="Gull Cafe", role="other_party")
    caller.api("conflicts", name="Jenny Smyth")
    act("note", note="Rang them.")
    caller.form(f"/requests/{request.pk}/do/note/", note="Rang again.")
    act("attach-guidance", entry=(entry := Entry.objects.first().pk))
    act("detach-guidance", entry=entry)
    act("reviews", areas=[Area.objects.first().name], after=0)
    brief = "[PERSON 1] has kept my bond."
    Release.objects.create(request=request, state="proposed", text=brief)
    act("release-proposal", revision=0)
    caller.api(f"releases/{reference}", revision=1, text=f"{brief} Corrected.")
    known = Request.objects.filter(pk__in=conflicts.Check(request).standing)
    others = list(known.values_list("reference", flat=True))
    for start in range(0, len(others), 50):
        act("clear-conflicts", others=others[start : start + 50], reason="Other people.")
    offer()
    act("withdraw")
    caller.api(f"matters/{offer()}/decline")
    matter = offer()
    caller.get(f"/matters/{matter}/")
    caller.get(f"/api/v1/matters/{matter}/")
    caller.api(f"matters/{matter}/accept")
    caller.api(f"matters/{matter}/finish")
    act("reopen")
    act("refer", service=Service.objects.first().pk, note="Rang them.")
    act("reopen")
    act("close", reason="advised", note="Rang them.")
    caller.api(f"consent/{reference}", method="PUT", consent=True)
    caller.form(f"/requests/{request.pk}/privacy/consent/", action="withdraw", confirmed="yes")
    caller.form(f"/requests/{request.pk}/privacy/export/")
    caller.api(f"personal-data/{reference}", method="DELETE")


def work_at_the_desk(caller: Caller, story: str) -> None:
    from triage.areas.models import Area

    caller.call("POST", "/ask/", headers={}, data={"text": story, "key": secrets.token_urlsafe()})
    page = caller.form("/add/", text=story).headers["Location"]
    shown = hidden(caller.get(page).text, "shown")
    caller.form(page, areas=Area.objects.first().pk, after=0, shown=shown)
    check = page.replace("requests", "releases")
    caller.form(check, draft=hidden(caller.get(check).text, "draft"), action="save")
    caller.form(f"{page}privacy/", sure="on")
    caller.call("POST", "/requests/screen/")
    caller.api("classify", text=story)
    for shape in "nested", "terminal":
        caller.call("POST", f"/v0/entities-{shape}/", json={"text": story, "save-text": 0})


def annotate(caller: Caller) -> None:
    from annotation import summary
    from triage.areas.models import Area

    area = Area.objects.first()
    chosen = [{"area": area.name, "confidence": 70, "spans": [[0, 5]]}]
    for base in "/annotate", "/api/v1/annotations":
        for steps in ("save", "submit"), ("skip",), ("flag",):
            text = caller.call("POST", f"{base}/next/", json={}).json()
            sent = {key: text[key] for key in ("version", "revision", "area_list")}
            for step in steps:
                label = step if base == "/annotate" else ""
                body = sent | {"areas": chosen}
                sent |= caller.call("POST", f"{base}/{text['id']}/{step}/", label, json=body).json()
            if "skip" in steps:
                for step in "resume", "skip":
                    label = step if base == "/annotate" else ""
                    caller.call("POST", f"{base}/{text['id']}/{step}/", label, json={})
            if "ticket" in text and "flag" in steps:
                caller.call("POST", "/annotate/shown/", json={"tickets": [text["ticket"]]})
                caller.call("POST", "/annotate/flag/", json={"ticket": text["ticket"]})
            if "submit" in steps:
                caller.get(f"/annotate/mine/{text['id']}/")
                caller.get(f"/api/v1/annotations/{text['id']}/")
    caller.get("/annotate/words/")
    caller.form(f"/labels/disputes/{caller.any_of(summary.disputed()).pk}/", areas=area.pk)
    caller.form("/labels/settings/", minimum=3, maximum=7, lease_minutes=30, random_percent=20)


def administer(caller: Caller, requests: Path, areas: Path) -> None:
    from triage.accounts.models import Token, User
    from triage.areas.models import Area
    from triage.jobs.models import Job
    from triage.learning.models import ModelVersion

    for step in "start", "discard":
        preview = caller.upload("/imports/", requests).headers["Location"]
        caller.get(preview)
        caller.form(f"{preview}{step}/")
    job = Job.objects.last().pk
    for step in "cancel", "retry", "cancel":
        caller.form(f"/jobs/{job}/{step}/")
    area = Area.objects.first().pk
    caller.form(f"/areas/{area}/retire/")
    ticket = hidden(caller.upload("/areas/upload/", areas).text, "ticket")
    caller.form("/areas/upload/confirm/", ticket=ticket)
    for step in "retire", "bring-back":
        caller.form(f"/areas/{area}/{step}/")
    person = User.objects.create(email=f"{secrets.token_hex(4)}@example.org", is_annotator=True)
    link = re.search(r"/join/[\w-]+/", caller.form(f"/people/{person.pk}/link/").text)
    caller.call("GET", link[0], headers={})
    for step in "reset-second-factor", "deactivate", "reactivate":
        caller.form(f"/people/{person.pk}/{step}/")
    Token.issue(caller.user, "Spare")
    caller.form(
        f"/account/tokens/{Token.objects.order_by('pk').last().pk}/revoke/", confirmed="yes"
    )
    version = ModelVersion.objects.active().pk
    for path in f"models/{version}/activate", "models/rescore", f"reports/{version}/update":
        caller.form(f"/{path}/")
    caller.form("/models/train/", recipe="fast", scheme="majority", debias="none")
    caller.form("/reports/debiasing/train/", method="reweight")
    caller.form("/reports/debiasing/")
    caller.form("/experiments/1/resume/")
    caller.form("/experiments/1/cancel/")
    Job.objects.open().cancel()


def hidden(page: str, name: str) -> str:
    field = re.search(rf'<input[^>]* name="{name}"[^>]*>', page)
    return unescape(re.search(r'value="([^"]*)"', field[0])[1])
