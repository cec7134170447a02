"""What the search index is made from."""

from typing import Any

from django.db import models

from triage.intake.models import Request


class TokensField(models.TextField):
    """Tokens with spaces between them, which PostgreSQL takes as a `tsvector` just as they are."""

    def db_type(self, connection: Any) -> str:
        return "tsvector" if connection.vendor == "postgresql" else "text"


class SearchEntry(models.Model):
    """PostgreSQL indexes these with GIN. On SQLite, triggers keep an FTS5 table in step.

    SQLite alters a table by copying it, so a migration that changes this one must add them again.
    """

    request = models.OneToOneField(Request, models.CASCADE, primary_key=True, related_name="+")
    tokens = TokensField()
