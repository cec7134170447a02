"""The web server's settings. There is no access log, since addresses hold search words."""

from triage.jobs import orphans

# One process holds one copy of a model for the classify endpoint. WEB_CONCURRENCY adds more.
worker_class = "gthread"
threads = 8
graceful_timeout = 5
timeout = 120
loglevel = "warning"
control_socket_disable = True


def on_starting(_: object) -> None:
    orphans.stop_with_parent()
