from django.apps import AppConfig
from django.db.models.signals import post_migrate


class IntakeConfig(AppConfig):
    name = "triage.intake"

    def ready(self) -> None:
        from triage.intake.models.requests import add_default_groups

        post_migrate.connect(add_default_groups, sender=self)
