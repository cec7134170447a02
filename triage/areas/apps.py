from django.apps import AppConfig
from django.db.models.signals import post_migrate


class AreasConfig(AppConfig):
    name = "triage.areas"

    def ready(self) -> None:
        from triage.areas.models import add_default_areas

        post_migrate.connect(add_default_areas, sender=self)
