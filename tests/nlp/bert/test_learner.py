import numpy as np
import pytest
import torch

from triage.nlp.bert.learner import Learner, plan_steps
from triage.nlp.bert.model import Network, padded_length
from triage.nlp.bert.settings import Settings
from triage.nlp.devices import Device

TEXTS = ["my landlord " * words for words in (1, 30, 4, 12, 2, 20)]
TARGETS = np.array([[1, 0], [0.3, np.nan], [np.nan, 1], [0, 0.6], [1, 1], [0, np.nan]])


def make_learner(encoder, dtype=torch.float32):
    torch.manual_seed(0)
    return Learner(Network(encoder, 2, 64, Device("cpu", dtype, "CPU")), Settings())


def gradients_of_one_batch(learner):
    learner.update(learner.network.truncated(TEXTS), TARGETS)
    # After one update, Adam's first moment is a fixed share of the gradient.
    return torch.cat([state["exp_avg"].ravel() for state in learner.optimiser.state.values()])


def test_the_loss_is_cross_entropy_over_judged_cells_with_soft_targets(encoder):
    learner = make_learner(encoder)
    learner.step_tokens = 64
    tokens = learner.network.truncated(TEXTS)
    p = torch.cat([learner.network([text]) for text in tokens]).sigmoid().detach().numpy()
    expected = -np.nanmean(TARGETS * np.log(p) + (1 - TARGETS) * np.log(1 - p))
    assert learner.evaluate(tokens, TARGETS) == pytest.approx(expected, rel=1e-5)


def test_an_area_that_a_batch_did_not_judge_learns_nothing_from_it(encoder):
    learner = make_learner(encoder)
    before = learner.network.head.weight.detach().clone()
    learner.update(learner.network.truncated(TEXTS), TARGETS * [1, np.nan])
    assert (learner.network.head.weight != before).any(dim=1).tolist() == [True, False]


@pytest.mark.parametrize(
    "error",
    [torch.OutOfMemoryError(), RuntimeError("DefaultCPUAllocator: can't allocate memory")],
)
def test_running_out_of_memory_midway_gives_the_same_update_in_smaller_steps(encoder, error):
    cramped, sizes = make_learner(encoder), []
    cramped.step_tokens = 128

    def limit(module, arguments):
        sizes.append(len(arguments[0]))
        if sizes[-1] > 2:
            raise error

    cramped.network.register_forward_pre_hook(limit)
    found = gradients_of_one_batch(cramped)
    assert sizes == [2, 4, 1, 1, 2, 2]
    torch.testing.assert_close(
        found, gradients_of_one_batch(make_learner(encoder)), atol=1e-6, rtol=1e-3
    )


def test_float16_scales_the_loss_and_unscales_the_gradients(encoder):
    half = make_learner(encoder, torch.float16)
    half.scaler = torch.amp.GradScaler("cpu", init_scale=256, enabled=half.scaler.is_enabled())
    found, exact = gradients_of_one_batch(half), gradients_of_one_batch(make_learner(encoder))
    assert half.scaler.get_scale() == 256
    assert (found - exact).norm() < 0.02 * exact.norm()


@pytest.mark.parametrize("seed", range(10))
def test_steps_cover_every_text_once_within_the_limit(seed):
    random = np.random.default_rng(seed)
    lengths, limit = random.integers(2, 513, size=32).tolist(), int(random.integers(16, 4000))
    steps = list(plan_steps(lengths, limit))
    assert sorted(row for step in steps for row in step) == list(range(32))
    for step in steps:
        assert len(step) == 1 or len(step) * max(padded_length(lengths[r]) for r in step) <= limit
    assert len(list(plan_steps(lengths, 32 * 512))) == 1
