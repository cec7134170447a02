"""Requests, their de-identified texts and their agreed labels."""

from triage.intake.models.public_form import PublicForm
from triage.intake.models.releases import Labels, Release, Scheme
from triage.intake.models.requests import (
    MAX_STORY_LENGTH,
    Contact,
    Group,
    Removal,
    Request,
    Step,
    Upload,
    new_reference,
    reference_from,
)
