import random

import pytest

from tests.desk.steps import case_of, ready_for_a_lawyer
from tests.factories import HOUSING, area, make_request, make_user
from triage.core.errors import Conflict, Refused
from triage.desk import cases, matters, referrals
from triage.desk.models import Case, Service
from triage.desk.reviews import Shown, decide

State = Case.State


def test_a_move_that_is_not_listed_is_refused_and_names_the_state():
    case = Case(state=State.CLOSED)
    with pytest.raises(Conflict, match="it is now closed"):
        case.move(State.OFFERED)
    assert case.state == State.CLOSED


def test_every_state_can_lead_back_to_staff():
    assert set(Case.MOVES) == set(State)
    assert all(
        {*onward} & {*Case.WITH_STAFF}
        for state, onward in Case.MOVES.items()
        if state != State.HAND_OFF
    )


@pytest.mark.parametrize("seed", range(4))
def test_any_run_of_actions_leaves_a_case_that_agrees_with_itself(intake, seed):
    draw, lawyer = random.Random(seed), make_user("lawyer")
    request = ready_for_a_lawyer() if seed else make_request()
    service = Service.objects.create(name="A service", contact="A number")

    def answer(choice):
        if matter := request.matters.last():
            matters.ANSWERS[choice](matter)

    actions = [
        lambda: decide(request, intake, [area(HOUSING)], request.reviews.count(), Shown()),
        lambda: matters.offer(request, intake, lawyer),
        lambda: matters.withdraw(request, intake),
        lambda: answer("accept"),
        lambda: answer(draw.choice(list(matters.ANSWERS))),
        lambda: referrals.refer(request, intake, service),
        lambda: cases.close(request, intake, "advised"),
        lambda: cases.reopen(request, intake),
    ]
    for _ in range(80):
        before = case_of(request).state
        try:
            draw.choice(actions)()
        except Refused:
            assert case_of(request).state == before
        case = case_of(request)
        assert case.state == before or case.state in Case.MOVES[before]
        assert case.open == (case.state in Case.OPEN) == (case.settled_at is None)
        assert bool(case.outcome) == (case.state == State.CLOSED)
        assert case.state != State.REFERRED or case.request.referrals.exists()
        assert request.matters.live().exists() == (case.state in (State.OFFERED, State.ACCEPTED))
