import pytest

from triage.nlp.bert.model import Network
from triage.nlp.devices import cpu


@pytest.fixture(scope="module")
def network(encoder):
    return Network(encoder, 2, 32, cpu())


@pytest.mark.parametrize("word", ["rent ", "[SEP] "])
@pytest.mark.parametrize("words", [0, 30, 31, 60, 61, 2000])
def test_windows_hold_every_token_once_between_markers(network, word, words):
    start, *tokens, end = network.tokenizer(word * words)["input_ids"]
    windows = network.windows(word * words)
    assert [token for window in windows for token in window[1:-1]] == tokens
    assert all(len(w) <= 32 and (w[0], w[-1]) == (start, end) for w in windows)


def test_a_window_is_never_longer_than_the_encoder_allows(encoder):
    assert Network(encoder, 2, 8192, cpu()).max_length == 512
