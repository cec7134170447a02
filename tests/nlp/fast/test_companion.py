import numpy as np

from triage.nlp.fast.companion import sample


def test_a_sample_is_bounded_and_keeps_the_rare_areas():
    random = np.random.default_rng(0)
    for _ in range(20):
        targets = (random.random((1000, 4)) < [0.5, 0.2, 0.005, 0]).astype(float)
        targets[random.random(targets.shape) < 0.3] = np.nan
        rows = sample(targets, random.permutation(1000).tolist(), 100)
        assert len(set(rows)) == 100
        assert np.nansum(targets[rows, 2]) == np.nansum(targets[:, 2])
    assert sample(targets, [], 100) == []
