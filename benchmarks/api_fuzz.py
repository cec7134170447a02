"""Send generated and odd input to every endpoint and page of a scratch service.

    python benchmarks/api_fuzz.py [--postgres] [--only values|schemathesis] [--examples N]

The service holds the demo's data, and the caller has every role. It exits with 1 on a server
error, or on an answer that the OpenAPI schema does not describe. Install schemathesis anywhere on
the PATH.
"""

import argparse
import json
import shutil
import subprocess
import sys
from contextlib import ExitStack
from typing import Any

import odd_values
from servers import Postgres
from service import Service

# Not `positive_data_acceptance`: no schema can say which areas exist, or what a stage allows.
CHECKS = (
    *("not_a_server_error", "status_code_conformance", "content_type_conformance"),
    *("response_headers_conformance", "response_schema_conformance", "unsupported_method"),
    "ignored_auth",
)


def fill() -> Any:
    """Fill the open installation, and return its lawyer, now with every role."""
    from reporting import computing
    from triage.accounts.models import Role
    from triage.core.progress import silent
    from triage.learning.models import ModelVersion
    from triage.service.demo import filling, sign_in

    filling.fill(silent)
    for version in ModelVersion.objects.trained():
        computing.compute(version)
    user = sign_in.person(Role.LAWYER)
    user.set_roles(Role.values)
    user.save()
    return user


def configuration(user: Any) -> str:
    """Has schemathesis use stored ids and names often, since invented ones stop at a 404."""
    from annotation import leasing
    from triage.areas.models import Area
    from triage.intake.models import Request

    latest = Request.objects.order_by("-pk").values_list("reference", flat=True)[:60]
    known = {
        "requests|releases|consent|personal-data": list(latest),
        "matters": list(user.matters.live().values_list("pk", flat=True)),
        "annotations": [(leasing.next_text(user) or {"id": 1})["id"]],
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


def schemathesis(service: Service, user: Any, examples: int, seed: int) -> bool:
    from triage.accounts.models import Token

    (settings := service.folder / "schemathesis.toml").write_text(configuration(user))
    with service.serving("--no-workers"):
        command = [
            *("schemathesis", "--config-file", settings, "run", f"{service.url}/api/schema/"),
            *("--header", f"Authorization: Bearer {Token.issue(user, 'Fuzzing')}"),
            *("--checks", ",".join(CHECKS), "--phases", "coverage,fuzzing"),
            *("--max-examples", examples, "--seed", seed, "--no-shrink", "--no-color"),
            *("--suppress-health-check", "all", "--continue-on-failure", "--warnings", "off"),
        ]
        failed = subprocess.run(list(map(str, command)), cwd=service.folder).returncode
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
        user = fill()
        passed = options.only == "schemathesis" or odd_values.sweep(user)
        if options.only != "values":
            passed &= schemathesis(service, user, options.examples, options.seed)
    sys.exit(not passed)


if __name__ == "__main__":
    main()
