"""Each test checks one claim of section II of Vorobiev and Rovbo (2019), or one limit of ours."""

from dataclasses import astuple

import pytest

from swarm_spi.learning import make_learner, q


def learner_with(table, **settings):
    learner = make_learner("q", [3, 2], 2, **{"epsilon": 0, **settings})
    learner.restore({"table": [[list(view), values] for view, values in table.items()]})
    return learner


def values(learner, view):
    return next(found for seen, found in learner.state()["table"] if tuple(seen) == view)


def test_the_defaults_are_the_papers():
    assert astuple(q.QSettings()) == (0.05, 0.1, 0.1)


def test_the_action_of_greatest_value_is_chosen():
    assert learner_with({(0, 0): [0.2, 0.7]}).step((0, 0), 0) == 1


def test_a_value_moves_toward_the_reward_plus_the_discounted_best_that_follows():
    learner = learner_with({(0, 0): [0, 1], (1, 0): [4, 2]}, alpha=0.25, gamma=0.5)
    learner.step((0, 0), 0)
    learner.step((1, 0), 3)
    assert values(learner, (0, 0)) == [0, 1 + 0.25 * (3 + 0.5 * 4 - 1)]


def test_a_view_that_differs_in_one_sensor_is_learned_from_scratch():
    learner = learner_with({(0, 0): [0, 9]})
    assert {learner.step((0, 1), 0) for _ in range(30)} == {0, 1}


def test_epsilon_is_the_chance_of_a_uniform_action():
    learner = learner_with({(0, 0): [0, 1]}, epsilon=0.4, alpha=1e-9)
    assert sum(learner.step((0, 0), 0) for _ in range(2000)) == pytest.approx(1600, abs=60)


@pytest.mark.parametrize(("ending", "value"), [("end_episode", 3), ("cut_episode", 3 + 0.5 * 4)])
def test_only_an_episode_that_was_cut_off_has_a_future(ending, value):
    learner = learner_with({(0, 0): [0, 1], (1, 0): [4, 2]}, alpha=1, gamma=0.5)
    learner.step((0, 0), 0)
    getattr(learner, ending)((1, 0), 3)
    learner.step((2, 0), 100)
    assert values(learner, (0, 0)) == [0, value]


def test_the_table_is_bounded(monkeypatch):
    monkeypatch.setattr(q, "MOST_VIEWS", 10)
    learner = make_learner("q", [50], 2)
    for value in range(50):
        learner.step([value], 0)
    assert len(learner.state()["table"]) == 10
