"""Commands that act on requests named by their ids."""

from argparse import ArgumentParser
from collections.abc import Sequence

from triage.core import commands
from triage.core.errors import Refused
from triage.intake.models import Request
from triage.intake.stories import id_fault

MOST = 10_000


class Command(commands.Command):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("ids", nargs="+", metavar="ID", help="a request's id or reference")

    def find(self, ids: Sequence[str]) -> list[int]:
        """Their primary keys, in order. One unknown id refuses them all."""
        if len(ids) > MOST:
            raise Refused(f"Name at most {MOST:,} requests at a time.")
        named = Request.objects.filter(reference__in=[id for id in ids if not id_fault(id)])
        found = dict(named.values_list("reference", "pk"))
        if unknown := [id for id in ids if id not in found]:
            listed = ", ".join(map(ascii, unknown[:10]))
            raise Refused(f"No request has the id {listed}. Nothing has been done.")
        return [found[id] for id in dict.fromkeys(ids)]
