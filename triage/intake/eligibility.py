"""Whether a person's answers and postcode meet the service's rules. Only staff ever act on it."""

from triage.intake.models import EligibilityRules


def asks_postcode() -> bool:
    """Nobody is asked where they live unless a rule needs it."""
    return bool(EligibilityRules.load().postcodes)
