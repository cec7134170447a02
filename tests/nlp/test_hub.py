import pytest
from huggingface_hub import constants, snapshot_download

from triage.core.errors import ModelError
from triage.nlp.hub import fetch

SMALL = "sentence-transformers/all-MiniLM-L6-v2"


def test_a_downloaded_model_is_found_without_the_network(monkeypatch):
    folder = fetch(SMALL)
    offline = []

    def watched(*arguments, **options):
        offline.append(options.get("local_files_only"))
        return snapshot_download(*arguments, **options)

    monkeypatch.setattr("triage.nlp.hub.snapshot_download", watched)
    assert fetch(SMALL) == fetch(str(folder)) == folder
    assert (folder / "tokenizer.json").is_file()
    assert offline == [True]


def test_a_folder_of_pickled_weights_is_refused(tmp_path):
    (tmp_path / "config.json").write_text("{}")
    (tmp_path / "pytorch_model.bin").touch()
    with pytest.raises(ModelError, match="safetensors"):
        fetch(str(tmp_path))


@pytest.mark.parametrize("name", ["nobody/nothing", "/no/such/folder", "two words"])
def test_a_model_that_cannot_be_had_is_named_in_the_error(name, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(ModelError, match=f"'{name}' is not a folder"):
        fetch(name)
