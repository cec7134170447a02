from django.apps import AppConfig


class PrivacyConfig(AppConfig):
    name = "triage.service.privacy"

    def ready(self) -> None:
        from triage.intake.signals import consent_withdrawn
        from triage.service.privacy import consent

        consent_withdrawn.connect(consent.withdrawn)
