"""Renews the words that phone spelling is corrected to, after a change to the stories.

python -m triage.nlp.word_counts
"""

import re
from collections import Counter

from triage.nlp.redaction.lexicon import load_lexicon
from triage.nlp.screening.lessons import read_examples
from triage.nlp.spelling import COUNTS
from triage.nlp.stories import read_area_stories


def count_words() -> str:
    """The words of our own stories, less the misspellings, which are rare in English at large."""
    texts = [*(story.text for story in read_area_stories()), *read_examples()]
    text, usage = " ".join(texts).lower().replace("'", "").replace("’", ""), load_lexicon().usage
    counts = Counter(re.findall(r"\b[a-z]+\b", text))
    kept = (word for word, count in counts.items() if count >= 8 or usage(word).zipf >= 2.5)
    return "".join(f"{word}\t{counts[word]}\n" for word in sorted(kept))


if __name__ == "__main__":
    COUNTS.write_text(count_words(), "utf-8")
