"""What every exchange passes through: a limit on its size, one answer to a form that is sent twice,
a plain answer while nothing can be stored, and headers that keep stories out of caches and other
sites out of our pages."""

import errno
import sys
from collections.abc import Callable
from typing import Any, TypeVar

from django.conf import settings
from django.contrib import messages
from django.core.signals import got_request_exception
from django.dispatch import receiver
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.urls import Resolver404, resolve
from django.utils.deprecation import MiddlewareMixin
from django.views.defaults import bad_request

from triage.core import notices
from triage.core.database import OUTAGE
from triage.web.resending import answer_once

View = TypeVar("View", bound=Callable[..., Any])

POLICY = (
    "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'none'"
)
MAX_FILE_BYTES = 10_000_000
UNAVAILABLE = "The database is out of reach, or a disk is full. This may not have been saved."


def takes_files_up_to(size: int) -> Callable[[View], View]:
    """Let a page take a file of more than `MAX_FILE_BYTES`."""

    def mark(view: View) -> View:
        view.max_file_bytes = size  # type: ignore[attr-defined]
        return view

    return mark


def protect(
    respond: Callable[[HttpRequest], HttpResponse],
) -> Callable[[HttpRequest], HttpResponse]:
    def middleware(request: HttpRequest) -> HttpResponse:
        with notices.collected(lambda it: messages.warning(request, it, fail_silently=True)):
            response = _too_large(request) or answer_once(request, respond)
        if getattr(request, "met_outage", False):
            response = _refuse(request, 503, UNAVAILABLE)
            response.headers["Retry-After"] = "5"
        response.headers.setdefault("Content-Security-Policy", POLICY)
        response.headers["X-Frame-Options"] = "DENY"
        response.headers["Cache-Control"] = "no-store"
        return response

    return middleware


@receiver(got_request_exception)
def _note_outage(request: Any, **_: Any) -> None:
    """`process_exception` would miss the middleware that reads the session and the person."""
    error = sys.exception()
    if request and (isinstance(error, OUTAGE) or getattr(error, "errno", 0) == errno.ENOSPC):
        request.met_outage = True


def _too_large(request: HttpRequest) -> HttpResponse | None:
    """Django reads no more than Content-Length, so that is all there is to check."""
    try:
        length = int(request.META.get("CONTENT_LENGTH") or 0)
    except ValueError:
        return None  # Django takes such a body to be empty.
    fields = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
    if length <= fields:
        return None
    if request.content_type != "multipart/form-data":
        reason = f"The body is larger than {fields:,} bytes."
    elif length > (size := _file_limit(request)) + fields:
        reason = f"The file is over {size // 10**6} MB."
    else:
        return None
    return _refuse(request, 413, reason)


def _refuse(request: HttpRequest, status: int, reason: str) -> HttpResponse:
    if request.path_info.startswith(("/api/", "/v0/")):
        return JsonResponse({"detail": reason}, status=status)
    return HttpResponse(render_to_string(f"{status}.html", {"reason": reason}), status=status)


def _file_limit(request: HttpRequest) -> int:
    try:
        return getattr(resolve(request.path_info).func, "max_file_bytes", MAX_FILE_BYTES)
    except Resolver404:
        return MAX_FILE_BYTES


class HugeIdMiddleware(MiddlewareMixin):
    """Django allows for them in plain lookups, but not in `__in` or across a relation."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, OverflowError) and "SQLite INTEGER" in str(error):
            return bad_request(request, error)
        return None
