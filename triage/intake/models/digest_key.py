"""The key of the digests that are made from names alone."""

import secrets

from django.db import models

from triage.core.database import Singleton


def new_key() -> str:
    return secrets.token_hex(32)


class DigestKey(Singleton):
    """It travels in backups, and not in the file of erasures, where names could be guessed."""

    key = models.CharField(max_length=64, default=new_key)
