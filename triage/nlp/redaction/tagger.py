"""Running a named-entity model over a story of any length, and truecasing the story for it."""

import math
from dataclasses import replace
from functools import partial

import numpy as np
import torch
from transformers import AutoModelForTokenClassification, AutoTokenizer

from triage.core.batches import batched
from triage.core.errors import ModelError
from triage.core.turns import piece
from triage.nlp.devices import best_device
from triage.nlp.hub import fetch, load_pretrained
from triage.nlp.redaction import english
from triage.nlp.redaction.cues import in_noun_phrase
from triage.nlp.redaction.english import TITLES
from triage.nlp.redaction.lexicon import FAMILIAR, Lexicon
from triage.nlp.redaction.words import Word, at, opens_sentence

# The columns of `Tagger.tag`. Models trained on CoNLL and OntoNotes name them by these prefixes.
COLUMNS = ("person", "place", "organisation", "other")
_PREFIXES = (("PER",), ("LOC", "GPE", "FAC"), ("ORG",), ("MISC",))
# The model learnt from sentences, and misses more in long passages. Each window also sees a
# margin of its neighbours, so that no name is judged with half its context cut off.
_WINDOW = 160
_MARGIN = 16
_BATCH = 8


class Tagger:
    def __init__(self, model: str) -> None:
        folder = fetch(model)
        self._device = best_device()
        self._tokenizer = AutoTokenizer.from_pretrained(folder, add_prefix_space=True)
        network = load_pretrained(AutoModelForTokenClassification, folder, dtype=self._device.dtype)
        self._network = network.to(self._device.name).eval()
        labels = [label.split("-")[-1] for _, label in sorted(network.config.id2label.items())]
        self._columns = np.array([[label.startswith(p) for p in _PREFIXES] for label in labels])
        if not self._columns[:, 0].any():
            raise ModelError(f"The model '{model}' is not a named-entity model: it has no PER tag.")

    def tag(self, words: list[str]) -> np.ndarray:
        """For each word, the probability of each of `COLUMNS`.

        Stories never share a batch, as padding would let one change another's rounding.
        """
        result = np.zeros((len(words), len(COLUMNS)), dtype=np.float32)
        printable = [word.encode(errors="replace").decode() for word in words]
        pieces = self._tokenizer(
            printable, is_split_into_words=True, add_special_tokens=False, verbose=False
        )
        if pieces["input_ids"]:
            # The model was trained to tag the first piece of each word.
            tagged, first = np.unique(pieces.word_ids(), return_index=True)
            result[tagged] = self._read(pieces["input_ids"])[first] @ self._columns
        return result

    def _read(self, ids: list[int]) -> np.ndarray:
        size = math.ceil(len(ids) / math.ceil(len(ids) / _WINDOW))
        starts = range(0, len(ids), size)
        windows = [ids[max(start - _MARGIN, 0) : start + size + _MARGIN] for start in starts]
        batches = batched(map(tuple, windows), _BATCH)
        rows = (row for it in batches for row in piece((self, *it), partial(self._predict, it)))
        cores = [row[min(start, _MARGIN) :][:size] for start, row in zip(starts, rows, strict=True)]
        return np.concatenate(cores)

    @torch.inference_mode()
    def _predict(self, windows: list[tuple[int, ...]]) -> np.ndarray:
        first, last = self._tokenizer.cls_token_id, self._tokenizer.sep_token_id
        batch = self._tokenizer.pad(
            {"input_ids": [[first, *window, last] for window in windows]},
            pad_to_multiple_of=16,
            return_tensors="pt",
            verbose=False,
        )
        logits = self._network(**batch.to(self._device.name)).logits
        return logits[:, 1:].float().softmax(-1).cpu().numpy()


def lower_if_all_capitalised(words: list[Word]) -> list[Word]:
    """The words in lower case, if the writer capitalises so much that it tells nothing."""
    small = [w for w in words if w.key in english.FUNCTION_WORDS and len(w.key) > 1]
    if sum(word.is_capitalised for word in small) > max(len(small) * 0.7, 3):
        return [replace(word, text=word.text.lower()) for word in words]
    return words


def is_caseless(words: list[Word], lexicon: Lexicon) -> bool:
    """Whether the writer has yet to show that they give names their capitals."""
    given = sum(
        w.text.istitle() and not opens_sentence(words, i)
        for i, w in enumerate(words)
        if len(w.key) > 1
    )
    withheld = sum(w.text.islower() and lexicon.usage(w.key).is_proper for w in words)
    return given <= 4 * withheld


def truecase(words: list[Word], names: set[int], lexicon: Lexicon) -> list[str]:
    """The words as a careful writer would have them, given the positions of some `names`."""
    result = []
    for index, word in enumerate(words):
        if not word.is_letters:
            text = word.key
        elif index in names or _may_be_name(words, index, lexicon):
            text = word.text.title()
        elif word.text.islower() or word.text.isupper():
            text = _usual_case(word, lexicon)
        else:
            text = word.text
        result.append(text[:1].upper() + text[1:] if opens_sentence(words, index) else text)
    return [text or word.text for text, word in zip(result, words, strict=True)]


def _may_be_name(words: list[Word], index: int, lexicon: Lexicon) -> bool:
    """For the likes of "brown" and "sunshine", a capital lets the model weigh the context."""
    word, after = words[index], at(words, index + 1)
    if not word.text.islower() or len(word.key) < 3 or not lexicon.usage(word.key).doubles_as_name:
        return False
    return not in_noun_phrase(words, index) and not _is_plain_content(after, lexicon)


def _is_plain_content(word: Word, lexicon: Lexicon) -> bool:
    """Such a word makes a phrase of the one before it, as in "foster care"."""
    usage = lexicon.usage(word.key)
    is_small = word.key in english.FUNCTION_WORDS or word.key in english.PERSON_VERBS
    return usage.is_ordinary and not usage.doubles_as_name and not is_small


def _usual_case(word: Word, lexicon: Lexicon) -> str:
    usage = lexicon.usage(word.key)
    if len(word.key) == 1:
        return "I" if word.key == "i" else word.text
    if word.key in TITLES and word.key != "miss":
        return word.text.title()
    if usage.is_acronym:
        return word.text.upper()
    if lexicon.is_distinctive(word.key):
        return word.text.title()
    if len(word.key) < 5 and usage.lower < FAMILIAR and usage.upper > 0.1:
        return word.text
    return word.text.lower()
