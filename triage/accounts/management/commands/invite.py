from argparse import ArgumentParser
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction

from triage.accounts import people
from triage.accounts.invitations import deliver, issue_links
from triage.accounts.models import Role, User
from triage.core import commands
from triage.core.errors import Refused


class Command(commands.Command):
    help = "Print a one-time link for a new person, or for one who is locked out."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("email")
        parser.add_argument(
            "--role",
            action="extend",
            nargs="+",
            choices=Role.values,
            default=[],
            help="Roles to add. A new person with none is an annotator.",
        )
        parser.add_argument("--name", default="", help="A new person's name.")
        parser.add_argument(
            "--reset-second-factor",
            action="store_true",
            help="Also remove their authenticator and recovery codes.",
        )
        parser.add_argument(
            "--port", type=int, default=8000, help="The port of `serve`, without LEGAL_TRIAGE_URL."
        )

    def handle(self, email: str, role: list[str], name: str, **options: Any) -> None:
        with transaction.atomic():
            person = _admit(email.strip().lower(), name, role)
            if options["reset_second_factor"]:
                people.reset_second_factor(person, by=None)
            [invitation] = issue_links([person], by=None)
        deliver([invitation], f"http://127.0.0.1:{options['port']}")
        self.stdout.write(invitation.url)
        sent = " It was e-mailed to them." if invitation.emailed else ""
        roles = ", ".join(person.role_names) or "no role"
        self.say(f"This link lets {person.email} ({roles}) choose a password, once.{sent}")


def _admit(email: str, name: str, roles: list[str]) -> User:
    if person := User.objects.filter(email=email).first():
        people.reactivate(person, by=None)
        people.change_roles(person, {*person.roles, *roles}, by=None)
        return person
    person = User(email=email, name=name)
    try:
        person.clean_fields(exclude=["password"] if name else ["password", "name"])
    except ValidationError as error:
        raise Refused(" ".join(error.messages)) from None
    person.set_roles(roles or [Role.ANNOTATOR])
    people.add_people([person], by=None)
    return person
