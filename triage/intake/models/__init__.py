"""Requests, their de-identified texts and their agreed labels."""

from triage.intake.models.public_form import PublicForm
from triage.intake.models.releases import Labels, Release, Scheme
from triage.intake.models.removals import Removal
from triage.intake.models.requests import (
    MAX_STORY_LENGTH,
    Contact,
    Group,
    Request,
    new_reference,
    reference_from,
)
from triage.intake.models.steps import Step
from triage.intake.models.uploads import Upload
