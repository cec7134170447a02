"""Send generated and odd input to every endpoint and page of a scratch service.

    python -m scripts.checks.api_fuzz [--postgres] [--only values|schemathesis] [--examples N]

The service holds the demo's data, and the caller has every role. It exits with 1 on a server
error, or on an answer that the OpenAPI schema does not describe. Install schemathesis anywhere on
the PATH.
"""

import argparse
import json
import logging
import re
import shlex
import shutil
import subprocess
import sys
import traceback
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any
from unittest.mock import patch
from urllib.parse import quote, urlencode

from benchmarks.servers import Postgres
from benchmarks.service import Service

# Not `positive_data_acceptance`: no schema can say which areas exist, or what a stage allows.
CHECKS = (
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_headers_conformance",
    "response_schema_conformance",
    "unsupported_method",
    "ignored_auth",
)
HUGE = 10**30
TEXTS = [
    "a\0b",
    str(HUGE),
    str(2**31),
    "-1",
    "²",
    "nan",
    "",
    "0001-01-01",
    "9999-12-31",
    "9" * 5000,
]
VALUES = ["a\0b", "\ud83d", "", HUGE, 2**31, -HUGE, float("inf"), None, True, [[]], {"a": 1}]
_PLACE = re.compile(r"<(?:(\w+):)?(\w+)>")


def fill_with_demo() -> Any:
    """Fill the open installation, and return its lawyer, now with every role."""
    from reporting import reports
    from triage.accounts.models import Role
    from triage.core.progress import silent
    from triage.learning.models import ModelVersion
    from triage.service.demo import filling, sign_in

    filling.fill(silent)
    for version in ModelVersion.objects.trained():
        reports.compute(version)
    user = sign_in.person(Role.LAWYER)
    user.set_roles(Role.values)
    user.save()
    return user


class Caller:
    """`statuses` counts the answers, and `crashes` has an example for each line that crashed."""

    def __init__(self, user: Any) -> None:
        from django.test import Client

        from triage.accounts.models import Token

        self.client = Client(
            headers={"Authorization": f"Bearer {Token.issue(user, 'Odd')}", "Host": "127.0.0.1"}
        )
        self.client.force_login(user)
        self.statuses: Counter[int] = Counter()
        self.crashes: dict[str, str] = {}

    def __call__(self, method: str, path: str, body: str = "", form: bool = False) -> int:
        from django.core.cache import caches
        from django.db import transaction

        kind = "application/x-www-form-urlencoded" if form else "application/json"
        cookies = self.client.cookies.copy()
        caches["process"].clear()  # The rate limit would hide what lies behind it.
        with transaction.atomic():
            try:
                response = self.client.generic(method, path, body, kind)
                status = response.status_code
                if response.streaming:
                    b"".join(response.streaming_content)
            except Exception as error:
                status, frames = 500, traceback.extract_tb(sys.exception().__traceback__)
                ours = [frame for frame in frames if "site-packages" not in frame.filename][-1]
                place = f"{type(error).__name__} at {ours.filename}:{ours.lineno}"
                self.crashes.setdefault(place, f"{method} {path[:120]} {body[:200]}")
            transaction.set_rollback(True)
        self.client.cookies.load(cookies)
        self.statuses[status] += 1
        return status

    def names_read(self, method: str, path: str) -> set[str]:
        """The query parameters or form fields that this page looks for."""
        from django.utils.datastructures import MultiValueDict

        one, many, names = MultiValueDict.__getitem__, MultiValueDict._getlist, set()
        with patch.multiple(
            MultiValueDict,
            __getitem__=lambda it, name: names.add(name) or one(it, name),
            _getlist=lambda it, name, *a, **k: names.add(name) or many(it, name, *a, **k),
        ):
            self(method, f"{path}?any=1", "any=1" * (method == "POST"), form=True)
        return names - {"any", "csrfmiddlewaretoken"}


def routes(patterns: Any, prefix: str = "/") -> Iterator[str]:
    for pattern in patterns:
        route = prefix + str(pattern.pattern)
        yield from (
            routes(pattern.url_patterns, route) if hasattr(pattern, "url_patterns") else [route]
        )


def known_values(user: Any) -> dict[str, list[Any]]:
    """By name, values for which an address or a field has a fair chance of being accepted."""
    from annotation import line
    from triage.desk.actions import ACTIONS
    from triage.desk.models import Deadline

    text = line.next_text(user)
    deadline = Deadline.objects.filter(request__case__open=True).latest("pk")
    area = text and user.specialities.model.objects.first().name
    return {
        "pk": [deadline.request_id, text["id"], user.matters.live().first().pk, 1, 2],
        "id": [deadline.request.reference],
        "action": [*ACTIONS, "save", "flag"],
        "table": ["areas", "months"],
        "format": ["csv"],
        "deadline": [deadline.pk],
        "area": [area],
        "areas": [area],
        "date": ["2030-01-01"],
        "email": ["a@example.org"],
        **{name: [text[name]] for name in ("version", "revision", "area_list")},
    }


def example(schema: Any, name: str, document: Any, known: dict[str, list[Any]]) -> Any:
    if "$ref" in schema or "allOf" in schema:
        link = schema.get("$ref") or schema["allOf"][0]["$ref"]
        return example(
            document["components"]["schemas"][link.split("/")[-1]], name, document, known
        )
    if schema.get("type") == "object":
        return {k: example(v, k, document, known) for k, v in schema["properties"].items()}
    if schema.get("type") == "array":
        item = example(schema["items"], name, document, known)
        return [] if name in ("groups", "spans") else [item] * schema.get("minItems", 1)
    if name in known and name != "id":
        return known[name][0]
    plain = {"string": "Odd", "boolean": False}.get(schema.get("type"), 1)
    return schema.get("enum", [plain])[0]


def mutations(value: Any) -> Iterator[Any]:
    """The value with each of its parts in turn, and then all of it, made odd."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from (value | {key: odd} for odd in mutations(inner))
    elif isinstance(value, list):
        yield from ([odd, *value[1:]] for odd in (mutations(value[0]) if value else VALUES))
    yield from VALUES


def address(route: str, values: dict[str, Any]) -> str:
    return _PLACE.sub(lambda found: quote(str(values.get(found[2], 1)), safe=""), route)


def send_odd_values(user: Any) -> bool:
    """Put values that databases dislike, one at a time, into each address, query string and body.

    Generators rarely reach a stored row with a body that is otherwise valid, and never send half a
    character. Every call is rolled back, so each meets the same data.
    """
    from django.urls import get_resolver
    from drf_spectacular.generators import SchemaGenerator

    logging.disable()
    call, known = Caller(user), known_values(user)
    document = SchemaGenerator().get_schema(public=True)
    for route in routes(get_resolver().url_patterns):
        places = [name for _, name in _PLACE.findall(route)]
        usual = {name: values[0] for name, values in known.items()}
        if "pk" in places:
            tried = (usual | {"pk": pk} for pk in known["pk"])
            usual = next((it for it in tried if call("GET", address(route, it)) != 404), usual)
        operations = document["paths"].get(_PLACE.sub("{id}", route), {})
        for method in map(str.upper, operations or ("get", "post")):
            for name in places:
                for odd in TEXTS:
                    call(method, address(route, usual | {name: odd}), "{}")
        if operations:
            _send_bodies(call, route, usual, operations, document, known)
        for action in known["action"] if "action" in places else [None]:
            _send_fields(call, address(route, usual | {"action": action}), operations)
    print(f"{call.statuses.total():,} calls with odd values:", dict(sorted(call.statuses.items())))
    for place, sent in call.crashes.items():
        print(f"{place}\n    {sent}")
    return not call.crashes


def _send_bodies(
    call: Caller, route: str, usual: Any, operations: Any, document: Any, known: Any
) -> None:
    for method, operation in operations.items():
        if content := operation.get("requestBody", {}).get("content"):
            body = example(content["application/json"]["schema"], "", document, known)
            paths = (address(route, usual | {"pk": pk}) for pk in known["pk"])
            path = min(paths, key=lambda it: call(method.upper(), it, json.dumps(body)))
            for odd in mutations(body):
                call(method.upper(), path, json.dumps(odd).replace("Infinity", "1e999"))


def _send_fields(call: Caller, path: str, operations: Any) -> None:
    for name in call.names_read("GET", path):
        for odd in TEXTS:
            call("GET", f"{path}?{urlencode({name: odd})}")
    names = set() if operations else call.names_read("POST", path)
    for name in names:
        for odd in TEXTS[:5]:
            call("POST", path, urlencode(dict.fromkeys(names, "1") | {name: odd}), form=True)


def schemathesis_settings(user: Any) -> str:
    """Has schemathesis use stored ids and names often, since invented ones stop at a 404."""
    from annotation import line
    from triage.areas.models import Area
    from triage.intake.models import Request

    latest = Request.objects.order_by("-pk").values_list("reference", flat=True)[:60]
    known = {
        "requests|releases|consent|personal-data": list(latest),
        "matters": list(user.matters.live().values_list("pk", flat=True)),
        "annotations": [(line.next_text(user) or {"id": 1})["id"]],
    }
    names = list(Area.objects.values_list("name", flat=True))
    lines = [
        f"dictionaries.areas.values = {json.dumps(names)}",
        *(f"dictionaries.ids{n}.values = {json.dumps(v)}" for n, v in enumerate(known.values())),
        'generation.dictionaries.string = { dictionary = "areas", probability = 0.2 }',
    ]
    for n, paths in enumerate(known):
        lines += [
            "[[operations]]",
            f'include-path-regex = "/({paths})/.id"',
            f'parameters."path.id" = {{ dictionary = "ids{n}", probability = 0.8 }}',
        ]
    return "\n".join(lines)


def run_schemathesis(service: Service, user: Any, examples: int, seed: int) -> bool:
    from triage.accounts.models import Token

    (settings := service.folder / "schemathesis.toml").write_text(schemathesis_settings(user))
    with service.serving("--no-workers"):
        command = ["schemathesis", "--config-file", settings, "run", f"{service.url}/api/schema/"]
        command += ["--header", f"Authorization: Bearer {Token.issue(user, 'Fuzzing')}"]
        command += shlex.split(
            f"--checks {','.join(CHECKS)} --phases coverage,fuzzing --max-examples {examples} "
            f"--seed {seed} --no-shrink --no-color --suppress-health-check all "
            "--continue-on-failure --warnings off"
        )
        failed = subprocess.run(command, cwd=service.folder).returncode
    if failed:
        print(service.log.read_text()[-10_000:])
    return not failed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--postgres", action="store_true")
    parser.add_argument("--only", choices=("values", "schemathesis"))
    parser.add_argument("--examples", type=int, default=25, help="For each operation.")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    if options.only != "values" and not shutil.which("schemathesis"):
        sys.exit("schemathesis is not on the PATH. Try `pipx install schemathesis`.")
    with ExitStack() as stack:
        database = {"DATABASE_URL": stack.enter_context(Postgres()).url} if options.postgres else {}
        service = stack.enter_context(Service(**database))
        service.open_in_this_process()
        service.run("spectacular", "--validate", "--fail-on-warn")
        user = fill_with_demo()
        passed = options.only == "schemathesis" or send_odd_values(user)
        if options.only != "values":
            passed &= run_schemathesis(service, user, options.examples, options.seed)
    sys.exit(not passed)


if __name__ == "__main__":
    main()
