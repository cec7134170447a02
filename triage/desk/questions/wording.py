"""The questions in English. Public pages translate them, and staff read them as they are."""

from django.utils.translation import gettext_noop

from triage.nlp.deadlines.limits import SHIPPED_EVENTS

SAFE = gettext_noop("Are you safe right now?")
YES = gettext_noop("Yes, I am safe")
NO = gettext_noop("No, I am not safe")
NOT_SURE = gettext_noop("I am not sure")

CLOSEST = gettext_noop("Which of these is closest to your problem?")
NONE = gettext_noop("None of these")

WHO = gettext_noop("Who is the problem with?")
WHO_HINT = gettext_noop("Give the name of the person or business, if you know it.")

DO_NOT_KNOW = gettext_noop("I don't know")
# For a limit that admins have added, whose name is shown with it.
WHEN = gettext_noop("When did this happen? If you got a letter about it, give the date on it.")

# Limits run from a letter's own date or from its arrival, and the first is never the later.
_VISA_LETTER = gettext_noop("What is the date on the letter about the visa decision?")
_REVIEW = gettext_noop("What is the date on the decision about your review or appeal?")
_COURT_PAPERS = gettext_noop("When did you get the court papers?")
_EVENTS = {
    "dismissal": gettext_noop("When was your last day in the job?"),
    "visa_decision": _VISA_LETTER,
    "mandatory_cancellation": _VISA_LETTER,
    "ministers_decision": _VISA_LETTER,
    "migration_review_lost": _REVIEW,
    "centrelink_decision": gettext_noop("What is the date on the letter from Centrelink?"),
    "internal_review_lost": _REVIEW,
    "ndis_decision": gettext_noop("What is the date on the letter from the NDIS?"),
    "discrimination": gettext_noop("When were you first treated this way?"),
    "complaint_terminated": gettext_noop(
        "What is the date on the letter that ended your complaint?"
    ),
    "divorce": gettext_noop("When did the divorce become final?"),
    "de_facto_separation": gettext_noop("When did you separate?"),
    "bankruptcy_notice": gettext_noop("What is the date on the bankruptcy notice?"),
    "statutory_demand": gettext_noop("What is the date on the demand for payment?"),
    "default_notice": gettext_noop("What is the date on the notice from the lender?"),
    "repossession": gettext_noop("When did the lender take your car or goods?"),
    "claim_served": _COURT_PAPERS,
    "writ_served": _COURT_PAPERS,
    "notice_to_vacate": gettext_noop("What is the date on the notice to leave your home?"),
    "hearing_missed": gettext_noop("When was the hearing that you missed?"),
    "driving_infringement": gettext_noop("What is the date on the fine?"),
    "sentence": gettext_noop("When did the court give the sentence?"),
    "defamation": gettext_noop("When was it first said or published?"),
    "death_without_provision": gettext_noop("When did the person die?"),
    "probate": gettext_noop("When did the court grant probate?"),
}
# By the name of a shipped limit.
WHEN_FOR = {
    limit["name"]: _EVENTS[name]
    for name, event in SHIPPED_EVENTS.items()
    for limit in event["limits"]
}
