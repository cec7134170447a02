"""Inviting a whole firm from a file."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from django import forms
from django.db import transaction

from triage.accounts.forms import current_areas
from triage.accounts.invitations import Invitation, issue_links
from triage.accounts.models import Role, User
from triage.accounts.people import add_people
from triage.core.batches import batched
from triage.core.errors import Refused
from triage.tables import Row, Table, fold, read_table
from triage.web.forms import first_error

MAX_PEOPLE = 5000
COLUMNS = ("email", "name", "firm", "years_in_practice", "specialities", "roles")


class _RowForm(forms.ModelForm):
    class Meta:
        model = User
        fields = ["email", "name", "firm", "years_in_practice"]

    def validate_unique(self) -> None:
        """Someone who is already known is no error here."""


class _Invitee(NamedTuple):
    person: User
    specialities: list[int]


class FirmInvitations(NamedTuple):
    invitations: list[Invitation]
    skipped: list[User]
    unused_columns: list[str]


def invite_firm(path: Path, name: str, firm: str, by: User | None) -> FirmInvitations:
    """Invite everyone in the file, or nobody if it has a bad row. `firm` fills empty cells.

    A file never changes someone who is already known. If they have yet to join they get a new
    link; otherwise they are `skipped`.
    """
    table = read_table(path, ["email", "name"], name)
    _, unused = table.match(COLUMNS)
    invitees = _read(table, firm)
    with transaction.atomic():
        known = {
            person.email: person
            for batch in batched(invitees)
            for person in User.objects.filter(email__in=batch)
        }
        new = [invitee for email, invitee in invitees.items() if email not in known]
        add_people([person for person, _ in new], by)
        held: Any = User.specialities.through
        held.objects.bulk_create(
            held(user=person, area_id=area) for person, areas in new for area in areas
        )
        everyone = [known.get(email, invitee.person) for email, invitee in invitees.items()]
        waiting = [person for person in everyone if person.is_active and not person.has_password]
        skipped = [person for person in everyone if not person.is_active or person.has_password]
        return FirmInvitations(issue_links(waiting, by), skipped, unused)


def _read(table: Table, firm: str) -> dict[str, _Invitee]:
    areas = {fold(area.name): area.pk for area in current_areas()}
    roles = {role: role for role in Role.values}
    invitees: dict[str, _Invitee] = {}
    first_rows: dict[str, int] = {}
    for count, row in enumerate(table, start=1):
        if count > MAX_PEOPLE:
            raise Refused(f"{table.name} has more than {MAX_PEOPLE:,} people. Split it up.")
        cells = {field: " ".join(row[field].split()) for field in _RowForm.Meta.fields}
        email = cells["email"].lower()
        form = _RowForm(cells | {"email": email, "firm": cells["firm"] or firm})
        if not form.is_valid():
            row.reject(first_error(form))
        elif first_rows.setdefault(email, row.number) != row.number:
            row.reject(f"Row {first_rows[email]} has the same e-mail address.")
        given = _chosen(row, "roles", roles, f"a role ({', '.join(roles)})")
        form.instance.set_roles(given or [Role.ANNOTATOR])
        specialities = _chosen(row, "specialities", areas, "one of the service's areas")
        invitees[email] = _Invitee(form.instance, specialities)
    if not invitees:
        raise Refused(f"{table.name} has nobody in it.")
    return invitees


def _chosen(row: Row, column: str, options: Mapping[str, Any], kind: str) -> list[Any]:
    written = {fold(item): item for item in row.list(column)}
    for key, item in written.items():
        if key not in options:
            row.reject(f"“{' '.join(item.split())[:100]}” is not {kind}. Separate several with |.")
    return [options[key] for key in written if key in options]
