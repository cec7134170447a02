"""The files have the shapes that Label Studio and doccano write. Their texts are model-written."""

import csv
import json
import random
import zipfile

import pytest
from django.core.management import call_command

from annotation.models import Annotation
from annotation.tools.offsets import Marked, code_points
from tests.factories import HOUSING, WORK, make_released, make_request
from triage.areas.models import Area
from triage.core.errors import Refused
from triage.intake.models import Release, Request
from triage.intake.release import set_consent

TEXT = "Help 😭😭 please.\r\nMy landlord kept the bond, and my boss owes me wages."
BOND, WAGES = "kept the bond", "owes me wages"


def units(words, text=TEXT):
    """Offsets as JavaScript counts them."""
    start = len(text[: text.index(words)].encode("utf-16-le")) // 2
    return start, start + len(words)


def region(words, name):
    start, end = units(words)
    return {"start": start, "end": end, "text": words, "labels": [name]}


def results(**controls):
    return [{"from_name": name, "to_name": "text", "value": it} for name, it in controls.items()]


TASK = {
    "id": 1,
    "data": {"source": "web", "body": TEXT},
    "predictions": [{"result": results(topic={"choices": ["Tax"]})}],
    "annotations": [
        {"completed_by": 3, "updated_at": "2", "result": results(label=region(BOND, HOUSING))},
        {"completed_by": 3, "updated_at": "1", "result": results(topic={"choices": [WORK]})},
        {"completed_by": 5, "was_cancelled": True, "result": results(topic={"choices": ["Tax"]})},
        {
            "completed_by": {"id": 4, "email": "bo@example.org"},
            "result": results(topic={"choices": [HOUSING, WORK]}, mood={"choices": ["Upset"]}),
        },
    ],
}
FLAT = [
    {"body": TEXT, "id": 1, "label": [region(BOND, HOUSING)], "annotator": 3, "annotation_id": 7},
    {
        "body": TEXT,
        "id": 1,
        "topic": {"choices": [HOUSING, WORK]},
        "mood": "Upset",
        "annotator": "bo@example.org",
        "annotation_id": 8,
    },
]
EXPECTED = {"Label Studio user 3": {HOUSING: [BOND]}, "bo@example.org": {HOUSING: [], WORK: []}}


@pytest.fixture
def load(db, tmp_path):
    def load(name, rows, *options):
        with (path := tmp_path / name).open("w", newline="", encoding="utf-8") as file:
            if path.suffix == ".json":
                json.dump(rows, file, indent=2)
            elif path.suffix == ".jsonl":
                file.writelines(json.dumps(row) + "\n" for row in rows)
            else:
                writer = csv.DictWriter(file, sorted({key for row in rows for key in row}))
                writer.writeheader()
                for row in rows:
                    cells = {k: v if isinstance(v, str) else json.dumps(v) for k, v in row.items()}
                    writer.writerow(cells)
        call_command("import_annotations", str(path), *options)

    return load


def stored():
    """Each annotator's areas, with the words of their spans."""
    names, found = Area.objects.names(), {}
    for it in Annotation.objects.all():
        text = Release.objects.get(pk=it.text_id).text
        found[it.annotator.name] = {
            names[pk]: [text[start:end] for area, start, end in it.spans if area == int(pk)]
            for pk in it.areas
        }
    return found


@pytest.mark.parametrize(
    ("name", "rows"), [("full.json", [TASK]), ("min.json", FLAT), ("flat.csv", FLAT)]
)
def test_label_studios_exports_give_each_annotators_finished_work(load, capsys, name, rows):
    make_released("Another story altogether.", reference="1"), make_released(TEXT)
    load(name, rows)
    assert stored() == EXPECTED
    load("again.json", [TASK])
    said = capsys.readouterr().err
    assert "0 added, 0 replaced, 2 already" in said and "name no area: “mood”" in said


@pytest.mark.parametrize(
    ("name", "labels", "expected"),
    [
        ("kim.csv", {"label": f"{WORK}#{HOUSING}"}, {WORK: [], HOUSING: []}),
        ("kim.jsonl", {"label": [WORK], "Comments": []}, {WORK: []}),
        ("kim (1).jsonl", {"label": [[*units(BOND), HOUSING]]}, {HOUSING: [BOND]}),
        (
            "kim.jsonl",
            {"cats": [WORK], "entities": [[*units(BOND), HOUSING]]},
            {WORK: [], HOUSING: [BOND]},
        ),
        (
            "kim.jsonl",
            {
                "entities": [
                    dict(zip(("start_offset", "end_offset"), units(WAGES), strict=True), label=WORK)
                ]
            },
            {WORK: [WAGES]},
        ),
    ],
)
def test_doccanos_exports_are_the_work_of_whoever_the_file_is_named_for(
    load, name, labels, expected
):
    make_released(TEXT.replace("\r\n", "\n"))
    load(name, [{"id": 9, "text": TEXT, **labels}, {"id": 10, "text": "Nobody has read this."}])
    assert stored() == {"kim": expected}


def test_new_texts_are_stored_only_when_declared_and_stay_out_of_the_queue(db, tmp_path):
    with zipfile.ZipFile(path := tmp_path / "export.zip", "w") as archive:
        archive.writestr("admin.jsonl", "\n")
        for name, label in ("kim", [*units(BOND), HOUSING]), ("lee", [*units(WAGES), WORK]):
            archive.writestr(f"{name}.jsonl", json.dumps({"id": 1, "text": TEXT, "label": [label]}))
    with pytest.raises(Refused, match=r"kim.jsonl, row 1: .* not stored: 1\. .*--released"):
        call_command("import_annotations", str(path))
    assert not Request.objects.exists()
    for _ in range(2):
        call_command("import_annotations", str(path), "--released")
    assert stored() == {"kim": {HOUSING: [BOND]}, "lee": {WORK: [WAGES]}}
    assert not Request.objects.get().case.open


def test_a_stored_story_is_not_assumed_to_be_released(load):
    make_request(TEXT, consent=True)
    with pytest.raises(Refused, match="needs a released text and consent"):
        load("full.json", [TASK])


def test_declaring_does_not_override_a_withdrawal_or_the_files_own_no(load):
    set_consent(make_released(TEXT).pk, False, None)
    refused = {"text": "My pay is late.", "label": [WORK], "consent": "No"}
    load("kim.jsonl", [{"text": TEXT, "label": [WORK]}, refused], "--released")
    assert not (Annotation.objects.exists() or Request.objects.get().consent)


def test_spans_follow_a_text_that_was_corrected_after_its_export(load):
    request = make_released("Something else.", reference="R-1")
    Release.objects.update(text=TEXT.replace("landlord", "[PERSON 1]"))
    row = {"request_id": "R-1", "text": TEXT, "label": [[*units(WAGES), WORK]]}
    load("all.jsonl", [row], "--released", "--annotator", "Kim")
    assert stored() == {"Kim": {WORK: [WAGES]}} and Request.objects.get() == request


@pytest.mark.parametrize(
    ("label", "cause"),
    [
        ([WORK, "Taxes"], "row 2: There is no area called “Taxes”"),
        ([[5, 900, WORK]], "row 2: A span does not fit"),
        ([{"label": 4.5}], "row 2: .*not as Label Studio or doccano"),
    ],
)
def test_one_bad_row_stores_no_text_and_no_annotation(load, label, cause):
    rows = [{"text": "My pay is late.", "label": [WORK]}, {"text": TEXT, "label": label}]
    with pytest.raises(Refused, match=cause):
        load("kim.jsonl", rows, "--released")
    assert not Request.objects.exists()


def test_a_flat_column_that_may_not_be_the_annotators_is_not_guessed_at(load):
    make_released(TEXT)
    rows = [{"text": TEXT, "guess": "Tax", "topic": WORK, "annotator": 1, "annotation_id": 1}]
    with pytest.raises(Refused, match="“guess”, “topic” all name areas"):
        load("flat.csv", rows)
    load("flat.csv", rows, "--ignore", "guess")
    assert stored() == {"Label Studio user 1": {WORK: []}}


@pytest.mark.parametrize(
    "length",
    [len, lambda it: len(it.encode("utf-16-le")) // 2, lambda it: len(it.replace("\r\n", "\n"))],
)
def test_quoted_spans_are_found_however_the_tool_counted(length):
    draw = random.Random(0)
    for _ in range(200):
        words = draw.choices(["rent ", "😭 ", "bond\r\n", "房东", "𠮷田 "], k=30)
        first = draw.randrange(29)
        before, marked = "".join(words[:first]), "".join(words[first : first + 2])
        mark = Marked(length(before), length(before + marked), marked.replace("\r\n", "\\n"))
        [(start, end)] = code_points("".join(words), [mark])
        assert "".join(words)[start:end].split() == marked.split()


def test_offsets_that_were_imported_into_doccano_as_code_points_are_kept():
    start = TEXT.index(BOND)
    assert code_points(TEXT, [Marked(start, start + len(BOND))]) == [(start, start + len(BOND))]


def test_the_story_is_neither_an_id_nor_a_column_of_labels(load):
    story = "Tax, I think."
    load(
        "flat.csv",
        [{"body": story, "topic": HOUSING, "annotator": 1, "lead_time": 2}],
        "--released",
    )
    assert Request.objects.get().text == story and stored() == {
        "Label Studio user 1": {HOUSING: []}
    }
    with pytest.raises(Refused, match="The text is empty"):
        load("kim.csv", [{"id": "1", "text": "", "label": WORK}], "--released")


def test_declaring_queues_no_old_emergency_and_closes_no_waiting_request(load):
    waiting = make_request(TEXT, source=Request.Source.FILE)
    old = {"text": "He said he will kill me.", "label": ["Family law"]}
    load("kim.jsonl", [old, {"text": TEXT, "label": [WORK]}], "--released")
    assert Annotation.objects.count() == 2
    assert list(Request.objects.filter(case__open=True)) == [waiting]


def test_only_areas_that_an_export_uses_were_judged(load):
    def judged():
        own = Annotation.objects.get(annotator__name="Label Studio user 3")
        return set(Area.objects.filter(pk__in=own.judged).values_list("name", flat=True))

    load("part.json", FLAT[:1], "--released")
    assert judged() == {HOUSING}
    for rows in FLAT, FLAT[:1]:
        load("more.json", rows)
        assert judged() == {HOUSING, WORK}
