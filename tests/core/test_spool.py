import random
import tracemalloc

import pytest

from triage.core.spool import SortedSpool, Spool


def test_batches_come_back_in_order_as_often_as_they_are_read():
    batches = [([("Ren\xe9e \ud83d", None, True)], [7]), ([], [])]
    with Spool() as spool:
        assert list(spool) == []
        spool.add(batches[0])
        assert list(spool) == batches[:1]
        spool.add(batches[1])
        assert list(spool) == list(spool) == batches


def test_the_file_is_in_the_data_folder_and_has_no_name(settings, tmp_path):
    settings.HOME = tmp_path
    with Spool() as spool:
        spool.add("A story.")
        assert list(tmp_path.iterdir()) == []
    settings.HOME = tmp_path / "missing"
    with pytest.raises(FileNotFoundError), Spool():
        pass


def test_rows_are_sorted_without_holding_them_all(monkeypatch):
    monkeypatch.setattr("triage.core.spool.RUN_ROWS", 1000)
    numbers = random.Random(0).sample(range(20_050), 20_050)
    tracemalloc.start()
    try:
        with SortedSpool() as spool:
            spool.extend((number, f"{number:1000}") for number in numbers)
            for _ in range(2):
                assert all(row[0] == n for row, n in zip(spool, range(20_050), strict=True))
        assert tracemalloc.get_traced_memory()[1] < 5_000_000
    finally:
        tracemalloc.stop()
