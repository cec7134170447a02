"""What the person sees once the public form is sent: their reference, and then any questions."""

import logging
from datetime import timedelta
from typing import Any

from django.core import signing
from django.db import Error as DatabaseError
from django.db import transaction
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect, QueryDict
from django.shortcuts import redirect
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods

from triage.accounts.access import public
from triage.core.errors import Conflict
from triage.desk.models import Prompt
from triage.desk.questions import answers, interview
from triage.desk.questions.forms import AnswerForm
from triage.desk.questions.question import UNSAFE, Question
from triage.intake.models import PublicForm, Request
from triage.intake.public_languages import in_their_language, with_language
from triage.intake.receipts import ANSWERED_FOR, QUESTIONS_SHOWN_FOR, RENEWED_FOR, Receipt
from triage.intake.views.public_form import public_page

logger = logging.getLogger(__name__)

_DOUBLE_CLICK = timedelta(seconds=10)
_TICKET = "follow-up question"


# As on the form itself, a CSRF token would need a cookie. An answer brings a signed ticket instead.
@public
@csrf_exempt
@require_http_methods(["GET", "HEAD", "POST"])
@in_their_language
def sent(request: HttpRequest) -> HttpResponse:
    service, token = PublicForm(), request.GET.get("v", "")
    receipt = Receipt.read(token)
    try:
        service = PublicForm.load()
        if request.method == "POST":
            return _take(request.POST, service)
        if receipt and Receipt.read(token, QUESTIONS_SHOWN_FOR):
            return _show(receipt, service, request.GET.get("n", ""))
    except DatabaseError:
        logger.exception("The follow-up questions could not reach the database.")
        if request.method == "POST":
            return _not_stored(request.POST, service, 503, outage=True)
    if receipt:
        return public_page("sent", service, receipt=receipt)
    return redirect(with_language(reverse("intake:ask")))


def _theirs(receipt: Receipt) -> Request | None:
    requests = Request.objects.select_related("case", "suggestion")
    return requests.filter(reference=receipt.reference, source=Request.Source.PUBLIC).first()


def _show(receipt: Receipt, service: PublicForm, notice: str) -> HttpResponse:
    if stored := _theirs(receipt):
        interview.wait_for_workers(stored)
        stored = _theirs(receipt)
    if not stored or timezone.now() - stored.created_at > RENEWED_FOR + QUESTIONS_SHOWN_FOR:
        return public_page("sent", service, receipt=receipt)
    if prompt := interview.next_prompt(stored):
        ticket = signing.dumps([receipt.seed, receipt.reachable, prompt.number], salt=_TICKET)
        form = AnswerForm(Question(**prompt.question))
        return _page(receipt, service, stored, notice=notice, form=form, ticket=ticket)
    return _page(receipt, service, stored, notice=notice, guidance=interview.guidance(stored))


def _page(receipt: Receipt, service: PublicForm, stored: Request, **more: Any) -> HttpResponse:
    lines, url = interview.urgent_lines(stored, service), with_language(receipt.url)
    return public_page("sent", service, receipt=receipt, urgent_lines=lines, answer_url=url, **more)


def _take(sent: QueryDict, service: PublicForm) -> HttpResponse:
    """The ticket is in the page alone, so the browser's history does not keep it."""
    ticket = sent.get("ticket", "")
    try:
        seed, reachable, number = signing.loads(ticket, salt=_TICKET, max_age=ANSWERED_FOR)
    except signing.BadSignature:
        return _not_stored(sent, service, 410)
    receipt = Receipt(seed, reachable)
    stored = _theirs(receipt)
    if not (stored and (prompt := stored.prompts.filter(number=number).first())):
        return _not_stored(sent, service, 410)
    # A tab that was left open can still answer, but opens nothing for whoever finds it.
    is_late = timezone.now() - stored.created_at > RENEWED_FOR
    form = AnswerForm(Question(**prompt.question), sent)
    if "skip" not in sent and not form.is_valid():
        if is_late:
            return public_page("answered", service, form=form, ticket=ticket)
        return _page(receipt, service, stored, form=form, ticket=ticket)
    try:
        notice = _store(stored, prompt, None if "skip" in sent else form.cleaned_data["answer"])
    except Conflict:
        return _not_stored(sent, service, 410)
    if is_late:
        return public_page("answered", service, stored=notice == "thanks")
    return HttpResponseRedirect(with_language(f"{receipt.url}&n={notice}"), status=303)


@transaction.atomic
def _store(stored: Request, prompt: Prompt, value: str | None) -> str:
    """The notice for the next page. It is the same whatever an earlier answer was."""
    question, notice = Question(**prompt.question), ""
    if value is not None:
        answers.record(stored, question, value, by=None, own=True)
        recent = stored.answers.filter(key=question.key, at__gt=timezone.now() - _DOUBLE_CLICK)
        notice = "thanks" if value == UNSAFE or recent.filter(value=value) else "kept"
    stored.prompts.filter(pk=prompt.pk).update(done=True)
    return notice


def _not_stored(sent: QueryDict, service: PublicForm, status: int, **more: bool) -> HttpResponse:
    """What they typed is shown back. A choice is not, since its value means nothing to them."""
    words = sent.get("answer", "") if "typed" in sent else ""
    return public_page("answered", service, status, words=words, **more)
