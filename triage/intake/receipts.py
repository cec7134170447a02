"""What someone is given for a public form that they have sent."""

from dataclasses import astuple, dataclass
from datetime import timedelta
from typing import Self

from django.core import signing
from django.http import QueryDict
from django.urls import reverse
from django.utils.crypto import salted_hmac

from triage.intake.models import reference_from

SHOWN_FOR = timedelta(minutes=30)
# Questions and crisis contacts hint at the story, so an address shows them for less time.
QUESTIONS_SHOWN_FOR = timedelta(minutes=10)
# For this long after the form was sent, each answer leads to a new address.
RENEWED_FOR = timedelta(hours=1)
# A page that is still open can send its answer for this long.
ANSWERED_FOR = timedelta(days=1)
_SALT = "public form"


@dataclass(frozen=True)
class Receipt:
    """A sent form's reference, and the short-lived address that shows it, with nothing stored."""

    seed: str
    reachable: bool

    @classmethod
    def of(cls, sent: QueryDict) -> Self:
        """The same for the same form with the same answers. A corrected one is a new request."""
        seed = salted_hmac(_SALT, repr(sorted(sent.lists()))).hexdigest()[:24]
        return cls(seed, "safe_channels" in sent)

    @classmethod
    def read(cls, token: str, max_age: timedelta | None = None) -> Self | None:
        try:
            return cls(*signing.loads(token, salt=_SALT, max_age=max_age or SHOWN_FOR))
        except signing.BadSignature:
            return None

    @property
    def token(self) -> str:
        """It stays in the browser's history, so the reference cannot be worked out from it."""
        return signing.dumps(astuple(self), salt=_SALT)

    @property
    def url(self) -> str:
        return f"{reverse('desk:sent')}?v={self.token}"

    @property
    def reference(self) -> str:
        return reference_from(int(salted_hmac("reference", self.seed).hexdigest(), 16))
