"""Other requests that may be from the same person, who would expect them to be erased too."""

from triage.desk import related, search, search_terms
from triage.desk.models import Case
from triage.desk.related import Duplicate
from triage.desk.search_terms import LOCAL_DIGITS
from triage.intake.models import Contact, Request

MOST = 50


def of(request: Request) -> list[Duplicate]:
    """The review page's few, and beyond them any with the same story or contact details."""
    same = Case.objects.filter(digest=request.case.digest or -1).order_by("pk")
    why = dict.fromkeys(same.values_list("pk", flat=True)[: MOST + 1], "The same story")
    contact = getattr(request, "contact", None) or Contact()
    if sum(map(str.isdigit, contact.phone)) >= LOCAL_DIGITS:
        why = dict.fromkeys(_sharing("phone", contact.phone), "The same phone number") | why
    why = dict.fromkeys(_sharing("email", contact.email), "The same e-mail address") | why
    why = {it.other.pk: it.why for it in related.duplicates(request)} | why
    why.pop(request.pk, None)
    return [Duplicate(other, why[other.pk]) for other in related.describe(list(why)[:MOST])]


def _sharing(field: str, value: str) -> list[int]:
    """Search also finds it in the stories of others, who may well be the other side."""
    if not (wanted := search_terms.condition(value)):
        return []
    found = Contact.objects.filter(pk__in=search.matching(value, newest=MOST)).order_by("pk")
    return [
        pk
        for pk, theirs in found.values_list("pk", field)
        if search_terms.holds(wanted, search_terms.tokens("", [theirs], [], "", ""))
    ]
