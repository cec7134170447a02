"""Which requests the queue lists and in what order, and the counts on its first page."""

from collections.abc import Mapping
from typing import Any

from django import forms
from django.db import models
from django.db.models import Count, Exists, F, Min, OuterRef, Q, QuerySet, Subquery, When
from django.db.models.functions import Coalesce
from django.db.models.lookups import IExact
from django.utils import timezone

from triage.accounts.models import User
from triage.areas.models import Area
from triage.desk import comparisons, owners, search
from triage.desk.models import Case, Finding, Flag, Level, Review
from triage.desk.models.cases import QUEUE_ORDER
from triage.intake import languages
from triage.intake.models import Contact, Step
from triage.learning.models import Suggestion

OPEN, ANY, SET_ASIDE = "open", "any", "set_aside"
WAITING_FOR_CLIENT, REVIEWED = "waiting_for_client", "reviewed"
ME, NOBODY, INTERPRETER, NOT_ENGLISH, FOUND = "me", "nobody", "interpreter", "not_english", "found"
IN_QUEUE = Q(open=True, set_aside=False)
ASIDE = Q(set_aside=True, open=True)
SHOWS = {
    "danger": "In danger",
    "overdue": "Overdue or due today",
    "mine": "Mine",
    "unread": "Unread",
}
_STATUSES: dict[str, Q] = {
    OPEN: IN_QUEUE,
    WAITING_FOR_CLIENT: IN_QUEUE & Q(waiting_for_client=True),
    SET_ASIDE: ASIDE,
    **{state.value: Q(state=state, set_aside=False) for state in Case.OPEN},
    REVIEWED: Q(reviewed_at__isnull=False),
    ANY: Q(),
}


def _unfinished_screening() -> Q:
    steps = Step.objects.filter(
        stage__in=["words", "meaning"], status__in=[Step.Status.WAITING, Step.Status.FAILED]
    )
    return Q(pk__in=steps.values("request"))


def flagged() -> Q:
    return Q(Exists(Flag.objects.live().filter(request=OuterRef("pk"))))


def _shows(user: User) -> dict[str, Q]:
    """Unread is what no person has opened, or has answered for when the software could not read."""
    today = timezone.localdate()
    unseen = Q(opened_at=None) | Q(readable=False) | _unfinished_screening()
    return {
        "danger": flagged(),
        "overdue": Q(follow_up__lte=today) | Q(due__lte=today),
        "mine": Q(owner=user),
        "unread": Q(read_at=None) & unseen,
    }


def counts(user: User) -> dict[str, Any]:
    """Of the whole queue, whatever the filters. `set_aside` counts those that wait beside it."""
    shows = {name: Count("pk", filter=it) for name, it in _shows(user).items()}
    aside = Case.objects.filter(ASIDE).aggregate(
        count=Count("pk"), danger=Count("pk", filter=flagged()), since=Min("received_at")
    )
    return Case.objects.filter(IN_QUEUE).aggregate(all=Count("pk"), **shows) | {SET_ASIDE: aside}


def _choice(*choices: tuple[str, Any], **options: Any) -> forms.ChoiceField:
    return forms.ChoiceField(choices=[("", "Any"), *choices], required=False, **options)


class QueueForm(forms.Form):
    """Narrows the queue. Its query string follows a reviewer from one request to the next."""

    q = forms.CharField(
        label="Search",
        max_length=200,
        required=False,
        help_text="Words, a name, a phone number, an e-mail address or an id.",
    )
    show = _choice(*SHOWS.items(), help_text="`danger`, `overdue`, `mine` or `unread`.")
    status = forms.ChoiceField(
        choices=[
            ("", "Open; any in a search"),
            (OPEN, "Open"),
            (WAITING_FOR_CLIENT, "Waiting for client"),
            (SET_ASIDE, "Set aside"),
            *Case.State.choices,
            (REVIEWED, "Reviewed"),
            (ANY, "Any"),
        ],
        required=False,
        help_text="A stage, `open`, `waiting_for_client`, `set_aside`, `reviewed` or `any`. "
        "Without one, a search looks in any, and a list in `open`.",
    )
    level = _choice(*Level.choices, help_text="`now`, `soon` or `routine`.")
    owner = _choice(help_text="The id of one of `staff`, `me` or `nobody`.")
    language = forms.CharField(
        max_length=50,
        required=False,
        help_text="The preferred one, or else the story's: a code, a name, `not_english`, or "
        "`interpreter` for those who need one.",
    )
    conflict = _choice(
        (FOUND, "Likely or possible"),
        *Finding.choices,
        help_text="A row's `conflict`, or `found` for `likely` and `possible` together.",
    )
    area = _choice(help_text="An area's id, or `none`.")

    def __init__(self, data: Mapping[str, Any], user: User, most_found: int | None = None) -> None:
        super().__init__(data)
        self._most_found = most_found
        self.user, self.staff = user, list(owners.staff().values_list("pk", "name"))
        fields: Any = self.fields
        fields["owner"].choices = [("", "Any"), (ME, "Me"), (NOBODY, "Nobody"), *self.staff]
        fields["area"].choices = [
            ("", "Any"),
            ("none", "No suggestion shown"),
            *Area.objects.current().values_list("pk", "name"),
        ]

    def clean_language(self) -> str:
        return languages.stored_form(self.cleaned_data["language"])

    @property
    def chosen(self) -> dict[str, str]:
        return {name: it for name, it in self.cleaned_data.items() if it} if self.is_valid() else {}

    @property
    def scope(self) -> str:
        """The status that applies."""
        searching = "q" in self.chosen and "show" not in self.chosen
        return self.chosen.get("status") or (ANY if searching else OPEN)

    @property
    def most_found(self) -> int | None:
        """A word in nearly every story is slow to count and sort. Any filter lifts the limit."""
        return self._most_found if self.chosen.keys() == {"q"} else None

    def cases(self) -> QuerySet[Case]:
        """Open ones by priority, and then the oldest. Of others, the latest come first."""
        if not self.is_valid():
            return Case.objects.none()
        found = Case.objects.filter(_STATUSES.get(self.scope, Q(state=self.scope)))
        few = self.scope in (OPEN, WAITING_FOR_CLIENT, SET_ASIDE, *Case.OPEN)
        narrowing = {
            "q": lambda words: Q(pk__in=search.matching(words, self.most_found)),
            "show": lambda name: _shows(self.user)[name],
            "level": lambda level: Q(open=True, level=level),
            "owner": lambda owner: Q(owner={ME: self.user, NOBODY: None}.get(owner, owner)),
            "language": _in_language,
            "conflict": _with_conflict,
            "area": lambda area: _in_area(area, few),
        }
        found = found.filter(*(narrowing[k](v) for k, v in self.chosen.items() if k in narrowing))
        if few:
            return found.order_by(*QUEUE_ORDER)
        if "q" not in self.chosen:
            return found.order_by("-request_id")
        priority = models.Case(When(IN_QUEUE, F("priority_key"))).desc(nulls_last=True)
        return found.order_by(priority, models.Case(When(IN_QUEUE, "pk"), default=-F("pk")))


def _with_conflict(finding: str) -> Q:
    return comparisons.found(*(Finding.LIKELY, Finding.POSSIBLE) if finding == FOUND else [finding])


def _in_language(language: str) -> Q:
    contact = Contact.objects.filter(request=OuterRef("pk"))
    if language == INTERPRETER:
        return Q(Exists(contact.filter(interpreter=True)))
    stated = contact.exclude(language="")
    if language == NOT_ENGLISH:
        return Q(Exists(stated.exclude(language="en"))) | Q(~Exists(stated), foreign=True)
    spoken = Coalesce(Subquery(stated.values("language")), "language")
    return Q(IExact(spoken, language)) | (Q(other_language=language) & Q(~Exists(stated)))


def _in_area(area: str, few: bool) -> Q:
    """By the decision where there is one, and otherwise by the suggestion, unless it is hidden."""

    def among(links: QuerySet[Any], key: str) -> Q:
        """Asking of each case is quicker for the queue, and listing the area for all there are."""
        return (
            Q(Exists(links.filter(**{key: OuterRef("pk")}))) if few else Q(pk__in=links.values(key))
        )

    suggested = Suggestion.areas.through.objects.all()
    if area == "none":
        return Q(reviewed_at=None) & (Q(blind=True) | ~among(suggested, "suggestion"))
    pk = int(area)
    by_model = Q(blind=False, reviewed_at=None) & among(suggested.filter(area=pk), "suggestion")
    if Area.objects.filter(pk=pk, exclusive=True).exists():
        by_model &= Q(readable=True) & ~_unfinished_screening()
    decided = Review.objects.filter(areas=pk, latest=True)
    return (Q(reviewed_at__isnull=False) & among(decided, "request")) | by_model
