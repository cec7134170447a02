"""What a report comes to: whether the model is good enough, and what to do next."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from django.template.defaultfilters import pluralize
from django.urls import reverse

from reporting import sample_sizes
from reporting.tables import NOT_STATED_ID, Row
from triage.areas.models import Area
from triage.learning.data import usable_labels
from triage.learning.evaluation import untested
from triage.learning.models import ModelVersion
from triage.learning.summaries import Performance
from triage.learning.tasks import new_labels
from triage.nlp.evaluation.tiers import TRUSTED_TIERS, WEAK_TIERS
from triage.nlp.fairness.significance import BETTER, NO_GAP, TOO_FEW, WORSE

# What each of the four `shares` must reach for each answer.
YES, IN_PART = 0.8, 0.5
ANSWERS = ((YES, "Yes, for most requests"), (IN_PART, "In part"), (0, "Not yet"))
WORTH_RETRAINING = 20
ENOUGH_AT_RANDOM = 100
EACH_KIND = 3


class Step(NamedTuple):
    action: str
    reason: str
    url: str
    post: bool = False


def summary(version: ModelVersion, report: dict[str, Any]) -> dict[str, Any]:
    """The short answers, from a report's document. It has tested at least one request."""
    return _good_enough(Performance.of(version), report) | _for_whom(report)


def _good_enough(performance: Performance, report: dict[str, Any]) -> dict[str, Any]:
    overall = report["overall"]
    trusted = [row for row in report["tiers"] if row["tier"] in TRUSTED_TIERS]
    cases = [area["cases"] for area in report["areas"]]
    covered = sum(row["cases"] for row in trusted) / sum(cases) if any(cases) else None
    shares = {
        "Areas found": overall["recall"],
        "Suggestions right": overall["precision"],
        "Requests with a suggestion": 1 - overall["nothing"],
        "Labels in a Tier I or II area": covered,
    }
    lowest = min(round(share or 0, 9) for share in shares.values())
    lacking = performance.labels_needed
    if any(cases):
        minimum = report["tier_rules"]["minimum"]
        lacking = max(lacking, sample_sizes.for_tiers(cases, overall["requests"], minimum))
    # No number of labels would rescue a model that already falls so clearly short.
    best = (overall[f"{name}_high"] for name in ("recall", "precision"))
    hopeless = not performance.labels_needed and any(it is None or it < IN_PART for it in best)
    return {
        "answer": next(answer for needed, answer in ANSWERS if lowest >= needed),
        "too_thin": bool(lacking) and not hopeless,
        "labels_needed": lacking,
        "shares": shares,
        "unsuggested": round(overall["nothing"] * overall["requests"]),
        "trusted_areas": sum(row["areas"] for row in trusted),
        "covered": covered,
    }


def _for_whom(report: dict[str, Any]) -> dict[str, Any]:
    """Each group is under one key. "Not stated" is no group of people, unless it fares worse."""
    requests = report["overall"]["requests"]
    found: dict[str, Any] = {key: [] for key in ("worse", "sound", "unsure", "hidden", "too_few")}
    for row in report["groups"]:
        group = with_sample_size(row, requests)
        if group["verdict"] == WORSE:
            found["worse"].append(group)
        elif group["id"] != NOT_STATED_ID:
            found[_standing(group)].append(group)
    cases = sum(area["cases"] for area in report["areas"])
    sides = sample_sizes.for_any_group(requests, cases, len(report["groups"]))
    nearest = [group["labels_needed"] for group in found["unsure"] if group["labels_needed"]]
    pairs = [pair for pair in report["pairs"] if pair["verdict"] == WORSE]
    named = {group["id"] for group in found["worse"]}
    verdicts = {group["id"]: group["verdict"] for group in report["groups"]}
    return found | {
        "worse_pairs": pairs,
        "other_pairs": [it for it in pairs if named.isdisjoint((it["first_id"], it["second_id"]))],
        "unstated_fare_better": verdicts[NOT_STATED_ID] == BETTER,
        "untold": len(found["unsure"]) + len(found["too_few"]),
        "sides": sides,
        "labels_for_a_group": min(nearest, default=sides.more),
    }


def with_sample_size(group: Row, requests: int) -> Row:
    """A group's row, with the gap that could go unseen and the labels that would mend that."""
    needed = sample_sizes.for_group(group, requests) if group["verdict"] == NO_GAP else None
    return group | {"unseen_gap": sample_sizes.unseen_gap(group), "labels_needed": needed}


def _standing(group: Row) -> str:
    if group["verdict"] == TOO_FEW:
        return "too_few"
    if group["verdict"] == BETTER or group["labels_needed"] == 0:
        return "sound"
    return "hidden" if group["n"] is None else "unsure"


class Coverage(NamedTuple):
    """A version's areas that are in use and that are retired, and those in use that it lacks."""

    current: int
    retired: int
    unknown: int


def coverage(version: ModelVersion) -> Coverage:
    in_use, known = set(Area.objects.current().values_list("pk", flat=True)), {*version.area_ids}
    return Coverage(len(known & in_use), len(known - in_use), len(in_use - known))


def first_step(version: ModelVersion | None) -> Step:
    """For a version that nothing has measured."""
    if version and not coverage(version).current:
        reason = "Reports count only the areas that are in use."
        return Step("See the model versions", reason, reverse("learning:versions"))
    if version and (waiting := untested(version).count()):
        reason = f"It has yet to be tested on {waiting:,} labelled request{pluralize(waiting)}."
        return Step("Test it now", reason, reverse("reporting:update", args=[version.pk]), True)
    if tested := ModelVersion.objects.filter(evaluation__requests__gt=0).order_by("pk").last():
        reason = f"{tested} has been tested on labelled requests."
        return Step(f"Look at version {tested.pk}", reason, tested.get_absolute_url())
    reason = "Reports compare suggestions with lawyers' labels, and there are none yet."
    if usable_labels().exists():
        reason = (
            "None of the labelled requests is a fair test of it. That takes a request in English, "
            "labelled in its areas, that it did not learn from and that is not an example story."
        )
    return Step("Get some requests labelled", reason, reverse("annotation:progress"))


def next_steps(version: ModelVersion, report: dict[str, Any], found: dict[str, Any]) -> list[Step]:
    """The most pressing first. `found` is the report's `summary`."""
    steps = [*_for_groups(version, found), *_for_areas(version, report)]
    if (fresh := new_labels()) >= max(WORTH_RETRAINING, version.labelled / 10):
        reason = f"{fresh:,} requests have been labelled or relabelled since the last training run."
        if version.day_one and not ModelVersion.objects.trained().filter(day_one=False).exists():
            reason = f"{fresh:,} labelled requests are ready to learn from."
        steps.insert(0, Step("Train a new version", reason, reverse("learning:train")))
    if report["random"] and report["random"]["requests"] < ENOUGH_AT_RANDOM:
        reason = (
            f"Only {report['random']['requests']} of these requests are a fair sample. "
            "A model picked the others because it found them hard."
        )
        steps.append(Step("Label more texts at random", reason, reverse("annotation:settings")))
    return steps + list(_for_blind_spots(found))


def _for_groups(version: ModelVersion, found: dict[str, Any]) -> Iterator[Step]:
    for group in found["worse"]:
        action = f"Find out where it falls short for {group['name']}"
        url = reverse("reporting:group", args=[group["id"]], query={"version": version.pk})
        yield Step(action, "Meanwhile, check suggestions on their requests with extra care.", url)


def _for_areas(version: ModelVersion, report: dict[str, Any]) -> Iterator[Step]:
    weak = [area for area in report["areas"] if area["tier"] in WEAK_TIERS]
    weak.sort(key=lambda area: -area["cases"])
    common = [area for area in weak if area["cases"] >= report["tier_rules"]["minimum"]]
    for area in common[:EACH_KIND]:
        url = reverse("reporting:errors", query={"version": version.pk, "area": area["id"]})
        yield Step(f"Read the errors in {area['name']}", _why_weak(area, report["confusions"]), url)
    for area in [area for area in weak if area["labels_needed"]][:EACH_KIND]:
        needed, cases = area["labels_needed"], area["cases"]
        yield Step(
            f"Collect {needed:,} more {area['name']} label{pluralize(needed)}",
            f"It applies to {cases:,} labelled request{pluralize(cases)}, and needs "
            f"{cases + needed:,} to reach Tier I or II.",
            reverse("annotation:progress"),
        )


def _why_weak(area: Row, confusions: list[Row]) -> str:
    reason = f"It is in Tier {area['tier']} despite {area['cases']:,} labelled requests"
    for pair in confusions:
        if pair["missed_id"] == area["id"] and pair["share"] >= 0.1:
            reason += f", and is often taken for {pair['instead']}"
            break
    return f"{reason}. A clearer description or corrected labels may help."


def _for_blind_spots(found: dict[str, Any]) -> Iterator[Step]:
    if not any(found[key] for key in ("worse", "sound", "unsure", "hidden")):
        reason = "No group has enough labelled requests, so a gap would go unseen."
        yield Step("Ask people which groups they belong to", reason, reverse("intake:groups"))
    elif untold := found["untold"]:
        reason = f"A wide gap could go unseen for {untold} group{pluralize(untold)}."
        yield Step("Get more requests labelled", reason, reverse("annotation:progress"))
