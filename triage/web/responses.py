"""Downloads, and redirects back to the page that a form came from."""

from typing import TypeVar

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.utils.http import content_disposition_header, url_has_allowed_host_and_scheme

Response = TypeVar("Response", bound=HttpResponseBase)


def as_file(name: str, response: Response) -> Response:
    """Have the browser save it under this name."""
    response["Content-Disposition"] = str(content_disposition_header(True, name))
    return response


def go_back(request: HttpRequest, otherwise: str) -> HttpResponse:
    """To the form's `next`, if that is one of our own pages."""
    target = request.POST.get("next", "")
    ours = target.startswith("/") and url_has_allowed_host_and_scheme(target, allowed_hosts=None)
    return redirect(target if ours else otherwise)
