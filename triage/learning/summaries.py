"""A model version in plain sentences, for commands and pages alike."""

import re
from dataclasses import dataclass
from math import ceil

from django.template.defaultfilters import pluralize
from django.utils.text import get_text_list

from triage.learning.comparison import Outcome
from triage.learning.models import ModelVersion
from triage.nlp.debiasing import METHODS
from triage.nlp.evaluation.metrics import Counts

# With this many requests that have an area, the share found is known to within 10 points.
FIRM = 100
# Pages keep these words inside closed folds.
TECHNICAL = re.compile(r"\b(F1|F0\.5|micro|macro|held.out)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Performance:
    """A version's outcomes over all of its areas, on the labelled requests that tested it."""

    requests: int
    counts: Counts

    @classmethod
    def of(cls, version: ModelVersion) -> "Performance":
        areas = version.evaluation.get("areas", {}).values()
        total = sum((Counts(**outcomes) for outcomes in areas), Counts())
        return cls(version.evaluation.get("requests", 0), total)

    @property
    def found(self) -> float | None:
        return self.counts.tp / self.counts.cases if self.counts.cases else None

    @property
    def right(self) -> float | None:
        return self.counts.tp / self.counts.suggested if self.counts.suggested else None

    @property
    def labels_needed(self) -> int:
        """How many more labelled requests, like those so far, would make the figures firm."""
        with_area = min(self.counts.cases, self.requests)
        return max(ceil(FIRM * self.requests / with_area) - self.requests, 0) if with_area else FIRM


def in_100(share: float) -> str:
    """A share as so many of 100. Rounding never makes it all, or none."""
    whole = round(round(share * 100, 9))  # So that a share and its remainder add up to 100.
    if whole == 0 and share > 0:
        return "under 1"
    return "over 99" if whole == 100 and share < 1 else str(whole)


def of_data(version: ModelVersion) -> str:
    scheme = version.get_scheme_display().lower()
    sources = [f"{version.labelled:,} labelled texts ({scheme})"] if version.labelled else []
    if version.recipe == ModelVersion.Recipe.FAST:
        shipped = version.data.get("default_areas")
        sources += ["model-written stories"] if shipped else []
        sources.append("the areas' descriptions and examples")
    source = str(get_text_list(sources, "and"))
    if decided := version.data.get("staff_decisions"):
        source += f"; {decided:,} of the labels were staff decisions, which never count as a test"
    sentences = [f"Learned from {source}."]
    if foreign := version.data.get("other_languages"):
        sentences.append(
            f"The {foreign:,} not in English teach only its reading of other languages, "
            "and are not in its figures."
        )
    if left_out := version.data.get("left_out"):
        sentences.append(f"Left out {left_out:,} with fewer than 3 annotators.")
    else:
        sentences.append("No labelled text was left out.")
    if groups := version.data.get("groups_debiased"):
        method = METHODS[version.settings["debias"]].lower()
        sentences.append(f"Debiased by {method}, for {groups} group{pluralize(groups)}.")
    return " ".join(sentences)


def of_evaluation(version: ModelVersion) -> str:
    figures = version.evaluation
    if not figures or figures["f1"]["value"] is None:
        return "It is unmeasured: it has not been tested on any labelled text yet."
    names = {"f1": "micro-F1", "macro_f1": "macro-F1", "precision": "precision", "recall": "recall"}
    listed = ", ".join(
        f"{label} {figures[name]['value']:.3f}"
        for name, label in names.items()
        if figures[name]["value"] is not None
    )
    each = figures["suggestions_per_request"]["value"]
    return f"On {figures['requests']:,} held-out texts: {listed}, {each:.1f} suggestions a request."


def of_refusal(version: ModelVersion) -> str:
    """For a version that the gate has not let in."""
    opening = f"The gate cannot judge version {version.pk}, so a person must decide."
    if version.gate["outcome"] == Outcome.REFUSED:
        opening = f"The gate refused version {version.pk}."
    return (
        f"{opening} {version.gate['explanation']} "
        f'To use it anyway: legal-triage activate {version.pk} --reason "..."'
    )
