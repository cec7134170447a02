"""Label sets rolled up from areas to their themes or specialisations."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from annotation.models import Annotation, State
from annotation.schemes import LabelSets, Vote, Weights, aggregate
from triage.areas.models import Area
from triage.core.batches import batched
from triage.intake.models import Labels


class Grouping:
    """The current areas under one of `GROUPINGS`. An area with none forms a group of its own.

    It works from the votes, not the areas' weights: three annotators who chose three different
    areas of one theme all chose that theme, each as surely as their surest area in it.
    """

    def __init__(self, name: str) -> None:
        self.members: dict[str, list[Area]] = defaultdict(list)
        for area in Area.objects.current().brief():
            self.members[getattr(area, name) or area.name].append(area)
        self._group = {str(a.pk): group for group, areas in self.members.items() for a in areas}
        self._exclusive = [
            g for g, areas in self.members.items() if all(a.exclusive for a in areas)
        ]

    def roll_up(self, votes: Sequence[Vote], settled: Mapping[str, float]) -> LabelSets:
        """The label sets of one text, keyed by the groups' names."""
        grouped = [self._vote(vote, settled) for vote in votes]
        return aggregate(grouped, self._settled(settled), self._exclusive)

    def _vote(self, vote: Vote, settled: Mapping[str, float]) -> Vote:
        chosen: dict[str, int] = {}
        for area, confidence in vote.chosen.items():
            if area in self._group and area not in settled:
                chosen[self._group[area]] = max(confidence, chosen.get(self._group[area], 0))
        return Vote(chosen, {self._group[area] for area in vote.judged if area in self._group})

    def _settled(self, settled: Mapping[str, float]) -> Weights:
        """One yes settles a group, but it takes a no on every area to rule it out."""
        groups: Weights = {}
        for group, areas in self.members.items() if settled else ():
            weights = [settled[str(area.pk)] for area in areas if str(area.pk) in settled]
            if any(weights) or len(weights) == len(areas):
                groups[group] = max(weights)
        return groups


def rolled_up(
    grouping: str, request_ids: Sequence[int] | None = None
) -> Iterator[tuple[int, LabelSets]]:
    """Each labelled request's id, in order, with its label sets keyed by group name.

    As in `Labels`, a group that is absent was not judged. `Grouping(name).members` lists them all.
    """
    groups = Grouping(grouping)
    if request_ids is None:
        request_ids = list(Labels.objects.values_list("pk", flat=True))
    for ids in batched(sorted(request_ids)):
        votes = defaultdict(list)
        finished = Annotation.objects.filter(text__in=ids, state=State.FINISHED)
        for pk, areas, judged in finished.values_list("text", "areas", "judged"):
            votes[pk].append(Vote(areas, judged))
        for pk, settled in (
            Labels.objects.filter(pk__in=ids).order_by("pk").values_list("pk", "settled")
        ):
            yield pk, groups.roll_up(votes[pk], settled)
