import pytest

from annotation.models import Annotation, State
from reporting.experiments.models import DatasetEntry, Experiment
from reporting.models import Mistake, Report
from tests.factories import HOUSING, area, make_labelled, make_user
from triage.intake.models import Contact, Group
from triage.learning.models import Decision, Embedding, ModelVersion, Prediction


@pytest.fixture(autouse=True)
def _own_data_folder(settings, tmp_path):
    settings.HOME = tmp_path / "data"
    settings.HOME.mkdir()


@pytest.fixture
def make_used():
    """A request that has been annotated, trained on and reported on."""

    def make_used(text, **fields):
        request = make_labelled(text, HOUSING, **fields)
        request.groups.add(Group.objects.first())
        Contact.objects.create(request=request, phone="0491 570 156")
        annotator = make_user("annotator")
        Annotation.objects.create(text_id=request.pk, annotator=annotator, state=State.FINISHED)
        version = ModelVersion.objects.first() or ModelVersion.objects.create()
        own = {"version": version, "request": request}
        Prediction.objects.create(**own, learned=True, probabilities=b"\0\xff")
        Mistake.objects.create(**own, area=area(HOUSING), missed=True, probability=0.1)
        Report.objects.get_or_create(version=version, data={})
        Embedding.objects.create(digest=str(request.pk), request=request, value=b"\1")
        Decision.objects.create(request=request, weights={})
        experiment = Experiment.objects.create(schemes=[], folds=2, runs=1)
        DatasetEntry.objects.create(experiment=experiment, request=request, family=0, folds=[])
        return request

    return make_used
