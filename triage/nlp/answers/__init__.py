"""Ranking candidate answers: `library` for guidance, and `methods` for files of questions.

The methods are named here, where nothing is imported, so that commands can list them quickly.
"""

DEFAULT = "distinctive"
PAPERS_BEST = "word2vec-cosine-runner-up"
ALWAYS_NO = "always-no"
ENSEMBLE = "ensemble"
# How many levels of CNN each of the paper's fusions has.
FUSIONS = {"multi-level": 3, "multi-feature": 1}
# The runner-up is taken if it is this close. The paper gives no margin for Manhattan distance.
MARGINS = {"cosine": 0.0005, "euclidean": 0.8, "manhattan": 0.8}
SIMILARITIES = {
    f"{vectors}-{measure}{rule}": (vectors, measure, margin if rule else None)
    for vectors in ("word2vec", "glove", "transformer")
    for measure, margin in MARGINS.items()
    for rule in ("", "-runner-up")
}
TRAINED = (*FUSIONS, ENSEMBLE)
METHODS = (ALWAYS_NO, *SIMILARITIES, *FUSIONS, DEFAULT, ENSEMBLE)
