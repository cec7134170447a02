"""A version's counterfactual test, for its model card."""

from typing import Any

from django.template import Library

from triage.learning import signs
from triage.learning.models import ModelVersion
from triage.nlp.fairness.counterfactuals import ANY, MEASURES, SIGNS

register = Library()

_NAMES = {"learner": "A learner's English", "phone": "Phone spelling", ANY: "Any of these"}


@register.simple_tag
def sign_test(version: ModelVersion) -> dict[str, Any] | None:
    """`rows` has one for each sign, and `any` is for the stories that any of them changed."""
    if not (summary := signs.summary(version)):
        return None
    *rows, overall = summary
    return {
        "rows": [row | {"when": SIGNS[row["sign"]]} for row in rows],
        "any": overall,
        "table": [
            {"name": _NAMES.get(it["sign"], it["sign"].title()), "cells": [*map(it.get, MEASURES)]}
            for it in summary
        ],
    }
