from django.apps import AppConfig


class ServiceConfig(AppConfig):
    name = "triage.service"

    def ready(self) -> None:
        from triage.service import pipeline

        pipeline.connect()
