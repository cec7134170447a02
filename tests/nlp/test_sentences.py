from hypothesis import given, settings
from hypothesis import strategies as st

from triage.nlp.sentences import sentences, windows

seeded = settings(derandomize=True, max_examples=100, deadline=None, database=None)


def test_sentences_survive_short_forms_and_wrapped_lines():
    text = "Mr. Lee came on Feb. 3 for $3.50. he left\nearly!Then what?\n\n- A list"
    assert [text[start:end] for start, end in sentences(text)] == [
        "Mr. Lee came on Feb. 3 for $3.50.",
        "he left\nearly!",
        "Then what?",
        "- A list",
    ]


@seeded
@given(st.integers(1, 200), st.integers(2, 30), st.data())
def test_windows_keep_every_run_of_words_that_fits_their_overlap(count, size, data):
    overlap = data.draw(st.integers(0, size - 1))
    text = " ".join(map(str, range(count)))
    runs = [set(text[a:b].split()) for a, b in windows(text, (0, len(text)), size, overlap)]
    assert max(map(len, runs)) <= size
    for first in range(count):
        wanted = set(map(str, range(first, min(count, first + overlap + 1))))
        assert any(wanted <= run for run in runs)
