import pytest
from django.http import HttpResponse
from django.test import RequestFactory

from triage.web.middleware import protect

FILES = "multipart/form-data; boundary=x"


@pytest.mark.parametrize(
    ("path", "kind", "megabytes", "says"),
    [
        ("/ask/", "application/x-www-form-urlencoded", 3, "larger than 2,621,440 bytes"),
        ("/api/v1/requests/", "application/json", 3, '{"detail": "The body is larger'),
        ("/areas/upload/", FILES, 13, "over 10 MB"),
        ("/nowhere/", FILES, 13, "over 10 MB"),
        ("/imports/", FILES, 103, "over 100 MB"),
        ("/areas/upload/", FILES, 10, None),
        ("/imports/", FILES, 100, None),
    ],
)
def test_a_body_over_its_limit_is_refused_unread(path, kind, megabytes, says):
    request = RequestFactory().generic("POST", path, b"x", kind, CONTENT_LENGTH=megabytes * 10**6)
    response = protect(lambda request: HttpResponse())(request)
    assert response.status_code == (413 if says else 200)
    assert (says or "") in response.text
    assert not request._read_started
