"""Other requests that may be from the same person, who would expect them to be erased too."""

from triage.desk import related, search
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
    contacts = Contact.objects.order_by("pk").values_list("pk", flat=True)
    if sum(map(str.isdigit, contact.phone)) >= LOCAL_DIGITS:
        callers = contacts.filter(pk__in=search.matching(contact.phone)).exclude(phone="")
        why = dict.fromkeys(callers[:MOST], "The same phone number") | why
    if contact.email:
        writers = contacts.filter(
            pk__in=search.matching(contact.email), email__iexact=contact.email
        )
        why = dict.fromkeys(writers[:MOST], "The same e-mail address") | why
    why = {it.other.pk: it.why for it in related.duplicates(request)} | why
    why.pop(request.pk, None)
    return [Duplicate(other, why[other.pk]) for other in related.describe(list(why)[:MOST])]
