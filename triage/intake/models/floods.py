"""How much has come through the public form this hour."""

from django.db import models


class FloodCount(models.Model):
    """It holds no address, request or time finer than the hour, and goes when that ends."""

    bucket = models.IntegerField(primary_key=True, help_text="A group of addresses, or a total.")
    hour = models.DateTimeField()
    sent = models.PositiveIntegerField(default=0)
