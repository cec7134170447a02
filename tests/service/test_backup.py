import io
import json
import threading
import tracemalloc
from zipfile import ZIP_DEFLATED, ZipFile

import pyrage
import pytest
from allauth.mfa.models import Authenticator
from django.apps import apps
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.db import connection, migrations, transaction
from django.db.models import Q
from pyrage.x25519 import Identity

from tests.core.migrating import add_migration, rebuild_requests
from tests.factories import STORY, make_request, make_user
from tests.service.privacy import conftest as privacy
from triage.areas.models import Area
from triage.core.errors import Refused
from triage.desk import search
from triage.desk.models import TimeLimit
from triage.intake import release
from triage.intake.importing import import_requests
from triage.intake.models import DigestKey, FloodCount, Group, Labels, Request
from triage.intake.signals import revising
from triage.learning.models import ModelVersion
from triage.service.backup import back_up, encryption, keys, restore, rows
from triage.service.privacy import erasure, ledger

ODD = 'Zoë said "no" \\ 100%s\r\n\u2028 😟'
REQUESTS = "tables/intake_request.jsonl"
MODEL = "models/one.zip"
KEYS = [Identity.generate()]

make_used, _own_data_folder = privacy.make_used, privacy._own_data_folder


@pytest.fixture
def service(transactional_db, make_used):
    requests = [make_used(text) for text in (ODD, STORY, "Zygomorph took it.")]
    ModelVersion.objects.update(file=default_storage.save(MODEL, ContentFile(b"weights")))
    Authenticator.objects.create(user=make_user("admin"), type="totp", data={"secret": "S"})
    DigestKey.objects.create()
    return requests


@pytest.fixture
def file(tmp_path):
    return tmp_path / "backup.zip"


def wipe():
    call_command("flush", interactive=False, verbosity=0)
    default_storage.delete(MODEL)


def contents():
    return {
        name: [
            [bytes(value) if isinstance(value, memoryview) else value for value in row]
            for row in table._base_manager.order_by("pk").values_list()
        ]
        for name, table in rows.tables(apps).items()
        if name not in rows.NOT_CARRIED and name != "accounts_auditevent"
    }


def unzipped(file):
    return ZipFile(io.BytesIO(pyrage.decrypt(file.read_bytes(), KEYS)))


def rewrite(file, change):
    with unzipped(file) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(parts.pop("manifest.json"))
    change(manifest, parts)
    with ZipFile(file, "w", ZIP_DEFLATED) as archive:
        for name, data in ({"manifest.json": json.dumps(manifest)} | parts).items():
            archive.writestr(name, data)


def test_everything_comes_back_and_no_id_is_used_twice(service, file, client_for, settings):
    gone = make_request("Erased before the backup.").pk
    erasure.erase(Request.objects.filter(pk=gone), None)
    session = client_for(make_user("intake")).session.session_key
    FloodCount.objects.create(bucket=987654, hour=service[0].created_at)
    before = contents()
    back_up(file, KEYS)
    assert file.stat().st_mode & 0o777 == 0o600
    with unzipped(file) as archive:
        whole = b"".join(map(archive.read, archive.namelist()))
    assert session.encode() not in whole
    assert b"floodcount" not in whole
    assert settings.SECRET_KEY.encode() not in whole
    assert str(KEYS[0]).encode() not in whole
    assert b"manifest.json" not in file.read_bytes()
    with pytest.raises(Refused, match="never overwrites"):
        restore(file, KEYS)
    wipe()
    with pytest.raises(Refused, match="has none"):
        back_up(file, KEYS)
    restore(file, KEYS)
    assert contents() == before
    assert default_storage.open(MODEL).read() == b"weights"
    assert make_request("New.").pk > gone
    assert Request.objects.get(pk__in=search.matching("landlord")) == service[1]


def test_it_is_one_moment_and_holds_no_writer_up(service, file, make_used):
    def write():
        make_used("Meanwhile.")
        connection.close()

    def progress(stage, done, total):
        if stage == "Copying tables" and done % 10 == 1:
            (writer := threading.Thread(target=write)).start()
            writer.join(20)
            assert not writer.is_alive()

    tables = back_up(file, KEYS, progress).tables
    assert Request.objects.count() > 3
    assert tables["intake_request"].rows == tables["experiments_entry"].rows == 3


def test_a_backup_that_fails_leaves_the_last_one_and_never_takes_another_file(service, file):
    def full(*_):
        raise OSError(28, "No space left on device")

    back_up(file, KEYS)
    good = file.read_bytes()
    with pytest.raises(Refused, match="No space left"):
        back_up(file, KEYS, full)
    assert file.read_bytes() == good
    assert not list(file.parent.glob("*.partial"))
    file.write_text("id,text")
    with pytest.raises(Refused, match="not a backup"):
        back_up(file, KEYS)


def test_later_erasures_and_withdrawals_are_applied_again(service, file, tmp_path):
    changed_mind, withdrew, erased = service
    for consent in False, True:
        release.set_consent(changed_mind.pk, consent, None)
    back_up(file, KEYS)
    release.set_consent(withdrew.pk, False, None)
    erasure.erase(Request.objects.filter(pk=erased.pk), None)
    kept = ledger.path().rename(tmp_path / "old.jsonl")
    wipe()
    done = restore(file, KEYS, [kept])
    assert (done.erased, done.withdrawn) == (1, 1)
    consents = dict(Request.objects.values_list("pk", "consent"))
    assert consents == {changed_mind.pk: True, withdrew.pk: False}
    assert not Labels.objects.exists()
    assert ModelVersion.objects.get().withdrawn == 3
    assert ledger.read(kept) <= ledger.on_file() == ledger.stored()


def test_an_older_backup_is_migrated_forward(service, file):
    def age(manifest, parts):
        older = [name for name in manifest["migrations"] if not name.startswith("privacy.")]
        manifest["migrations"] = older
        manifest["tables"] = {n: t for n, t in manifest["tables"].items() if "privacy_" not in n}

    before = contents()
    back_up(file, KEYS)
    rewrite(file, age)
    wipe()
    restore(file, KEYS)
    assert contents() == before


def test_a_data_migration_reaches_an_older_backups_rows(service, file, monkeypatch):
    def rename(apps, editor):
        apps.get_model("intake", "Request").objects.update(client_name="Migrated")

    gone = make_request("Erased before the backup.").pk
    erasure.erase(Request.objects.filter(pk=gone), None)
    back_up(file, KEYS)
    wipe()
    add_migration(monkeypatch, *rebuild_requests(), migrations.RunPython(rename))
    restore(file, KEYS)
    assert [*Request.objects.values_list("client_name", flat=True)] == ["Migrated"] * 3
    assert make_request("New.").pk > gone


def test_an_older_backup_gains_the_defaults_of_tables_that_it_predates(service, file, monkeypatch):
    def as_if_new(apps, editor):
        for name in "DeadlineRules", "TimeLimit":
            apps.get_model("desk", name).objects.all().delete()

    limits, groups = TimeLimit.objects.count(), Group.objects.count()
    Group.objects.last().delete()
    back_up(file, KEYS)
    wipe()
    add_migration(monkeypatch, migrations.RunPython(as_if_new))
    restore(file, KEYS)
    assert TimeLimit.objects.count() == limits > 0
    assert Group.objects.count() == groups - 1


def test_a_migration_that_fails_on_an_older_backup_changes_nothing(service, file, monkeypatch):
    back_up(file, KEYS)
    wipe()
    before = contents()
    add_migration(monkeypatch, migrations.RunSQL(["UPDATE areas_area SET code = 'x'", "No SQL"]))
    with pytest.raises(Refused, match="Nothing was restored"):
        restore(file, KEYS)
    assert contents() == before


def swap(name, old, new):
    return lambda _, parts: parts.update({name: parts[name].replace(old, new)})


def drop_requests(manifest, parts):
    manifest["tables"]["intake_request"]["rows"], parts[REQUESTS] = 0, b""


DAMAGE = [
    (lambda m, _: m.update(format=2), "newer release"),
    (lambda m, _: m["migrations"].append("intake.9999_later"), "newer release"),
    (lambda m, _: m["migrations"].remove("intake.0001_initial"), "has gaps"),
    (lambda m, _: m.update(tables=[]), "manifest cannot be read"),
    (lambda m, _: m["tables"]["intake_request"]["columns"].append("x); --"), "tables are not"),
    (lambda _, parts: parts.update({REQUESTS: b""}), "wrong number of rows"),
    (lambda _, parts: parts.update({REQUESTS: parts[REQUESTS] * 2}), "breaks the database"),
    (lambda _, parts: parts.update({REQUESTS: b"[" * 100_000 + b"\n"}), "cannot be read"),
    (swap(REQUESTS, b"true", b'"yes"'), "cannot be read"),
    (drop_requests, "refer to others"),
    (swap("tables/learning_modelversion.jsonl", b"models/one", b"../one"), "outside the storage"),
    (lambda _, parts: parts.pop(f"files/{MODEL}"), "it lacks"),
]


def test_a_damaged_backup_is_refused_and_changes_nothing(service, file):
    back_up(file, KEYS)
    good = file.read_bytes()
    wipe()
    Area.objects.filter(position=0).update(name="Our own")
    before = contents()

    def refused(says):
        with pytest.raises(Refused, match=says):
            restore(file, KEYS)
        assert contents() == before
        assert not default_storage.listdir("models")[1]

    for change, says in DAMAGE:
        file.write_bytes(good)
        rewrite(file, change)
        refused(says)
    plain = pyrage.decrypt(good, KEYS)
    file.write_bytes(plain[:-100])
    refused("not a whole zip")
    file.write_bytes(plain.replace(b"weights", b"wrongly"))
    refused("corrupt")
    flipped = [good[:at] + bytes([good[at] ^ 1]) + good[at + 1 :] for at in (1000, len(good) - 1)]
    for altered in good[:-1], good[:-5000], good[:40], good + b"x", *flipped:
        file.write_bytes(altered)
        refused("changed or cut short")


def test_the_commands_carry_a_service_between_databases(service, file, cli, tmp_path):
    """The command's own database is SQLite, whichever one the tests run on."""
    before = contents()
    back_up(file, KEYS)
    cli.environment[keys.VARIABLE] = str(KEYS[0])
    assert "Requests: 3." in cli("restore", file).stderr
    erased = service[2].reference
    assert json.loads(cli("export_person", erased).stdout)["request"]["text"] == service[2].text
    cli("backup", file)
    assert "Erased 1 request." in cli("erase", erased).stderr
    on_disk = [path.read_bytes() for path in (tmp_path / "home").rglob("*") if path.is_file()]
    assert not any(b"Zygomorph" in data for data in on_disk)
    wipe()
    restore(file, KEYS)
    assert contents() == before


def run(*arguments):
    printed = io.StringIO()
    call_command(*map(str, arguments), stdout=printed, stderr=printed)
    return printed.getvalue()


def test_the_key_is_found_on_this_machine_and_asked_for_on_another(
    service, file, settings, tmp_path, monkeypatch
):
    def start_afresh(folder, machine):
        wipe()
        (home := tmp_path / folder).mkdir()
        settings.HOME = home
        monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / machine))

    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "old machine"))
    first, second = run("backup", file), run("backup", file)
    assert "NEW KEY" in first and "NEW KEY" not in second and "backup_key" in second
    assert keys.own_file().stat().st_mode & 0o777 == 0o600
    key = run("backup_key").splitlines()[1]
    assert key not in first

    start_afresh("second", "old machine")
    assert "Requests: 3." in run("restore", file)

    start_afresh("third", "new machine")
    copy = tmp_path / "copy.txt"
    with pytest.raises(Refused, match=r"there is no key here.*--key FILE"):
        run("restore", file)
    for text, says in (str(Identity.generate()), "not its own"), (key[:-1], "mistyped"):
        copy.write_text(text)
        with pytest.raises(Refused, match=says):
            run("restore", file, "--key", copy)
    assert not (Request.objects.exists() or keys.stored())
    copy.write_text(f"\ufeff {key.lower()}\r\n")
    assert "Requests: 3." in run("restore", file, "--key", copy)
    assert "NEW KEY" not in run("backup", file)
    assert pyrage.decrypt(file.read_bytes(), [Identity.from_str(key)]).startswith(b"PK")

    monkeypatch.setenv(keys.VARIABLE, str(KEYS[0]))
    with pytest.raises(Refused, match="not a backup with this key"):
        run("backup", file)


def test_a_data_folder_that_was_never_used_is_not_backed_up(db, file):
    with pytest.raises(Refused, match=r"nothing to back up.*LEGAL_TRIAGE_HOME"):
        run("backup", file)
    assert not (file.exists() or keys.own_file().exists())


@pytest.mark.parametrize("size", [10, 10**6])
def test_a_full_disk_is_reported_even_at_the_last_write(size):
    class Full(io.BytesIO):
        def write(self, data):
            raise OSError(28, "No space left on device")

    with pytest.raises(OSError, match="No space"), encryption.encrypting(Full(), KEYS) as stream:
        stream.write(bytes(size))


def test_encrypting_holds_little_in_memory(file):
    tracemalloc.start()
    with file.open("wb") as target, encryption.encrypting(target, KEYS) as stream:
        for _ in range(200):
            stream.write(bytes(100_000))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2_000_000 < 20_000_000 < file.stat().st_size


def test_an_erased_request_stays_out_though_the_backup_has_its_earlier_wording(
    service, file, tmp_path
):
    (past := tmp_path / "past.csv").write_text("client_name\nPriya Nair\n")
    back_up(file, KEYS)
    import_requests(past, past_clients=True)
    edited, withdrew = service[2], service[1]
    with transaction.atomic():
        revising.send(Request, request_ids=[edited.pk, withdrew.pk])
    Request.objects.filter(pk__in=[edited.pk, withdrew.pk]).update(text="In other words.")
    release.set_consent(withdrew.pk, False, None)
    erasure.erase(Request.objects.filter(Q(pk=edited.pk) | Q(text="")), None)
    wipe()
    done = restore(file, KEYS)
    assert (done.erased, done.withdrawn) == (1, 1)
    import_requests(past, past_clients=True)
    assert {it.text for it in Request.objects.all()} == {ODD, STORY}
