from django.apps import AppConfig
from django.db.models.signals import post_migrate


class DeskConfig(AppConfig):
    name = "triage.desk"

    def ready(self) -> None:
        from triage.desk.screening import rules

        post_migrate.connect(rules.add_default_limits, sender=self)
