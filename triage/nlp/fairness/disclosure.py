"""Which sets of requests may have figures published, so that none can be had for a small set.

Every figure is a ratio of sums over a set of requests, and sums add and subtract: the total less a
group gives everyone else, a group less a pair gives the rest of that group, and so on. Publishing
is safe when no such combination, however long, leaves only a few requests.
"""

import numpy as np

from triage.nlp.evaluation.metrics import Numbers

# A search that takes more steps than this counts as having found a leak.
_STEPS = 2000
_TINY = 1e-7


def publishable(sets: Numbers, minimum: int) -> Numbers:
    """Which columns of a boolean matrix to publish beside the total. Earlier ones take priority.

    No weighted sum of the total and the chosen sets is zero on all but 1 to `minimum - 1` rows.
    """
    if len(sets) < minimum:
        return np.zeros(sets.shape[1], bool)
    chosen = np.asarray(sets.sum(axis=0) >= minimum)
    # Requests that belong to the same sets can never be told apart, so they count as one cell.
    packed = np.packbits(np.column_stack([np.ones(len(sets), bool), sets[:, chosen]]), axis=1)
    _, first, sizes = np.unique(packed, axis=0, return_index=True, return_counts=True)
    roots = np.sqrt(sizes)
    basis = (roots / np.linalg.norm(roots))[:, None]
    for column in np.flatnonzero(chosen):
        new = sets[first, column] * roots
        for _ in range(2):  # Once leaves rounding errors that grow with each set.
            new = new - basis @ (basis.T @ new)
        if (length := np.linalg.norm(new)) > _TINY:
            wider = np.column_stack([basis, new / length])
            if _isolates(wider, sizes, minimum - 1):
                chosen[column] = False
            else:
                basis = wider
    return chosen


def _isolates(basis: Numbers, sizes: Numbers, most: int) -> bool:
    """Whether some combination of orthonormal columns touches only cells holding `most` requests.

    A cell's leverage is the squared length of its row. The cells that such a combination touches
    have leverages adding up to 1 or more, which rules out nearly every choice at once. The rest are
    searched: a cell is either left alone or taken out, and one whose leverage reaches 1 is exposed.
    """
    small = sizes <= most
    waiting = [(basis[small], sizes[small], most)]
    for _ in range(_STEPS):
        if not waiting:
            return False
        rows, costs, room = waiting.pop()
        rows, costs = rows[costs <= room], costs[costs <= room]
        leverage = np.einsum("ij,ij->i", rows, rows)
        if (leverage > 1 - _TINY).any():
            return True
        order = np.argsort(-leverage / costs)
        rows, costs, leverage = rows[order], costs[order], leverage[order]
        fits = np.clip((room - np.cumsum(costs)) / costs + 1, 0, 1)
        if fits @ leverage > 1 - _TINY:
            stretch = (1 / np.sqrt(1 - leverage[0]) - 1) / leverage[0]
            without = rows[1:] + stretch * np.outer(rows[1:] @ rows[0], rows[0])
            waiting += [(rows[1:], costs[1:], room), (without, costs[1:], room - costs[0])]
    return True
