import csv
import io
import json
import random
import tracemalloc
import zipfile

import openpyxl
import pytest

from triage.core.errors import Refused
from triage.tables import BadRows, limits, read_table

STORY = 'My fiancé won’t pay; the rent, "again"\r\nor the bills\nor a|b'


@pytest.fixture
def read(tmp_path):
    def read(content, required=("text",)):
        path = tmp_path / "table"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, required, name="file")

    return read


def stories(table):
    return [(row.number, row.get("id"), row["text"]) for row in table]


def delimited(rows, **options):
    output = io.StringIO()
    csv.writer(output, **options).writerows(rows)
    return output.getvalue()


def workbook(*sheets, change=lambda book: None):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    change(book)
    output = io.BytesIO()
    book.save(output)
    return output.getvalue()


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_every_separator_and_encoding_gives_the_exact_text(read, separator, encoding):
    content = delimited([[" ID ", "Text"], [7, STORY]], delimiter=separator)
    assert stories(read(content.encode(encoding))) == [(2, "7", STORY)]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_first_accent_far_into_the_file_is_read(read, encoding):
    content = "text\n" + "plain words\n" * 40_000 + "my fiancé left\n"
    assert stories(read(content.encode(encoding)))[-1][2] == "my fiancé left"


@pytest.mark.parametrize("text", ["café", "Seán", "Núñez", "Éire", "€5", "I’m lost"])
def test_a_very_short_windows_file_is_read(read, text):
    assert stories(read(delimited([["id", "text"], [1, text]]).encode("cp1252")))[0][2] == text


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("My landlord won’t fix the heater and I don’t know what to do.", "mac_roman"),
        ("Хозяин не возвращает залог, что делать?", "cp1251"),
        ("صاحب البيت يريد طردي من المنزل", "cp1256"),
        ("房东不退还我的押金", "gbk"),
        ("I’m lost", "mac_roman"),
        ("café", "mac_roman"),
        ("Właściciel nie oddaje kaucji", "cp1250"),
    ],
)
def test_text_that_would_be_garbled_is_refused(read, text, encoding):
    rows = [["id", "text"], *[[1, "My employer has not paid me for weeks."]] * 40, [2, text]]
    with pytest.raises(Refused, match=r"old encoding.*Save it as CSV UTF-8"):
        read(delimited(rows).encode(encoding))


def test_random_cells_survive_a_round_trip(read):
    rng = random.Random(1)
    for _ in range(60):
        texts = ["x" + "".join(rng.choices('ab ,;\t|"\r\né😭\u2028', k=30)) for _ in range(5)]
        rows = [["id", "text"], *enumerate(texts)]
        content = delimited(rows, delimiter=rng.choice(",;\t|"))
        assert [row["text"] for row in read(content)] == texts


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("sep=;\nid;text\n1;a,b\n", [(2, "1", "a,b")]),
        ("Requests, May\n\nid;text;x\n1;a;\n", [(4, "1", "a")]),
        ("Requests,\nid,text\n\n,\n1,a\nID,Text\n2,b", [(5, "1", "a"), (7, "2", "b")]),
        ("text\nrent, bond; heat\ntext\n", [(2, "", "rent, bond; heat"), (3, "", "text")]),
        ('text\n"two\nlines"\n', [(2, "", "two\nlines")]),
        ('id, text\n1, "a, b"\n', [(2, "1", "a, b")]),
        ("id,text\n007,  a \n", [(2, "007", "  a ")]),
        (",text,\n0,a,\n", [(2, "", "a")]),
        ("id,text\r1,a\r", [(2, "1", "a")]),
        ('{"ID": 12.0, "text": "a"}\n\n{"Text": "b", "id": null}', [(1, "12", "a"), (3, "", "b")]),
        ('[\n {"id": 7, "text": "a"},\n {"Text": "b"}\n]', [(1, "7", "a"), (2, "", "b")]),
        ("#ID,Text:\n1,a\n", [(2, "1", "a")]),
        ("text?,text\nyes,a\n", [(2, "", "a")]),
        ('{"id": 12345678901234567890, "text": "a"}', [(1, "12345678901234567890", "a")]),
    ],
)
def test_files_as_people_save_them(read, content, expected):
    assert stories(read(content)) == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "file: The file is empty"),
        ("id,story\n1,secret\n2,text\n", "no “text” column"),
        ("secret story, here\n", "no “text” column"),
        ("text,Text\nsecret,b\n", "Two columns are called"),
        ("id,text\n1,secret, b\n", "row 2: It has 3 cells and the header has 2"),
        ("id,text,groups\n1,secret, b,\n", "row 2: It has 4 cells"),
        ("text,id\nsecret\nb,1\n", "row 2: It has 1 cell and"),
        ("id,text,\n1,secret, b\n", "row 2: It has a value in a column with no header"),
        ('id,text\n1,a\n2,"secret\n3,b\n', "row 3: A quote is not closed"),
        ('id,text\n1,"secret\n2,"b"\n', "row 2: A quote is not closed"),
        ("id,text\n1,secret\0" + "x" * 200, "row 2: It holds a NUL"),
        ('{"text": "secret\\u0000"}', "row 1: It holds a NUL"),
        ('{"text": "secret\\ud83d"}', "row 1: It holds half of an emoji"),
        ('{"text": "a"}\n{"text": "secret', "row 2: This is not valid JSON"),
        ('{"text": "a"}\n[{"text": "secret"}]', "row 2: Each line must hold one JSON object"),
        ('[{"text": "a"}, "secret"]', "row 2: Each item must be a JSON object"),
        ('[{"text": "a"},\n{"text": "secret}]', "not one valid JSON list, at line 2"),
        ('{"text": ["secret"]}', "row 1: “text” must be text"),
        ('{"text": "secret", "TEXT": "b"}', "row 1: A key appears twice"),
        ('{"text": "a", "x": ' + "[" * 30 + "]" * 30 + "}", "nested more than 20"),
        ('{"text": "a", "x": ' + "[" * 100_000, "nested more than 20"),
        ("text," + ",".join(map(str, range(1001))), "more than 1,000 columns"),
        ("text\n" + "x" * 1_000_001, "row 2: A cell is over 1,000,000"),
        ("text\n" + "x" * 4_000_001, "A line is over 4,000,000"),
        ("id,text\n" + f'"{"x" * 9999}\n",' * 401, "row 2: It is over 4,000,000"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not CSV, TSV, XLSX or JSON"),
        (b"text\n" + "my fiancé’s secret\n".encode() * 9000 + b"caf\xe9\n", "not utf-8 text"),
        (b"PK\x03\x04secret", "not an XLSX workbook"),
        (b"\xd0\xcf\x11\xe0secret", "XLS or has a password"),
    ],
    ids=lambda value: str(value)[:25],
)
def test_a_fault_is_named_without_quoting_the_story(read, content, message):
    with pytest.raises(Refused, match=message) as refusal:
        stories(read(content))
    assert "secret" not in str(refusal.value)


def test_a_header_may_have_spaces_or_hyphens_for_underscores(read):
    [row] = read("Request ID,Client-name\n7,Zoë\n", required=["request_id"])
    assert (row["request_id"], row["client_name"], row["Request ID"]) == ("7", "Zoë", "7")


@pytest.mark.parametrize("header", ["client_name", "Client name", "CLIENT-NAME", "client\xa0 name"])
def test_fields_are_matched_in_every_spelling_that_a_row_answers_to(read, header):
    table = read(f"Notes,{header},Text\nx,Zoë,a\n")
    found, unused = table.match(["text", "client_name", "phone"])
    assert (found, unused) == ({"client_name": header, "text": "Text"}, ["Notes"])
    assert [row["client_name"] for row in table] == ["Zoë"]


def test_two_columns_that_mean_one_field_are_refused_unless_one_is_ignored(read):
    table = read("text,client_name,Client name\na,b,c\n")
    with pytest.raises(Refused, match="file: Two columns mean “client_name”"):
        table.match(["client_name"])
    found, unused = table.match(["text", "client_name"], ignore=["CLIENT_NAME"])
    assert (found["client_name"], unused) == ("Client name", ["client_name"])


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(Refused, match=r"Cannot read .*nowhere.csv: No such file"):
        read_table(tmp_path / "nowhere.csv")


def test_bad_rows_are_gathered_into_one_refusal(read):
    with pytest.raises(BadRows) as refusal:
        for row in read("id,text\n1\n" + "2,a\n" * 60):
            row.reject("No good.")
            row.reject("Nor this.")
    lines = str(refusal.value).splitlines()
    assert lines[0] == "file has 61 bad rows."
    assert lines[2] == "file, row 3: No good."
    assert lines[-1] == "... and 11 more."


def test_lists_are_written_with_bars_or_as_json(read):
    cells = [" A, b | C|", ["A, b", "C"], '["A, b", "C"]']
    table = read("\n".join(json.dumps({"text": "a", "areas": cell}) for cell in cells))
    assert [row.list("Areas") for row in table] == [["A, b", "C"]] * 3


def test_a_workbook_is_read_from_the_sheet_that_has_the_columns(read):
    rows = [["Requests"], [], [None, "id", "text"], [None, 12.0, "a\nb"], [None, "007", 5]]
    assert stories(read(workbook([["Notes"]], rows))) == [(4, "12", "a\nb"), (5, "007", "5")]


def test_two_sheets_of_requests_are_refused_until_one_is_hidden(read):
    sheets = [["text"], ["a"]], [["text"], ["b"]]
    with pytest.raises(Refused, match="could each be the table"):
        read(workbook(*sheets))
    hidden = workbook(*sheets, change=lambda b: setattr(b.worksheets[1], "sheet_state", "hidden"))
    assert stories(read(hidden)) == [(2, "", "a")]


def test_a_small_workbook_that_repeats_a_long_text_is_refused_before_it_fills_memory(read):
    rows = '<row><c t="s"><v>0</v></c></row>' * 100_000
    changed = {
        "xl/worksheets/sheet1.xml": f"<worksheet><sheetData>{rows}</sheetData></worksheet>",
        "xl/sharedStrings.xml": f"<sst><si><t>{'x' * 900_000}</t></si></sst>",
    }
    plain, packed = zipfile.ZipFile(io.BytesIO(workbook([["text"]]))), io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in ({n: plain.read(n) for n in plain.namelist()} | changed).items():
            archive.writestr(name, content)
    with pytest.raises(Refused, match="needs over 1,000 MB"):
        read(packed.getvalue())


@pytest.mark.parametrize("row", ['"a\nb"\n', '{"text": "a"}\n'])
def test_too_many_rows_are_refused_before_any_is_checked(read, monkeypatch, row):
    monkeypatch.setattr(limits, "ROWS", 5)
    header = "" if "{" in row else "text\n"
    assert len(stories(read(header + row * 4))) == 4
    with pytest.raises(Refused, match="more than 5 rows"):
        read(header + row * 6)


def test_a_formula_error_spoils_its_row_only_in_a_column_that_is_used(read):
    with pytest.raises(BadRows, match=r"^file, row 3: .* the error #N/A"):
        stories(read(workbook([["text", "notes"], ["a", "#N/A"], ["#N/A", "b"]])))


def test_a_workbook_that_would_fill_memory_is_refused(read, monkeypatch):
    far = workbook([["text"]], change=lambda book: book.worksheets[0].cell(1_000_000, 9_000, "x"))
    with pytest.raises(Refused, match="span more than"):
        read(far)
    packed = io.BytesIO(workbook([["text"]]))
    with zipfile.ZipFile(packed, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", b" " * 2_000_001)
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 2_000_000)
    with pytest.raises(Refused, match="Unpacked, it is over 2 MB"):
        read(packed.getvalue())


@pytest.mark.parametrize(("limit", "message"), [("FILE_BYTES", "file is over"), ("ROWS", "than 5")])
def test_size_limits(read, monkeypatch, limit, message):
    monkeypatch.setattr(limits, limit, 5)
    with pytest.raises(Refused, match=message):
        stories(read("text\n" + "a\n" * 9))


@pytest.mark.parametrize("content", ["text\n{}", '{{"text": "{}"}}'])
def test_memory_stays_flat(read, content):
    table = read((content.format("x" * 1000) + "\n") * 5000)
    tracemalloc.start()
    assert sum(1 for _ in table) >= 5000
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 500_000
