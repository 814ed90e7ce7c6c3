"""Each test checks one claim of section II of Vorobiev and Rovbo (2019), named by its step."""

import random
from itertools import combinations

import pytest
from support.learners import premises, quiz, trained

from swarm_spi.learning import make_learner, spi

SENSORS = {"lamp": ("dark", "lit"), "door": ("shut", "open")}


def learner_with(experiences, **settings):
    """An experience is the lamp, the door, the actions and the reward."""
    learner = make_learner("spi", SENSORS, ("wait", "go"), **{"epsilon": 0, **settings})
    learner.restore({"experiences": experiences})
    return learner


def choices(experiences, observation, **settings):
    """What the learner does first, over many seeds."""
    actions = []
    for seed in range(200):
        learner = learner_with(experiences, seed=seed, **settings)
        actions.append(learner.step(observation, 0))
    return actions


#: Going pays when the lamp is lit, whatever the door.
LAMP = [[lamp, door, go, lamp & go] for lamp in (0, 1) for door in (0, 1) for go in (0, 1)]
#: Going pays when lamp and door differ, so no rule with one predicate is a regularity.
EITHER = [[a, b, go, a ^ b if go else a] for a in (0, 1) for b in (0, 1) for go in (0, 1)]


def test_step_3_records_the_last_state_the_last_action_and_the_reward():
    learner = learner_with([])
    first = learner.step((1, 0), 0)
    second = learner.step((0, 1), 1)
    learner.step((0, 0), 0)
    assert learner.state()["experiences"] == [[1, 0, first, 1], [0, 1, second, 0]]


def test_step_4_every_rule_has_an_action_and_predicts_the_reward():
    rules = trained(name="spi").rules()
    assert rules
    assert all(len(rule.actions) == 1 and rule.goal == "reward" for rule in rules)


def test_step_4_rules_grow_past_the_basic_depth_through_regularities():
    assert premises(learner_with(LAMP).rules()) == ["lit lamp, go -> reward"]


def test_step_4_only_within_the_basic_depth_do_other_rules_grow():
    assert learner_with(EITHER, rule_depth=1).rules() == []
    assert "dark lamp, open door, go -> reward" in premises(
        learner_with(EITHER, rule_depth=3).rules()
    )


def test_step_5_a_regularity_predicts_better_than_every_sub_rule():
    rng = random.Random(0)
    records = [[rng.randrange(2) for _ in range(4)] for _ in range(60)]
    table = spi.ExperienceTable([2, 2, 2])
    for record in records:
        table.add(tuple(record))

    def probability(premise):
        fitting = [r[-1] for r in records if all(r[column] == value for column, value in premise)]
        return sum(fitting) / len(fitting)

    verdicts = set()
    for record in records:
        for size in 1, 2, 3:
            for premise in combinations(enumerate(record[:3]), size):
                subs = [sub for less in range(size) for sub in combinations(premise, less)]
                expected = probability(premise) > max(map(probability, subs))
                assert table.is_regularity(frozenset(premise)) == expected
                verdicts.add(expected)
    assert verdicts == {True, False}


def test_step_6_epsilon_is_the_chance_of_a_uniform_action():
    assert set(choices(LAMP, (1, 0))) == {1}
    assert sum(choices(LAMP, (1, 0), epsilon=0.5)) == pytest.approx(150, abs=20)


def test_step_7_a_rule_is_judged_in_the_exact_view_so_it_does_not_generalise():
    door_shut = [experience for experience in LAMP if not experience[1]]
    assert set(choices(door_shut, (1, 0))) == {1}
    assert set(choices(door_shut, (1, 1))) == {0, 1}


def test_step_8_the_rule_that_performs_best_in_this_view_is_chosen():
    here = [[1, 1, 0, 1]] * 3 + [[1, 1, 0, 0], [1, 1, 1, 1], [1, 1, 1, 0]]
    elsewhere = [[0, 0, 1, 1]] * 20 + [[0, 0, 0, 0]] * 20
    assert set(choices(here + elsewhere, (1, 1), rule_depth=3)) == {0}


def test_step_8_takes_the_first_action_of_a_longer_plan():
    plans = [[0, 0, first, then, first & (1 - then)] for first in (0, 1) for then in (0, 1)]
    learner = learner_with(plans, plan_length=2)
    assert learner.step((0, 0), 0) == 1
    assert learner.last_rule().actions == ("go", "wait")


def test_step_9_a_plan_is_credited_to_the_state_in_which_it_began():
    learner = learner_with([], plan_length=2)
    plan = [learner.step((1, 1), 0), learner.step((0, 0), 0)]
    learner.step((0, 1), 1)
    assert learner.state()["experiences"] == [[1, 1, *plan, 1]]


def test_with_no_suitable_rule_the_action_is_random():
    assert set(choices(LAMP, (0, 0))) == {0, 1}


def test_with_plan_length_1_no_turn_is_ever_rewarded():
    assert {rule.actions for rule in trained(name="spi").rules()} == {("forward",)}


def test_the_table_is_bounded_and_counts_only_what_it_keeps(monkeypatch):
    monkeypatch.setattr(spi, "MEMORY", 50)
    learner = learner_with([], epsilon=0.5)
    quiz(learner, lambda observation, action: action, 200)
    quiz(learner, lambda observation, action: 1 - action, 200)
    assert len(learner.state()["experiences"]) == 50
    assert premises(learner.rules()) == ["wait -> reward"]
