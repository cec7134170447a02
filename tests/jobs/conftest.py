import pytest

from triage.jobs import registry
from triage.jobs.models import Queue


@pytest.fixture
def declare(monkeypatch):
    """Declare a task in place of the product's own, for this test only."""
    for name in list(registry.TASKS):
        monkeypatch.delitem(registry.TASKS, name)
    yield lambda function, **triggers: registry.task(
        function.__name__, "Test", Queue.BACKGROUND, **triggers
    )(function)
    registry.TASKS.clear()
