"""The list of texts to release, and the editor in which staff check one.

The work in progress travels in the form, and is stored only when they save or release it. So
annotators never see a correction half made.
"""

import json
from collections.abc import Sequence

from django import forms
from django.contrib import messages
from django.core.exceptions import BadRequest
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render

from triage.accounts import audit
from triage.accounts.access import SignedInRequest, allow
from triage.accounts.models import Role
from triage.core.errors import Conflict, Refused
from triage.intake import release
from triage.intake.drafts import Draft
from triage.intake.languages import redaction_warning
from triage.intake.models import Release, Request
from triage.intake.release import listed, next_to_check
from triage.intake.views import release_editor as editor
from triage.nlp.redaction.spans import KINDS, Span, placeholders
from triage.web.responses import done
from triage.web.staleness import Facts, changes, seen_by

PAGE_SIZE = 50


class FilterForm(forms.Form):
    show = forms.ChoiceField(
        choices={
            "": "Not yet released",
            "flagged": "Pulled back",
            "proposed": "With a proposal",
            "unproposed": "No proposal yet",
            "released": "Released",
        },
        required=False,
    )
    consent = forms.ChoiceField(
        choices={"": "Either", "1": "Given", "0": "Not given"}, required=False
    )
    id = forms.CharField(label="Id", required=False)


@allow(Role.INTAKE)
def release_list(request: SignedInRequest) -> HttpResponse:
    form = FilterForm(request.GET)
    form.is_valid()
    show, consent, reference = (form.cleaned_data.get(name, "") for name in form.fields)

    def matching(name: str) -> QuerySet[Request]:
        return listed(name).filter(consent=consent == "1") if consent else listed(name)

    if reference:
        requests = listed("all").filter(reference__in=[reference, reference.upper()])
    else:
        requests = matching(show or "waiting")
    page = Paginator(requests.values_list("pk", flat=True), PAGE_SIZE).get_page(
        request.GET.get("page")
    )
    pks = list(page)
    if not (show or reference) and page.number == 1:
        pks = [*matching("flagged").values_list("pk", flat=True)[:PAGE_SIZE], *pks]
    columns = ("pk", "reference", "created_at", "consent", "release__state")
    rows = {row["pk"]: row for row in Request.objects.filter(pk__in=pks).values(*columns)}
    context = {
        "form": form,
        "page": page,
        "rows": [rows[pk] for pk in pks if pk in rows],
        "filtered": bool(show or consent or reference),
        "next": next_to_check(),
    }
    return render(request, "intake/releases.html", context)


@allow(Role.INTAKE)
def check(request: SignedInRequest, pk: int) -> HttpResponse:
    story = get_object_or_404(Request, pk=pk)
    if request.method != "POST":
        row = Release.objects.filter(pk=pk).first()
        return _page(request, story, Draft.of(story, row), row.revision if row else 0)
    stale = changes(seen_by(request), _facts(story))
    draft, revision = _posted(story, request.POST, with_spans=not stale)
    if (action := request.POST.get("action")) == "pull_back":
        # First, so that no fault in what was typed can keep the text with annotators.
        revision += release.pull_back(pk, request.user)
        messages.success(request, "Pulled back. Annotators and training no longer get this text.")
    if stale:
        draft = Draft(story.text, [], request.POST.get("text", draft.text))
        error = Conflict("The story has changed since you opened it.")
        return _page(request, story, draft, revision, error=error)
    data, selected = request.POST, editor.selection(draft, request.POST.get("selection", ""))
    words, kind = data.get("words", "").strip(), data.get("kind", "")
    try:
        draft = editor.changed(draft, data)
        if "found" in data:
            found_kind, _, found_words = data["found"].partition(" ")
            draft = editor.replace_all(draft, found_words, found_kind)
        elif words and action == "replace":
            draft, words = editor.replace_all(draft, words, kind), ""
        elif words and (action == "replace_one" or "only" in data):
            draft, words = (
                editor.replace_one(draft, words, kind, data.get("only", ""), selected),
                "",
            )
        elif words and action == "release":
            raise Refused("You chose words but did not replace them. Do so, or empty the box.")
        elif action == "pull_back":
            return _pulled_back(request, story, draft, revision)
        elif action in ("save", "release"):
            return _store(request, story, draft, revision, action == "release")
    except editor.Ambiguous as question:
        return _page(request, story, draft, revision, words, choices=question.choices)
    except Refused as error:
        return _page(request, story, draft, revision, words, error)
    return _page(request, story, draft, revision, words)


def _facts(story: Request) -> Facts:
    return {"The story": story.text}


def _posted(story: Request, data: QueryDict, with_spans: bool) -> tuple[Draft, int]:
    """Spans point into the story, so they are of no use once that has changed."""
    try:
        state = json.loads(data.get("draft", ""))
        sent = state["spans"] if with_spans else []
        spans = sorted(Span(int(start), int(end), kind) for start, end, kind in sent)
        placeholders(story.text, spans)
        return Draft(story.text, spans, state["text"].encode().decode().replace("\0", "")), int(
            state["revision"]
        )
    except (ValueError, TypeError, KeyError, AttributeError, OverflowError, RecursionError):
        raise BadRequest from None


def _store(
    request: SignedInRequest, story: Request, draft: Draft, revision: int, releasing: bool
) -> HttpResponse:
    ordinary = request.POST.getlist("ordinary")
    release.save(
        story, draft, revision=revision, by=request.user, release=releasing, ordinary_words=ordinary
    )
    if not releasing:
        return done(request, "Your changes have been saved.", "intake:release", story.pk)
    unused = "" if story.consent else " Without consent it is not annotated or trained on."
    messages.success(request, f"{story.reference} has been released.{unused}")
    following = next_to_check(story)
    return redirect("intake:release", following) if following else redirect("intake:releases")


def _pulled_back(
    request: SignedInRequest, story: Request, draft: Draft, revision: int
) -> HttpResponse:
    """A correction that was under way is kept, for whoever releases the text again."""
    if draft != Draft.of(story, Release.objects.filter(pk=story.pk).first()):
        release.save(story, draft, revision=revision, by=request.user, release=False)
    return redirect("intake:release", story.pk)


def _page(
    request: SignedInRequest,
    story: Request,
    draft: Draft,
    revision: int,
    words: str = "",
    error: Refused | None = None,
    choices: Sequence[editor.Excerpt] = (),
) -> HttpResponse:
    row = Release.objects.filter(pk=story.pk).first()
    audit.record(request.user, audit.Action.VIEWED, "Viewed to de-identify", [story.pk])
    conflict = isinstance(error, Conflict)
    findings = [
        (it, [editor.excerpt(draft.text, s.start, s.end) for s in it.spans])
        for it in release.findings(story, draft.text)
    ]
    context = {
        "story": story,
        "facts": _facts(story),
        "release": row,
        "draft": draft,
        "warning": redaction_warning(story.language),
        "state": json.dumps(
            {"revision": revision, "spans": draft.stored_spans, "text": draft.text}
        ),
        "replacements": editor.replacements(draft),
        "findings": findings,
        "ordinary": request.POST.getlist("ordinary"),
        "stopped": error.found if isinstance(error, release.StillIdentifies) else [],
        "choices": choices,
        "kinds": KINDS,
        "kind": request.POST.get("kind", KINDS[0]),
        "words": words,
        "unsaved": request.method == "POST" and draft != Draft.of(story, row),
        "error": error,
        "conflict": conflict,
        "next": next_to_check(story),
    }
    return render(request, "intake/release.html", context, status=409 if conflict else 200)
