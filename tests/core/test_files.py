import pytest

from triage.core.files import atomic_write


def test_a_file_changes_only_once_it_is_whole_and_is_private(tmp_path):
    path = tmp_path / "file"
    path.write_bytes(b"old")
    with atomic_write(path) as file:
        file.write(b"new")
        file.flush()
        assert path.read_bytes() == b"old"
    assert path.read_bytes() == b"new"
    assert path.stat().st_mode & 0o777 == 0o600
    assert [*tmp_path.iterdir()] == [path]


@pytest.mark.parametrize("error", [OSError, KeyboardInterrupt])
def test_a_write_that_is_cut_short_leaves_things_as_they_were(tmp_path, error):
    old = tmp_path / "old"
    old.write_bytes(b"old")
    for path in old, tmp_path / "new":
        with pytest.raises(error), atomic_write(path) as file:
            file.write(b"half")
            raise error
    assert old.read_bytes() == b"old"
    assert [*tmp_path.iterdir()] == [old]
