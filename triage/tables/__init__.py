"""Tables in and out: the one reader and the one writer. Nothing here imports Django.

    table = read_table(path, required=["name"])
    for row in table:
        if not row.get("name"):
            row.reject("The name is empty.")

Once the last row has been read, the loop raises `BadRows` if any was rejected.
"""

from triage.tables.cells import (
    is_nothing,
    same_id,
    split_choices,
    split_names,
    split_sentences,
    yes_or_no,
)
from triage.tables.errors import BadRows
from triage.tables.headers import bare, fold
from triage.tables.reader import Row, Table, read_table
from triage.tables.writer import (
    FORMATS,
    XLSX,
    Sheet,
    csv_chunks,
    defused,
    jsonl_chunks,
    table_chunks,
    workbook_bytes,
    write_table,
)
