import json

import pytest
from support.roles import FLAT, role_tree

from swarm_spi.roles.messages import Plan, Tally
from swarm_spi.roles.plans import Plans


def knowing(*tallies, roles=FLAT):
    plans = Plans(roles)
    for tally in tallies:
        plans.merge(tally)
    return plans


def test_copies_are_never_added_up_and_the_more_successful_wins():
    together, alone = Tally(9, 10, 0, 0, Plan((1, 2))), Tally(5, 40, 30, 0, Plan((1, 2)))
    assert knowing(together, alone, together).tally(0, Plan((1, 2))) == together
    assert knowing(alone, together, alone).tally(0, Plan((1, 2))) == together


@pytest.mark.parametrize(
    "tally",
    [
        Tally(2, 1, 0, 0, Plan((1,))),
        Tally(1, 1, 0, 9, Plan()),
        Tally(1, 1, 0, 0, Plan((1, 1))),
        Tally(1, 1, 0, 1, Plan((2,))),
        Tally(1, 1, 0, 0, Plan((1, 2), (1, 0))),
        Tally(1, 1, 0, 0, Plan((1, 2), (0, 0), together=True)),
    ],
)
def test_an_impossible_tally_is_dropped(tally):
    assert knowing(tally).next_broadcast() == ()


def test_every_tally_is_broadcast_in_turn_and_a_change_first():
    plans = knowing(*(Tally(0, 1, 1, 0, Plan((a, b))) for a in (1, 2, 3) for b in (1, 2, 3, 4)))
    assert len({tally for _ in range(3) for tally in plans.next_broadcast()}) == 9
    plans.count_hit(0, Plan((2, 4)))
    assert plans.next_broadcast()[0] == Tally(1, 1, 0, 0, Plan((2, 4)))


def test_of_two_plans_that_work_the_shorter_decides():
    plans = knowing(Tally(9, 9, 0, 0, Plan((4, 1, 2))), Tally(9, 9, 0, 0, Plan((1, 2))))
    assert list(map(str, plans.rules())) == ["a here, b here -> reward  p=1.00 n=9"]


def test_what_is_saved_follows_the_roles_names_when_the_role_tree_changes():
    old = knowing(Tally(9, 9, 0, 0, Plan((1, 2))), Tally(1, 9, 0, 0, Plan((3,))))
    new = Plans(role_tree(top="bea"))
    new.restore(json.loads(json.dumps(old.state())))
    assert new.next_broadcast() == (Tally(9, 9, 0, 0, Plan((3, 1))),)


def test_a_plan_that_often_fails_is_challenged_by_untried_ones():
    sure, shaky = Tally(9, 9, 0, 0, Plan()), Tally(7, 9, 0, 0, Plan())
    assert knowing(sure).challengers(sure) == []
    assert knowing(shaky).challengers(shaky) == [Tally(0, 0, 0, 0, Plan((1,)))]


@pytest.mark.parametrize(
    ("plan", "words"),
    [
        (Plan((1, 2), (0, 0)), "a here, b here, by one robot"),
        (Plan((3, 1, 2), (0, 1, 0)), "c here, a here, b here, steps 1 and 3 by one robot"),
        (Plan((1, 2), together=True), "a here, b here, kept while the others work"),
    ],
)
def test_who_does_the_steps_is_printed_and_saved(plan, words):
    loaded = Plans(FLAT)
    loaded.restore(json.loads(json.dumps(knowing(Tally(9, 9, 0, 0, plan)).state())))
    assert list(map(str, loaded.rules())) == [f"{words} -> reward  p=1.00 n=9"]


def test_a_smaller_group_first_tries_the_known_order_with_fewer_robots():
    (tally,) = knowing(Tally(9, 9, 0, 0, Plan((3, 1, 2)))).best(0, robots=1)
    assert tally.plan == Plan((3, 1, 2), (0, 0, 0))
