from django.apps import AppConfig
from django.db.models.signals import post_migrate


class DeskConfig(AppConfig):
    name = "triage.desk"

    def ready(self) -> None:
        from triage.desk import time_limits

        post_migrate.connect(time_limits.add_default_limits, sender=self)
