"""Our tasks for others' learners, and others' environments for ours. Needs the ``gym`` extra."""

import random
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, ClassVar, Protocol

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import ParallelEnv  # type: ignore[import-untyped]

from swarm_spi.common.errors import SwarmError
from swarm_spi.learning import Range
from swarm_spi.tasks.task import Task, World

View = NDArray[Any]
Infos = dict[str, dict[str, Any]]


class TaskEnvironment(ParallelEnv[str, View, int]):  # type: ignore[misc]
    """A task as a PettingZoo parallel environment. Episodes are cut off after ``steps``.

    A robot whose own episode ends sooner leaves ``agents``, and stands still until ``reset``.
    With a seed, it is the world that ``task.world`` makes from that seed.
    """

    metadata: ClassVar[dict[str, Any]] = {"name": "swarm_spi_task_v0", "render_modes": []}
    render_mode = None

    def __init__(self, task: Task, robots: int = 10, steps: int = 2000) -> None:
        if robots < 1 or steps < 1:
            raise ValueError(f"robots and steps must be at least 1, not {robots} and {steps}")
        if task.drives_freely:
            raise ValueError("this task's actions drive on wheels, so it runs only in a Swarm")
        task.check_starts([None] * robots)
        self.task = task
        self._numbers = {f"robot_{number}": number for number in range(robots)}
        self.possible_agents = list(self._numbers)
        self.agents: list[str] = []
        self.observation_spaces = {a: _space_of(task) for a in self.possible_agents}
        self.action_spaces = {a: spaces.Discrete(len(task.actions)) for a in self.possible_agents}
        self._steps = steps
        self._steps_left = 0
        self._seeds = random.Random()
        self._world: World

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> "spaces.Discrete[np.int64]":
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: Mapping[str, Any] | None = None
    ) -> tuple[dict[str, View], Infos]:
        if seed is None:
            seed = self._seeds.getrandbits(64)
        self._seeds.seed(f"after {seed}")
        self.agents = list(self.possible_agents)
        self._world = self.task.world([None] * len(self.agents), int(seed))
        self._steps_left = self._steps
        return self._observe(self._live()), {agent: {} for agent in self.agents}

    def step(
        self, actions: Mapping[str, int]
    ) -> tuple[dict[str, View], dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        """The robots act in turn. One without an action stays still."""
        if not self.agents:
            raise gymnasium.error.ResetNeeded("call reset to begin an episode")
        for agent, action in actions.items():
            if agent not in self.action_spaces or action not in range(len(self.task.actions)):
                raise ValueError(f"{agent!r} is no robot, or {action!r} is none of its actions")
        world, live = self._world, self._live()
        for agent, number in live.items():
            if agent in actions:
                world.act(number, int(actions[agent]))
        self._steps_left -= 1
        rewards, ended, cut_off = {}, {}, {}
        for agent, number in live.items():
            rewards[agent] = world.collect(number)
            ended[agent] = bool(world.terminated(number))
            cut_off[agent] = bool(world.truncated(number)) or not self._steps_left
        self.agents = [agent for agent in live if not (ended[agent] or cut_off[agent])]
        return self._observe(live), rewards, ended, cut_off, {agent: {} for agent in live}

    def _live(self) -> dict[str, int]:
        """The world's number for each robot whose episode goes on."""
        return {agent: self._numbers[agent] for agent in self.agents}

    def _observe(self, numbers: Mapping[str, int]) -> dict[str, View]:
        return {
            agent: np.array(self._world.observe(n), self.observation_spaces[agent].dtype)
            for agent, n in numbers.items()
        }


def _space_of(task: Task) -> spaces.Space[Any]:
    """With any number among the sensors, a ``Box`` holds them all."""
    kinds = list(task.sensors.values())
    bounds = [(k.low, k.high) if isinstance(k, Range) else (0, len(k) - 1) for k in kinds]
    lows, highs = np.array(bounds, float).reshape(-1, 2).T
    if any(isinstance(kind, Range) for kind in kinds):
        return spaces.Box(lows, highs, dtype=np.float64)
    return spaces.MultiDiscrete(highs + 1)


class Player(Protocol):
    """What ``play`` needs of a learner."""

    def step(self, observation: Sequence[int], reward: float) -> int: ...

    def end_episode(self, observation: Sequence[int], reward: float) -> None: ...

    def cut_episode(self, observation: Sequence[int], reward: float) -> None: ...


def sizes(environment: gymnasium.Env[Any, Any]) -> tuple[list[int | Range], int]:
    """The ``sensors`` and ``actions`` for ``make_learner``."""
    if not isinstance(actions := environment.action_space, spaces.Discrete):
        raise SwarmError(f"the learners need Discrete actions, not {actions}")
    return _counts(environment.observation_space), int(actions.n)


def play(
    environment: gymnasium.Env[Any, Any], learner: Player, episodes: int, seed: int | None = None
) -> Iterator[float]:
    """Let the learner play and learn; yield each episode's total reward."""
    space, actions = environment.observation_space, environment.action_space
    sizes(environment)
    assert isinstance(actions, spaces.Discrete)
    for episode in range(episodes):
        seen, _ = environment.reset(seed=None if episode else seed)
        total = reward = 0.0
        ended = cut_off = False
        while not (ended or cut_off):
            action = int(actions.start) + learner.step(_values(space, seen), reward)
            seen, earned, ended, cut_off, _ = environment.step(action)
            reward = float(earned)
            total += reward
        (learner.end_episode if ended else learner.cut_episode)(_values(space, seen), reward)
        yield total


def _counts(space: spaces.Space[Any]) -> list[int | Range]:
    match space:
        case spaces.Discrete():
            return [int(space.n)]
        case spaces.MultiDiscrete():
            return [int(count) for count in space.nvec.flat]
        case spaces.Box():
            bounds = zip(space.low.flat, space.high.flat, strict=True)
            return [Range(low, high if high > low else low + 1) for low, high in bounds]
        case spaces.MultiBinary():
            return [2] * spaces.flatdim(space)
        case spaces.Tuple():
            return [count for part in space for count in _counts(part)]
        case spaces.Dict():
            return [count for part in space.values() for count in _counts(part)]
    raise SwarmError(f"the learners take no observations of the kind {space}")


def _values(space: spaces.Space[Any], observation: Any) -> list[Any]:
    match space:
        case spaces.Tuple():
            return [v for pair in zip(space, observation, strict=True) for v in _values(*pair)]
        case spaces.Dict():
            return [v for key, part in space.items() for v in _values(part, observation[key])]
        case spaces.Discrete():
            return [int(observation) - int(space.start)]
        case spaces.MultiDiscrete():
            observation = observation - space.start
    return list(np.ravel(observation).tolist())
