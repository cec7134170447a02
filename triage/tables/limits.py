"""How large a table may be. Each limit is far above real use."""

FILE_BYTES = 500_000_000
UNPACKED_BYTES = 300_000_000  # A workbook is held in memory, and so is a JSON list.
JSON_LIST_BYTES = 200_000_000
WORKBOOK_CELLS = 20_000_000
WORKBOOK_MEMORY = 1_000_000_000
WORKBOOK_SECONDS = 60
ROWS = 2_000_000
COLUMNS = 1_000
CELL_LENGTH = 1_000_000
LINE_LENGTH = 4_000_000  # Also of a row that runs over several lines.
JSON_DEPTH = 20
ROWS_ABOVE_HEADER = 30
