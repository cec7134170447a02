"""The public form. Whatever stops a request from being stored, the person gets their words back."""

import logging
import secrets
from typing import Any

from django.conf import settings
from django.db import Error as DatabaseError
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect, QueryDict
from django.template.loader import render_to_string
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods

from triage.accounts.access import public
from triage.core.errors import Conflict
from triage.intake.arrival import receive
from triage.intake.models import PublicForm, Request
from triage.intake.public.form import AskForm
from triage.intake.public.limit import within_limit
from triage.intake.public.receipts import Receipt

logger = logging.getLogger(__name__)

CLOSED = "This form closed while you were writing. Copy your words, and contact us another way."
BUSY = (
    "A lot of requests have come from this internet connection. Keep this page open and try "
    "again in a while, or use another connection, such as mobile data."
)
BROKEN = "Something went wrong at our end. Keep this page open, and try again in a minute."
CONFIRM = "Please check that this is what you want to tell us, then send it."


# The form acts for no account, so a CSRF token would guard nothing. It would only leave a cookie
# on the person's device, and fail for those who block or clear cookies.
@public
@csrf_exempt
@require_http_methods(["GET", "HEAD", "POST"])
def ask(request: HttpRequest) -> HttpResponse:
    service, sent = PublicForm(), _tidied(request.POST) if request.method == "POST" else None
    try:
        service = PublicForm.load()
        return _take(request, service, sent) if sent else _show(request, service)
    except DatabaseError:
        logger.exception("The public form could not reach the database.")
        return _hold(service, sent, BROKEN, 503) if sent else _page("closed", service, 503)


def _show(request: HttpRequest, service: PublicForm) -> HttpResponse:
    if receipt := Receipt.read(request.GET.get("v", "")):
        return _page("sent", service, receipt=receipt)
    if not service.is_open:
        return _page("closed", service, 404)
    return _page("form", service, form=AskForm(service))


def _take(request: HttpRequest, service: PublicForm, sent: QueryDict) -> HttpResponse:
    receipt = Receipt.of(sent)
    done = HttpResponseRedirect(f"{request.path}?v={receipt.token}", status=303)
    if Request.objects.filter(reference=receipt.reference).exists():
        return done
    if not service.is_open:
        return _hold(service, sent, CLOSED, 403)
    # Another site could otherwise send requests from each of its visitors' addresses.
    if request.headers.get("Sec-Fetch-Site") == "cross-site":
        return _hold(service, sent, CONFIRM, 200)
    form = AskForm(service, sent)
    if not form.is_valid():
        return _page("form", service, form=form)
    if not within_limit(request):
        return _hold(service, sent, BUSY, 429)
    fields = form.for_arrival()
    try:
        receive(by=None, source=Request.Source.PUBLIC, reference=receipt.reference, **fields)
    except Conflict:
        sent["key"] = secrets.token_urlsafe()
        return _hold(service, sent, CONFIRM, 200)
    return done


def _tidied(posted: QueryDict) -> QueryDict:
    """Nobody can see a NUL in what they pasted, so nobody is asked to take it out."""
    sent = QueryDict(mutable=True)
    for name, values in posted.lists():
        sent.setlist(name, [value.replace("\0", "") for value in values])
    if not sent.get("key"):
        sent["key"] = secrets.token_urlsafe()
    return sent


def _hold(service: PublicForm, sent: QueryDict, reason: str, status: int) -> HttpResponse:
    """Show the story back, with every other answer ready to send again. It needs no database."""
    rest = [(name, value) for name, values in sent.lists() if name != "text" for value in values]
    return _page("held", service, status, reason=reason, text=sent.get("text", ""), rest=rest)


def _page(name: str, service: PublicForm, status: int = 200, **context: Any) -> HttpResponse:
    # Without the request, so that no session is read and no staff menu is shown.
    context |= {"service": service, "demo": settings.DEMO}
    return HttpResponse(render_to_string(f"intake/ask/{name}.html", context), status=status)
