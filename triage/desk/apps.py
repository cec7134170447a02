from django.apps import AppConfig
from django.db.models.signals import post_migrate, post_save


class DeskConfig(AppConfig):
    name = "triage.desk"

    def ready(self) -> None:
        from triage.accounts.people import access_changed
        from triage.desk import cases
        from triage.desk.handoff import matters
        from triage.desk.screening import rules, words
        from triage.intake.models import Request
        from triage.intake.signals import usability_changed

        # These apps sit below the desk, so they cannot call it.
        post_save.connect(words.on_arrival, sender=Request)
        access_changed.connect(matters.take_back_if_gone)
        usability_changed.connect(cases.follow_labels)
        post_migrate.connect(rules.add_default_limits, sender=self)
