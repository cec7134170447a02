import pytest

from triage.nlp import recipes
from triage.nlp.bert.model import Network
from triage.nlp.devices import cpu
from triage.nlp.language import identify
from triage.nlp.routing import Router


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


def test_it_is_never_asked_about_a_story_that_it_cannot_read(encoder, make_data):
    model = recipes.train("bert", make_data(), {"encoder": str(encoder), "epochs": 1}).model
    texts = ["My boss fired me", "Ninkayga ayaa i garaaca maalin kasta waana ka baqayaa."]
    router = Router(model, companion=pytest.fail, exclusive=[False, False])
    english, somali = router.predict(texts, list(map(identify, texts)))
    assert english.tolist() == model.predict(texts)[0].tolist()
    assert somali.tolist() == [0, 0]
