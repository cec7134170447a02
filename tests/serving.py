"""Running the real `serve`: gunicorn, Celery workers and a broker.

With TEST_DATABASE_URL and TEST_BROKER_URL set, it runs on that PostgreSQL and that Redis.
"""

import os
import re
import sys
import time
import uuid
from contextlib import closing, contextmanager
from urllib.parse import urlsplit

import psutil
import psycopg2
import redis


def wait_for(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "Timed out."
        time.sleep(0.1)
    return result


@contextmanager
def servers():
    """The environment for an empty database and broker."""
    url, name = os.environ.get("TEST_DATABASE_URL"), f"service_{uuid.uuid4().hex}"
    if not url:
        yield {}
        return
    # Tests that run side by side each have one of Redis's numbered databases.
    number = os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw")
    broker = urlsplit(os.environ["TEST_BROKER_URL"])._replace(path=number).geturl()
    redis.from_url(broker).flushdb()
    with closing(psycopg2.connect(url)) as connection:
        connection.autocommit = True
        connection.cursor().execute(f"CREATE DATABASE {name}")
        yield {
            "DATABASE_URL": urlsplit(url)._replace(path=name).geturl(),
            "CELERY_BROKER_URL": broker,
        }
        connection.cursor().execute(f"DROP DATABASE {name} WITH (FORCE)")


class Served:
    def __init__(self, folder, environment, *options):
        self.log = folder / "serve.log"
        with self.log.open("w") as log:
            self.process = psutil.Popen(
                [sys.executable, "-m", "triage", "serve", "--port", "0", *options],
                env=environment,
                cwd=folder,
                stdout=log,
                stderr=log,
            )

    def __enter__(self):
        try:
            wait_for(lambda: self.process.poll() is not None or self.printed("Ready at"))
            assert self.process.poll() is None, self.log.read_text()
        except AssertionError:
            self.__exit__()
            raise
        self.url = self.printed("Ready at")
        return self

    def __exit__(self, *_):
        if self.process.poll() is None:
            self.process.terminate()
            self.process.wait()

    def printed(self, words):
        """The address on the line that holds these words."""
        found = re.search(rf"{words}.*?(http\S+)\n", self.log.read_text())
        return found and found[1]

    def child(self, word):
        return next(child for child in self.process.children() if word in child.cmdline())
