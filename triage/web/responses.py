"""Downloads, and the redirects that follow a form."""

import codecs
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from typing import Any, TypeVar

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import redirect
from django.utils.http import content_disposition_header, url_has_allowed_host_and_scheme

from triage.core.errors import Refused
from triage.web.staleness import Stale

Response = TypeVar("Response", bound=HttpResponseBase)


def for_excel(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """A CSV file after a byte-order mark, without which Excel does not read it as UTF-8."""
    return chain([codecs.BOM_UTF8], chunks)


def as_file(name: str, response: Response, for_program: bool = False) -> Response:
    """Have the browser save it under this name. A person's CSV is marked so that Excel reads it."""
    if name.endswith(".csv") and not for_program:
        if isinstance(response, StreamingHttpResponse):
            response.streaming_content = for_excel(iter(response))
        elif isinstance(response, HttpResponse):
            response.content = b"".join(for_excel(response))
    response["Content-Disposition"] = str(content_disposition_header(True, name))
    return response


def go_back(request: HttpRequest, otherwise: str) -> HttpResponse:
    """To the form's `next`, if that is one of our own pages."""
    target = request.POST.get("next", "")
    ours = target.startswith("/") and url_has_allowed_host_and_scheme(target, allowed_hosts=None)
    return redirect(target if ours else otherwise)


def done(request: HttpRequest, message: str, to: Any, *arguments: Any) -> HttpResponse:
    """Go on to a page that says what has just been done."""
    messages.success(request, message)
    return redirect(to, *arguments)


@contextmanager
def refusal_as_message(request: HttpRequest) -> Iterator[None]:
    """A refusal ends the block, and is shown on the next page."""
    try:
        yield
    except Stale as stale:
        messages.error(request, " ".join(stale.lines))
    except Refused as refusal:
        messages.error(request, str(refusal))
