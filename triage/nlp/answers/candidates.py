"""Candidate answers, the choice among them by score, and how often that choice is right."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from triage.nlp.evaluation import metrics
from triage.nlp.evaluation.metrics import Counts, Estimate
from triage.nlp.interface import Matrix

Mask = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Candidates:
    """An explanation may be empty. `labels` marks the right answers, if they are known."""

    questions: Sequence[str]
    answers: Sequence[str]
    explanations: Sequence[str]
    labels: Mask | None = None

    def __len__(self) -> int:
        return len(self.answers)

    @property
    def truth(self) -> Mask:
        if self.labels is None:
            raise ValueError("These candidates have no labels.")
        return self.labels

    @cached_property
    def groups(self) -> list[NDArray[np.intp]]:
        """The rows of each question, which need not be adjacent.

        Exams ask "Who will win?" of many sets of facts, so one wording is several questions if
        each of its explanations has several candidates. Otherwise they explain the answers.
        """
        pairs = list(zip(self.questions, self.explanations, strict=True))
        whole = {q for (q, text), rows in Counter(pairs).items() if rows == 1 or not text}
        groups = defaultdict(list)
        for row, (question, explanation) in enumerate(pairs):
            groups[question, "" if question in whole else explanation].append(row)
        return [np.array(rows) for rows in groups.values()]


@dataclass(frozen=True, eq=False)
class Ranking:
    """A higher score is a better answer."""

    scores: Matrix
    predicted: Mask


@dataclass(frozen=True)
class RankingMetrics:
    """Accuracy and macro-F1 are over rows. `top1` is over questions that have a right answer."""

    accuracy: float
    macro_f1: float
    top1: float


def choose(candidates: Candidates, scores: Matrix, margin: float | None = None) -> Mask:
    """Each question's best answer or, if it leads by no more than `margin`, the runner-up."""
    chosen = np.zeros(len(candidates), dtype=bool)
    for rows in candidates.groups:
        best, *rest = rows[np.argsort(-scores[rows], kind="stable")]
        is_close = margin is not None and rest and scores[best] - scores[rest[0]] <= margin
        chosen[rest[0] if is_close else best] = True
    return chosen


def best_threshold(scores: Matrix, truth: Mask, eligible: Mask | None = None) -> float:
    """The cut with the best macro-F1, if the eligible rows that reach it are called right.

    Every cut is tried. It lies midway between two scores, and the lowest wins a tie.
    """
    rows = np.arange(len(scores)) if eligible is None else np.flatnonzero(eligible)
    values, place = np.unique(scores[rows].astype(float), return_inverse=True)
    tp, fp = (
        np.append(np.bincount(place, weights=kind)[::-1].cumsum()[::-1], 0)
        for kind in (truth[rows], ~truth[rows])
    )
    counts = Counts(tp, fp, truth.sum() - tp, (~truth).sum() - fp)
    cuts = [-np.inf, *(values[1:] + values[:-1]) / 2, np.inf]
    return float(cuts[macro_f1(counts).argmax()])


def macro_f1(counts: Counts) -> Matrix:
    """The mean of the F1 of "right" and the F1 of "wrong"."""
    wrong = Counts(counts.tn, counts.fn, counts.fp, counts.tp)
    return metrics.macro(np.stack([counts.f1, wrong.f1], axis=-1))


def evaluate(candidates: Candidates, ranking: Ranking) -> RankingMetrics:
    """A question's first answer is the best-scoring of those predicted, or else of all.

    Answers that tie for first share the credit, so the order of a file's rows earns nothing.
    """
    truth, firsts = candidates.truth, []
    for rows in candidates.groups:
        if truth[rows].any():
            rows = rows[ranking.predicted[rows]] if ranking.predicted[rows].any() else rows
            firsts.append(truth[rows][ranking.scores[rows] == ranking.scores[rows].max()].mean())
    return RankingMetrics(
        accuracy=float((ranking.predicted == truth).mean()),
        macro_f1=float(macro_f1(_by_question(candidates, ranking).sum())),
        top1=float(metrics.ratio(sum(firsts), len(firsts))),
    )


def f1_difference(candidates: Candidates, ours: Ranking, theirs: Ranking) -> Estimate:
    """Our macro-F1 minus theirs. Each resample scores both on the same whole questions."""
    a, b = (_by_question(candidates, ranking) for ranking in (ours, theirs))
    bootstrap = metrics.Bootstrap.of_rows(len(a.tp))
    return metrics.bootstrap_estimate(macro_f1(bootstrap.counts(a)) - macro_f1(bootstrap.counts(b)))


def _by_question(candidates: Candidates, ranking: Ranking) -> Counts:
    cells = metrics.count(candidates.truth[:, None], ranking.predicted[:, None])
    return Counts(*(np.array([p[rows].sum() for rows in candidates.groups]) for p in cells.parts))
