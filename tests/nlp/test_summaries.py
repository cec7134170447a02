import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from triage.core.errors import ModelError
from triage.nlp.interface import MemoryCache
from triage.nlp.summaries import PAPER_MODEL, Seq2Seq, Summariser, faithful_sentences, open_seq2seq

STORY = (
    "My landlord, John Okafor, kept my $1,200 bond. His agent Mary Lee rang on the 3rd of March. "
    "I lived there for two years with Zoë and twenty-five fish. I was five weeks behind in June."
)
LONG = STORY + (
    " The flat was damp from the day we moved in and I told the agent about it many times. Nobody"
    " came to look at it. When we left I paid a cleaner and took photos of every room. Now they say"
    " that the carpet has to be replaced because of mould and that it is my fault for not opening"
    " the windows. The windows were painted shut. I have the emails where I asked them to fix this."
    " I need the money for the bond on our new place, and I am sleeping on my sister's couch until"
    " I get it. I do not know how to apply to the tribunal or whether it costs anything to go."
)


@pytest.mark.parametrize(
    "sentence",
    [
        "John Okafor kept the $1,200 bond.",
        "john okafor kept the $1200 bond.",
        "She lived there for 2 years with Zoe and 25 fish.",
        "Mary Lee rang on 3 March.",
        "The agents rang.",
        "The writer says she was FIVE WEEKS behind.",
    ],
)
def test_the_storys_own_facts_pass_in_any_case_or_spelling(sentence):
    assert faithful_sentences(sentence, STORY) == [sentence]


@pytest.mark.parametrize(
    "sentence",
    [
        "Peter kept the bond.",
        "bill kept the bond.",
        "John Lee kept the bond.",
        "mary okafor rang.",
        "李 kept the bond.",
        "He kept the $200 bond.",
        "He kept the $1.200 bond.",
        "He kept the £1,200 bond.",
        "He kept a thousand.",
        "I lived there for three years.",
        "I lived there for five years.",
        "I lived there for ½.",
        "I lived with twenty fish.",
        "I lived with twenty-two fish.",
        "She rang on the 3rd of June.",
        "She rang on Tuesday.",
        "She rang at 3 am.",
        "She rang in may.",
        "She rang yesterday.",
        "She rang in 2019.",
    ],
)
def test_a_name_number_or_date_that_the_story_lacks_drops_its_sentence(sentence):
    summary = f"My landlord kept my bond.\n{sentence[0].upper()}{sentence[1:]}"
    assert faithful_sentences(summary, STORY) == ["My landlord kept my bond."]
    assert faithful_sentences(sentence, STORY) == []


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.integers(0, 10**7), st.integers(0, 10**7))
def test_an_amount_passes_only_if_it_is_the_same_amount(told, written):
    story = f"I owe ${told:,} to the bank."
    assert faithful_sentences(f"I owe ${told}.", story)
    assert bool(faithful_sentences(f"I owe ${written:,}.", story)) == (told == written)


def test_a_real_model_gives_staff_a_short_faithful_summary():
    summary = Summariser(PAPER_MODEL).for_staff(LONG)
    assert 20 < len(summary) < len(LONG) / 2
    assert " ".join(faithful_sentences(summary, LONG)) == summary


def test_a_short_story_needs_no_summary_and_no_model():
    assert Summariser("no-such-folder").for_staff(STORY) == ""


@pytest.mark.parametrize("copies", [1, 12])
@pytest.mark.parametrize(
    ("draft", "shown"),
    [
        ("my landlord kept my bond . Sam rang on 4 May. I was", "My landlord kept my bond."),
        ("Sam rang.", ""),
    ],
)
def test_staff_see_no_invented_or_unfinished_sentence(monkeypatch, draft, shown, copies):
    monkeypatch.setattr(Seq2Seq, "generate", lambda *_: [draft])
    assert Summariser(PAPER_MODEL).for_staff(" ".join([LONG] * copies)) == shown


def test_the_papers_levels_read_everything_in_segments_of_1000_and_then_300(monkeypatch):
    lengths = []

    def write(self, segments, *_):
        lengths.append([len(self.tokenizer.tokenize(segment)) for segment in segments])
        return ["rent " * 150 for _ in segments]

    monkeypatch.setattr(Seq2Seq, "generate", write)
    [summary] = Summariser(PAPER_MODEL).segmentwise(["house " * 2500])
    assert lengths == [[1000, 1000, 500], [300, 150]]
    assert summary.split() == ["rent"] * 300


def test_summaries_keep_their_order_and_are_written_once(monkeypatch):
    cache, summariser = MemoryCache(), Summariser(PAPER_MODEL)
    first, empty, again = summariser.segmentwise([STORY, " ", STORY], cache)
    assert first == again and 0 < len(first) < len(STORY) and empty == ""
    monkeypatch.delattr(Seq2Seq, "generate")
    assert summariser.segmentwise([STORY], cache) == [first]


def test_a_model_that_cannot_write_is_refused():
    with pytest.raises(ModelError, match="not a summarising model"):
        open_seq2seq("sentence-transformers/all-MiniLM-L6-v2")
