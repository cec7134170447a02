"""What is stored about one request, read once however many parts of a page need it."""

from functools import cached_property

from triage.areas.models import Area
from triage.desk import deadlines
from triage.desk.models import Answer, Flag, Hint, Review
from triage.intake.models import Request


class Stored:
    """Each part is looked up when it is first asked for, so make another after any change."""

    def __init__(self, request: Request) -> None:
        self.request, self.case = request, request.case

    @cached_property
    def _flags(self) -> list[Flag]:
        return list(self.request.flags.select_related("cleared_by"))

    @property
    def warnings(self) -> list[Flag]:
        return [flag for flag in self._flags if not flag.cleared]

    @cached_property
    def hints(self) -> list[Hint]:
        return list(self.request.hints.all())

    @cached_property
    def questions(self) -> list[deadlines.Question]:
        return deadlines.questions(list(self.request.running_limits.select_related("limit")))

    @cached_property
    def all_answers(self) -> list[Answer]:
        """Staff get them through `questions.display`, which keeps blind reviews blind."""
        return list(self.request.answers.select_related("by"))

    @cached_property
    def review(self) -> Review | None:
        return self.request.reviews.filter(latest=True).first() if self.case.reviewed_at else None

    @cached_property
    def areas(self) -> list[Area]:
        """Those that staff have decided on."""
        return list(self.review.areas.all().defer("examples")) if self.review else []

    @cached_property
    def current_areas(self) -> list[Area]:
        return list(Area.objects.current().brief())
