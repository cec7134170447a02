import pytest

from triage.intake.importing import import_requests


@pytest.fixture
def load(db, file_of):
    def load(content, **options):
        return " ".join(import_requests(file_of(content), name="file", **options).sentences())

    return load


@pytest.fixture
def file_of(tmp_path):
    def file_of(content, name="requests.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return file_of


@pytest.fixture
def heard():
    """Collects what a signal is sent with."""
    connected = []

    def heard(signal):
        calls = []

        def receiver(**arguments):
            calls.append(arguments)

        signal.connect(receiver, weak=False)
        connected.append((signal, receiver))
        return calls

    yield heard
    for signal, receiver in connected:
        signal.disconnect(receiver)
