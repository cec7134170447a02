"""Excel takes a CSV file for UTF-8 only after a byte-order mark, which programs do not expect."""

import re
from codecs import BOM_UTF8
from pathlib import Path

from django.conf import settings
from django.http import HttpResponse, StreamingHttpResponse

from tests.test_access import ALLOWED
from triage.web.responses import as_file

ROOT = Path(settings.TEMPLATES[0]["DIRS"][0]).parent
SOURCES = [
    it for name in ("triage", "annotation", "reporting") for it in (ROOT / name).rglob("*.py")
]


def saying(pattern):
    return {it.name for it in SOURCES if re.search(pattern, it.read_text("utf-8"))}


def test_every_csv_that_a_page_sends_starts_with_one_mark(client_for, admin):
    client, marked = client_for(admin), set()
    for route, roles in ALLOWED.items():
        table = "areas" if route.startswith("operations") else "demand"
        address = "/" + route.replace("<table>", table).replace("<format>", "csv").lstrip("/")
        if "admin" in roles and "<" not in address and not route.startswith("api/"):
            response = client.get(address)
            if response.get("Content-Type", "").startswith("text/csv"):
                content = response.getvalue()
                assert content.startswith(BOM_UTF8) and content.count(BOM_UTF8) == 1, route
                marked.add(route)
    assert len(marked) >= 10


def test_every_download_goes_through_the_one_place_that_marks_it():
    """That covers those that need a model or an experiment before they can be had."""
    assert saying(r"Content-Disposition|as_attachment") == {"responses.py"}
    assert saying(r"chain\(\[codecs.BOM") == {"responses.py"}
    assert saying(r"text/csv") == {"writer.py"}
    assert not saying(r"encode\(\"utf-8-sig")
    for source in SOURCES:
        for line in re.findall(r".*Response\(.*FORMATS\[.*", source.read_text("utf-8")):
            assert "as_file(" in line, source
    for response in HttpResponse("é"), StreamingHttpResponse(["é"]):
        assert as_file("a.csv", response).getvalue() == BOM_UTF8 + "é".encode()


def test_the_api_sends_no_mark(api_for, admin):
    for kind in "labels", "annotations", "spans":
        assert api_for(admin).get(f"/api/v1/exports/{kind}/").getvalue()[:1].isalpha()
