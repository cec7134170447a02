import numpy as np

from annotation import line
from annotation.importing import import_annotations
from annotation.models import Text
from tests.annotation.steps import Volunteer, set_policy
from tests.factories import FAMILY, HOUSING, area, make_labelled, make_released
from triage.intake.models import Group, Labels
from triage.learning.models import ModelVersion, Suggestion
from triage.nlp import selection


def scored(text, probabilities):
    request = make_released(text)
    Suggestion.objects.create(
        request=request,
        version=ModelVersion.objects.first() or ModelVersion.objects.create(),
        probabilities={str(area(name).pk): p for name, p in probabilities.items()},
    )
    return request


def test_doubt_rare_areas_and_small_groups_come_first(db):
    set_policy(minimum=1)
    for number in range(10):
        make_labelled(f"Rent {number}.", HOUSING)
    assert not line.ranking.is_due()
    scored("Sure.", {HOUSING: 0.99})
    scored("Common doubt.", {HOUSING: 0.5})
    scored("Rare doubt.", {FAMILY: 0.5})
    scored("Small group.", {FAMILY: 0.5}).groups.add(Group.objects.create(name="Shift workers"))
    Text.objects.update(lot=0.9)
    assert line.ranking.is_due()
    line.ranking.refresh()
    assert not line.ranking.is_due()
    volunteer = Volunteer()
    given = [volunteer.annotate()["text"] for _ in range(4)]
    assert given == ["Small group.", "Rare doubt.", "Common doubt.", "Sure."]
    assert not Labels.objects.filter(annotators=1, random=True).exists()


def test_texts_that_no_model_chose_are_marked_random(db):
    started = scored("Started before any ranking.", {HOUSING: 0.5})
    Volunteer().next()
    drawn = scored("In the random share.", {HOUSING: 0.5})
    chosen = scored("Chosen.", {HOUSING: 0.5})
    unscored = make_released("No suggestion yet.")
    Text.objects.update(lot=0.9)
    Text.objects.filter(pk=drawn.pk).update(lot=0.1)
    line.ranking.refresh()
    volunteer = Volunteer()
    for _ in range(4):
        volunteer.annotate()
    marks = {started.pk: True, drawn.pk: True, chosen.pk: False, unscored.pk: True}
    assert dict(Labels.objects.values_list("pk", "random")) == marks


def test_imported_votes_are_random_wherever_the_text_stood_in_line(db, tmp_path):
    request = scored("Ranked, but not reached.", {HOUSING: 0.5})
    Text.objects.update(lot=0.9)
    line.ranking.refresh()
    path = tmp_path / "votes.csv"
    path.write_text(f"request_id,annotator,area,confidence\n{request.reference},ann,Tax,50\n")
    import_annotations(path)
    assert Labels.objects.get().random


def test_the_random_share_is_fair_even_when_ranked_after_every_text():
    generator = np.random.default_rng(0)
    values, lots = generator.random(5000), generator.random(5000)
    taken = {True: [], False: []}
    for _ in range(1000):
        turns, random = selection.turns(values, lots, 0.2, generator)
        first = turns.argmin()
        taken[bool(random[first])].append(values[first])
        values, lots = np.delete(values, first), np.delete(lots, first)
    assert 160 < len(taken[True]) < 240
    assert abs(np.mean(taken[True]) - 0.5) < 0.06
    assert np.mean(taken[False]) > 0.85
