"""The directory of other services, ranked for one request, with the reasons."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from typing import Any, NamedTuple

from django import forms
from django.db import transaction
from django.db.models import Exists, OuterRef, Q

from triage.accounts import audit
from triage.accounts.models import User
from triage.areas.models import Area
from triage.core.errors import Refused
from triage.desk import postcodes
from triage.desk.models import Service
from triage.intake import languages
from triage.intake.models import Contact, Group, Request
from triage.tables import fold

MOST_SERVICES = 5000
AREA_LINKS, GROUP_LINKS = Service.areas.through.objects, Service.groups.through.objects


class Wanted(NamedTuple):
    """What is known of a request."""

    has_areas: bool
    postcode: str
    language: str
    groups: Collection[str]


class Fit(NamedTuple):
    """How one service fits one request. `areas` are the request's own that it takes.

    `serves` is None if it serves everywhere, or else if their postcode is not known.
    """

    id: int
    name: str
    contact: str
    description: str
    specialised: bool
    local: bool
    serves: bool | None
    speaks: bool
    areas: Sequence[str]
    groups: Sequence[str]
    wanted: Wanted

    @property
    def suited(self) -> bool:
        return bool(self.areas)

    @property
    def shared_groups(self) -> list[str]:
        return [group for group in self.groups if group in self.wanted.groups]

    @property
    def why(self) -> list[str]:
        reasons = (
            *((True, f"Takes {area}") for area in self.areas),
            (not self.specialised, "Takes any area"),
            (self.serves, f"Serves {self.wanted.postcode}"),
            (self.speaks, f"Speaks {self.wanted.language}"),
            *((True, f"For {group}") for group in self.shared_groups),
        )
        return [words for holds, words in reasons if holds]

    @property
    def against(self) -> list[str]:
        reasons = (
            (
                self.wanted.has_areas and self.specialised and not self.areas,
                "For other areas of law",
            ),
            (self.serves is False, f"Does not serve {self.wanted.postcode}"),
            (self.local and self.serves is None, "Local: ask for their postcode"),
            (self.groups and not self.shared_groups, f"Meant for {'; '.join(self.groups)}"),
        )
        return [words for holds, words in reasons if holds]

    def rank(self, placed: set[str]) -> tuple[Any, ...]:
        """The lowest comes first. A problem that is already `placed` with a service counts less."""
        unplaced = len({*self.areas} - placed) if self.areas else 0
        shared = len(self.shared_groups) if self.groups else 0
        by_area = 0 if unplaced else 1 if self.areas else 3 if self.specialised else 2
        for_others = bool(self.groups) and not shared
        matches = unplaced + shared + self.speaks + (self.serves is True)
        return self.serves is False, by_area, for_others, -matches, self.name.casefold()


def ranked(request: Request, areas: Collection[Area], referred: Collection[int] = ()) -> list[Fit]:
    """The services that take referrals, the best first and then by name.

    One that serves other postcodes comes last. Then they go by the areas, by whether they are
    meant for other groups, and by how many of the areas, postcode, language and groups match.
    """
    specialised = Exists(AREA_LINKS.filter(service=OuterRef("pk")))
    columns = ("pk", "name", "contact", "description", specialised, "postcodes", "languages")
    if not (rows := list(Service.objects.filter(retired=False).order_by().values_list(*columns))):
        return []
    links = AREA_LINKS.filter(area__in=[area.pk for area in areas])
    taken = _by_service(links.values_list("service", "area__name"))
    meant_for = _by_service(GROUP_LINKS.values_list("service", "group__name"))
    groups = set(request.groups.values_list("name", flat=True)) if meant_for else set()
    contact = getattr(request, "contact", None) or Contact()
    spoken, postcode = contact.language or request.case.language, contact.postcode
    language = "" if spoken == "en" else languages.name_of(spoken)
    wanted, sought = Wanted(bool(areas), postcode, language, groups), language.casefold()
    fits = [
        Fit(
            pk,
            name,
            reach,
            description,
            has_areas,
            bool(served),
            postcodes.holds(served, postcode) if served else None,
            bool(sought and speaks) and sought in speaks.casefold().split(", "),
            taken.get(pk, ()),
            meant_for.get(pk, ()),
            wanted,
        )
        for pk, name, reach, description, has_areas, served, speaks in rows
    ]
    placed = {area for pk in referred for area in taken.get(pk, ())}
    return sorted(fits, key=lambda fit: fit.rank(placed))


def matching(fits: list[Fit], typed: str) -> list[Fit]:
    """Those that have each of these words in their details or their areas."""
    if not (words := set(fold(typed[:200]).split())):
        return fits
    areas = _by_service(AREA_LINKS.values_list("service", "area__name"))
    texts = (fold(" ".join([it.name, it.contact, it.description, *areas[it.id]])) for it in fits)
    return [fit for fit, text in zip(fits, texts, strict=True) if all(w in text for w in words)]


def _by_service(links: Collection[tuple[int, str]]) -> defaultdict[int, list[str]]:
    names = defaultdict(list)
    for service, name in sorted(links):
        names[service].append(name)
    return names


def tidy_languages(typed: str) -> str:
    """Each once, under the name that a person's own language would have."""
    pieces = re.split(r"[,;|/&\n]| and ", typed)
    names = (languages.name_of(languages.stored_form(piece)) for piece in pieces)
    return ", ".join({name.casefold(): name for name in names if name}.values())


class ServiceForm(forms.ModelForm):
    """A retired area or group stays on offer to a service that has it, so that saving keeps it."""

    class Meta:
        model = Service
        fields = Service.EDITED
        widgets = {
            "description": forms.Textarea({"rows": 3}),
            "postcodes": forms.Textarea({"rows": 2}),
            "areas": forms.CheckboxSelectMultiple,
            "groups": forms.CheckboxSelectMultiple,
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name, rows in (
            ("areas", Area.objects.brief()),
            ("groups", Group.objects.filter(approved=True)),
        ):
            if name in self.fields:
                own = [row.pk for row in self.initial.get(name, ())]
                self.fields[name].queryset = rows.filter(Q(retired=False) | Q(pk__in=own))  # type: ignore[attr-defined]

    def clean_postcodes(self) -> str:
        try:
            return postcodes.tidy(self.cleaned_data["postcodes"])
        except Refused as refusal:
            raise forms.ValidationError(str(refusal)) from None

    def clean_languages(self) -> str:
        return tidy_languages(self.cleaned_data["languages"])


@transaction.atomic
def save_service(save: Callable[[], object], by: User) -> None:
    changed(by, f"Referral service: {save()}")


def changed(by: User | None, what: str) -> None:
    if Service.objects.count() > MOST_SERVICES:
        raise Refused(f"The directory can hold {MOST_SERVICES:,} services.")
    audit.record(by, audit.Action.CHANGED, what[:200])
