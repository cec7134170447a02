"""A person who has sent the public form. The stories are model-written."""

import html
import re
from datetime import timedelta

from django.db.models import F
from django.test import Client

from tests.factories import FAMILY, HOUSING, WORK, area
from triage.intake.models import PublicForm, Request
from triage.learning.models import Suggestion

SACKED = "I was sacked and they will not say why."
VAGUE = "I keep getting letters and I do not know what they want from me."
UNSURE = {HOUSING: 0.7, WORK: 0.45, FAMILY: 0.2, "Tax": 0.002, "Health": 0.001, "IT": 0.001}


def score(request, version, probabilities=UNSURE):
    scores = {str(area(name).pk): p for name, p in probabilities.items()}
    stored = Suggestion.objects.create(request=request, version=version, probabilities=scores)
    stored.areas.set(area(name) for name, p in probabilities.items() if p >= 0.5)
    request.steps.filter(stage="areas").update(status="done")


def open_form():
    PublicForm(is_open=True, service_name="Hill Legal").save()


class Person:
    """They have sent the form, and see the next page once they `look`."""

    def __init__(self, text, language="", **fields):
        open_form()
        self.client = Client(enforce_csrf_checks=True)
        self.address = self.client.post(f"/ask/?lang={language}", {"text": text, **fields}).url
        self.pk = Request.objects.latest("pk").pk

    @property
    def request(self):
        return Request.objects.get(pk=self.pk)

    def look(self):
        self.page = self.client.get(self.address)
        return self

    @property
    def asked(self):
        found = re.search(r'<h2 id="asked">(.*?)</h2>', self.page.text)
        return found and html.unescape(found[1])

    @property
    def ticket(self):
        return re.search(r'name="ticket" value="(.*?)"', self.page.text)[1]

    def answer(self, ticket=None, **fields):
        fields["ticket"] = ticket or self.ticket
        self.page = self.client.post(self.address, fields)
        if self.page.status_code == 303:
            self.address = self.page.url
            self.look()
        return self

    def date(self, day):
        return self.answer(day=day.day, month=day.month, year=day.year)

    def age(self, **by):
        Request.objects.filter(pk=self.pk).update(created_at=F("created_at") - timedelta(**by))
        self.request.answers.update(at=F("at") - timedelta(**by))
