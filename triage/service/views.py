"""The two addresses that belong to no app."""

from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from triage.accounts.access import public
from triage.accounts.models import User
from triage.intake.models import PublicForm
from triage.jobs.models import Queue, Worker
from triage.web.navigation import sections


@public
def home(request: HttpRequest) -> HttpResponse:
    """Send each person to the first page of their menu, and the public to the open form."""
    if not isinstance(request.user, User):
        if PublicForm.load().is_open:
            return redirect(reverse("intake:ask", query=request.GET))
        return redirect("account_login")
    for links in sections(request.user.roles).values():
        return redirect(links[0].url)
    return render(request, "no_role.html")


@public
def health(request: HttpRequest) -> HttpResponse:
    """200 when the database and the broker answer and every queue has a live worker, else 503."""
    from triage.celery import broker_answers

    try:
        workers = Worker.objects.by_queue()
    except DatabaseError:
        return JsonResponse({"database": False}, status=503)
    state = {"database": True, "workers": workers}
    # The workers make the embedded broker, so there may be none to ask before them.
    if not all(workers.values()):
        return JsonResponse(state, status=503)
    broker = broker_answers(Queue.SUGGESTIONS.value)
    return JsonResponse(state | {"broker": broker}, status=200 if broker else 503)
