"""What the forms need to know of the eligibility rules, which `triage.desk` applies."""

from triage.intake.models import EligibilityRules


def asks_postcode() -> bool:
    """Nobody is asked where they live unless a rule needs it."""
    return bool(EligibilityRules.load().postcodes)
