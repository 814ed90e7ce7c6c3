"""Percepts and actions between a robot and its world, over a link that loses and repeats.

The robot repeats its action until a newer percept comes. The world carries out only the action
that answers its current percept, and answers every action with that percept. So a lost message
costs a moment, and a repeated one nothing.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from swarm_spi.geometry import Pose
from swarm_spi.robot import Robot
from swarm_spi.sim.arena import Arena
from swarm_spi.tasks import STAY
from swarm_spi.wire.ids import new_id

#: Ticks before an unanswered action is sent again: a round trip takes at most two.
PATIENCE = 3


@dataclass(frozen=True, slots=True)
class Percept:
    robot: int
    run: int
    step: int
    observation: tuple[int, ...]
    reward: float
    pose: Pose


@dataclass(frozen=True, slots=True)
class Action:
    robot: int
    run: int
    step: int
    action: int
    pose: Pose | None = None
    blocked: bool = False


class RobotEnd:
    """Takes one step every ``ticks_per_step`` ticks, as far as percepts keep up."""

    def __init__(self, robot: Robot) -> None:
        self.robot = robot
        self._fresh: Percept | None = None
        self._sent = Action(robot.id, 0, 0, STAY)
        self._ticks = -1

    def receive(self, percept: Percept) -> bool:
        """Keep the percept if it is news, and say whether it was."""
        known = self._fresh or self._sent
        if percept.run == known.run and percept.step <= known.step:
            return False
        self.robot.spaces.check(percept.observation, percept.reward)
        self._fresh = percept
        self.robot.steps = percept.step
        return True

    def tick(self) -> Action | None:
        self._ticks += 1
        percept, scenario = self._fresh, self.robot.scenario
        if percept is None:
            return None if self._ticks % PATIENCE else self._sent
        if self._ticks < scenario.radio.ticks_per_step or percept.step >= scenario.steps:
            return None
        action = self.robot.step(percept.observation, percept.reward)
        self._sent = Action(percept.robot, percept.run, percept.step, action)
        self._fresh, self._ticks = None, 0
        return self._sent


class WorldEnd:
    def __init__(self, arena: Arena) -> None:
        self._arena = arena
        self._run = new_id()
        self._numbers = {robot.id: n for n, robot in enumerate(arena.scenario.roster)}
        self._earned = dict.fromkeys(self._numbers, 0.0)

    def answer(self, actions: Iterable[Action]) -> list[Percept]:
        arena, asking = self._arena, {}
        for action in actions:
            if (number := self._numbers.get(action.robot)) is None:
                continue
            asking[action.robot] = number
            current = (action.run, action.step) == (self._run, arena.steps[number])
            known = STAY <= action.action < len(arena.scenario.task.actions)
            alive = action.robot not in arena.faults.state.down
            due = current and known and alive and action.step < arena.scenario.steps
            if due:
                arena.act(number, action.action, blocked=action.blocked)
            if (pose := action.pose) and math.isfinite(pose.x + pose.y + pose.yaw):
                arena.world.place(number, pose)
            if due:
                self._earned[action.robot] = arena.collect(number)
        return [self._percept(robot, number) for robot, number in asking.items()]

    def _percept(self, robot: int, number: int) -> Percept:
        world, step = self._arena.world, self._arena.steps[number]
        observation, pose = world.observe(number), world.pose(number)
        return Percept(robot, self._run, step, observation, self._earned[robot], pose)
