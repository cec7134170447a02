"""The settings of the public form, and of its languages."""

from django.conf.locale import LANG_INFO
from django.core.validators import URLValidator
from django.db import models

from triage.core.database import Singleton
from triage.intake.catalogues import NAMES

CRISIS_CONTACTS = """\
In danger now: police, fire or ambulance | 000
Family or sexual violence: 1800RESPECT | 1800 737 732
Thinking of suicide, or need to talk: Lifeline | 13 11 14
Aboriginal and Torres Strait Islander crisis support: 13YARN | 13 92 76
Children and young people: Kids Helpline | 1800 55 1800"""


class PublicForm(Singleton):
    """What the service says and asks on its public form."""

    is_open = models.BooleanField(
        "The form is open", default=False, help_text="Anyone who has its address can send it."
    )
    service_name = models.CharField("Your service's name", max_length=100, blank=True)
    reach_us = models.CharField(
        "How else people can reach you",
        max_length=300,
        blank=True,
        help_text="Such as “Call us on weekdays on …”. Also shown when the form is closed.",
    )
    next_steps = models.TextField(
        "What happens next",
        max_length=1000,
        default="A person will read your request and work out whether we can help.",
        help_text="Shown once it is sent. Say how long people usually wait.",
    )
    questions = models.TextField(
        "Eligibility questions (optional)",
        max_length=5000,
        blank=True,
        help_text="One on each line. To offer choices, write: Do you rent? | Yes | No. "
        "People may skip any question, and no answer turns anyone away.",
    )
    crisis_contacts = models.TextField(
        max_length=2000,
        default=CRISIS_CONTACTS,
        help_text="One on each line, as: Who it is | phone number. The first is always in view. "
        "The ones supplied are Australian.",
    )
    interpreter_line = models.CharField(
        "Phone number for an interpreter (optional)",
        max_length=30,
        blank=True,
        default="131 450",
        help_text="Shown with the crisis contacts in every language but English. The one supplied "
        "is Australia's TIS National.",
    )
    exit_url = models.CharField(
        "Where “Quick exit” goes",
        max_length=200,
        default="https://www.bom.gov.au/",
        validators=[URLValidator(["https", "http"])],
        help_text="An everyday site, such as the weather.",
    )

    @property
    def asked(self) -> list[tuple[str, list[str]]]:
        """Each question with its choices, which may be none."""
        return _lines(self.questions)

    @property
    def helplines(self) -> list[tuple[str, list[str]]]:
        """Each crisis contact with its numbers."""
        return _lines(self.crisis_contacts)

    @property
    def texts(self) -> list[str]:
        """All of it that the public reads."""
        asked = [text for question, choices in self.asked for text in (question, *choices)]
        helplines = [name for name, _ in self.helplines]
        return [*helplines, self.service_name, self.reach_us, self.next_steps, *asked]


class PublicLanguage(models.Model):
    """What admins have done with one language of the public pages. Without a row it is offered."""

    code = models.CharField(max_length=10, primary_key=True)
    offered = models.BooleanField(default=True)
    corrections = models.JSONField(
        default=dict, help_text="The admins' own wording, by the English that it translates."
    )
    checked_on = models.DateField(null=True)
    checked = models.JSONField(
        default=list, help_text="A digest of each English text with its translation, as checked."
    )

    @property
    def name(self) -> str:
        return str(LANG_INFO[self.code]["name"])

    @property
    def own_name(self) -> str:
        return NAMES[self.code]

    @property
    def direction(self) -> str:
        return "rtl" if LANG_INFO[self.code]["bidi"] else "ltr"


def _lines(text: str) -> list[tuple[str, list[str]]]:
    rows = ([*filter(None, map(str.strip, line.split("|")))] for line in text.splitlines())
    return [(row[0], row[1:]) for row in rows if row]
