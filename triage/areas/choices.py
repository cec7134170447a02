"""The rule that every choice of areas obeys, whoever makes it."""

from collections.abc import Collection

from triage.areas.models import Area
from triage.core.errors import Refused


def check_together(areas: Collection[Area]) -> None:
    for area in areas:
        if area.exclusive and len(areas) > 1:
            raise Refused(f"“{area.name}” cannot be chosen together with another area.")
