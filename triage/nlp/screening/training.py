"""Renews the embeddings of the example sentences that the screen learns from.

Embedding them takes many seconds, so the default encoders' vectors ship in `vectors/`. After
editing `examples/`, renew those with `python -m triage.nlp.screening.training`.
"""

import numpy as np

from triage.nlp.encoders import open_encoder
from triage.nlp.screening import DEFAULT_ENCODER, DEFAULT_SHORTLISTER
from triage.nlp.screening.semantic import VECTORS, embed_examples, read_examples, vectors_file


def renew_vectors() -> None:
    examples = list(read_examples())
    for stale in VECTORS.glob("*.npy"):
        stale.unlink()
    for encoder in map(open_encoder, (DEFAULT_ENCODER, DEFAULT_SHORTLISTER)):
        np.save(vectors_file(encoder, examples), embed_examples(encoder, examples))


if __name__ == "__main__":
    renew_vectors()
