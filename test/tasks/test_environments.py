from statistics import fmean

import pytest

gymnasium = pytest.importorskip("gymnasium")
pettingzoo_test = pytest.importorskip("pettingzoo.test")

from gymnasium import spaces  # noqa: E402

from swarm_spi.behaviour_tasks import Rescue  # noqa: E402
from swarm_spi.common.errors import SwarmError  # noqa: E402
from swarm_spi.learning import make_learner  # noqa: E402
from swarm_spi.tasks import TASKS, Foraging, GridTask, Pose, Task, World  # noqa: E402
from swarm_spi.tasks.environments import TaskEnvironment, play, sizes  # noqa: E402

GRID_TASKS = [task for task in TASKS.values() if issubclass(task, GridTask)]


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("task", GRID_TASKS)
def test_pettingzoos_own_tests_pass(task):
    pettingzoo_test.parallel_api_test(TaskEnvironment(task(), robots=4, steps=60))
    pettingzoo_test.parallel_seed_test(lambda: TaskEnvironment(task(), robots=4, steps=60))


def test_it_is_the_tasks_own_world():
    environment, world = TaskEnvironment(Foraging(), 1, 30), Foraging().world([None], 7)
    environment.reset(seed=7)
    for step in range(30):
        action = int(step % 5 == 0)
        seen, rewards, ended, cut_off, _ = environment.step({"robot_0": action})
        world.act(0, action)
        assert environment.observation_space("robot_0").contains(seen["robot_0"])
        assert (tuple(seen["robot_0"]), rewards["robot_0"]) == (world.observe(0), world.collect(0))
        assert (ended["robot_0"], cut_off["robot_0"]) == (False, step == 29)
    with pytest.raises(gymnasium.error.ResetNeeded):
        environment.step({})


class Corridor(Task):
    """A robot's episode terminates at the third cell, and is truncated if it gives up."""

    sensors, actions = {"cell": "0123"}, ("wait", "go", "give up")

    def world(self, starts, seed):
        return CorridorWorld(len(starts))


class CorridorWorld(World):
    def __init__(self, robots):
        self.cells, self.given_up = [0] * robots, [False] * robots

    def observe(self, robot):
        return (self.cells[robot],)

    def act(self, robot, action):
        self.cells[robot] += action == 1
        self.given_up[robot] = action == 2

    def collect(self, robot):
        return float(self.terminated(robot))

    def pose(self, robot):
        return Pose(self.cells[robot], robot, 0)

    def terminated(self, robot):
        return self.cells[robot] == 3

    def truncated(self, robot):
        return self.given_up[robot]


def test_a_robot_whose_episode_ends_leaves_and_the_others_go_on():
    environment = TaskEnvironment(Corridor(), robots=3, steps=4)
    a, b, c = environment.reset()[0]
    _, _, ended, cut_off, _ = environment.step({a: 2, b: 1})
    assert (ended, cut_off) == ({a: False, b: False, c: False}, {a: True, b: False, c: False})
    environment.step({b: 1})
    seen, rewards, ended, cut_off, _ = environment.step({b: 1, c: 1})
    assert {agent: list(view) for agent, view in seen.items()} == {b: [3], c: [1]}
    assert (rewards, ended, any(cut_off.values())) == ({b: 1, c: 0}, {b: True, c: False}, False)
    assert environment.step({b: 1, c: 1})[1:4] == ({c: 0}, {c: False}, {c: True})
    assert environment.agents == []
    assert [list(view) for view in environment.reset()[0].values()] == [[0]] * 3


@pytest.mark.filterwarnings("error::UserWarning")
def test_pettingzoos_own_test_passes_where_episodes_end():
    pettingzoo_test.parallel_api_test(TaskEnvironment(Corridor(), robots=6, steps=20))


@pytest.mark.parametrize("actions", [{"robot_0": 3}, {"robot_0": -1}, {"robot_9": 0}])
def test_a_bad_action_is_refused(actions):
    environment = TaskEnvironment(Foraging(), 1)
    environment.reset()
    with pytest.raises(ValueError, match="robot"):
        environment.step(actions)


@pytest.mark.parametrize(("name", "settings"), [("fs", {}), ("q", {"gamma": 0.9})])
def test_a_learner_crosses_the_frozen_lake(name, settings):
    lake = gymnasium.make("FrozenLake-v1", is_slippery=False)
    returns = list(play(lake, make_learner(name, *sizes(lake), **settings), 600, seed=0))
    assert fmean(returns[-100:]) > 0.8


class Echo(gymnasium.Env):
    """Pays for naming the cue, which is one field among many kinds of space."""

    action_space = spaces.Discrete(3, start=-1)

    def __init__(self):
        rest = spaces.Tuple([spaces.MultiBinary(2), spaces.MultiDiscrete([[2, 3]], start=[[5, 7]])])
        self.observation_space = spaces.Dict(cue=spaces.Discrete(3, start=-1), rest=rest, seed=0)

    def reset(self, *, seed=None, options=None):
        self.seen = self.observation_space.sample()
        return self.seen, {}

    def step(self, action):
        return self.seen, float(action == self.seen["cue"]), True, False, {}


def test_every_kind_of_discrete_space_serves():
    assert sizes(Echo()) == ([3, 2, 2, 2, 3], 3)
    assert fmean(list(play(Echo(), make_learner("fs", *sizes(Echo())), 300))[200:]) > 0.9


def test_continuous_actions_are_refused_by_name():
    with pytest.raises(SwarmError, match="Box"):
        sizes(gymnasium.make("Pendulum-v1"))


def test_a_box_is_a_range_for_each_number():
    pole = gymnasium.make("CartPole-v1")
    sensors, actions = sizes(pole)
    assert [sensor.is_bounded for sensor in sensors] == [True, False, True, False]
    learner = make_learner("fs", sensors, actions)
    list(play(pole, learner, episodes=20, seed=0))
    assert any(" < " in str(rule) for rule in learner.rules() if len(rule.conditions) < 4)


def test_a_task_with_a_number_is_observed_as_a_box():
    environment = TaskEnvironment(TASKS["battery"](), robots=1)
    seen = environment.reset(seed=0)[0]["robot_0"]
    assert seen[-1] == 100
    assert seen in environment.observation_space("robot_0")


def test_a_task_with_behaviours_is_no_environment():
    with pytest.raises(ValueError, match="runs only in a Swarm"):
        TaskEnvironment(Rescue())
