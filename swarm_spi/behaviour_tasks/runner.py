"""Runs the behaviour that a controller has chosen, and says when it may choose again.

Two kinds of step go on at once. The body exchanges a percept and an action with the world about
once a second, and that action is nearly always to stay. The controller's step lasts from one
choice to the next. When a behaviour ends, its action goes to the world, and the percept that
answers it ends the controller's step, with all the reward that was earned along the way.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from numbers import Integral, Real
from typing import Any

import numpy as np

from swarm_spi.behaviour_tasks.task import BehaviourTask, RobotSensor
from swarm_spi.control import Controller, DriveCommand, GoTo, Percept, RobotView
from swarm_spi.control.controller import action_of, checked_drive
from swarm_spi.control.failure import ControllerError, Failure
from swarm_spi.control.stepping import Stepper
from swarm_spi.learning import Range, Spaces
from swarm_spi.tasks import STAY, Task

#: Seconds after which a robot with nothing to do takes its place as a goal, so that it makes way.
SETTLING = 2.0


class BehaviourRunner:
    def __init__(self, task: BehaviourTask, spaces: Spaces, stepper: Stepper) -> None:
        self.spaces = spaces
        #: What the controller senses. It is renewed on each of the body's steps.
        self.percept: Percept | None = None
        #: Whether the controller's last step is over, and it has not chosen the next.
        self.ready = False
        self._task, self._stepper = task, stepper
        self._behaviours = list(task.behaviours().values())
        self._sensors = task.robot_sensors()
        self._from_world: Percept | None = None
        self._steps = 0
        #: The robot's total reward when the controller's step began, and at the last percept.
        self._reward_before = self._reward_sensed = 0.0
        #: The action whose behaviour runs, and when it was chosen.
        self._running: int | None = None
        self._chosen_at = 0.0
        #: The controller's own drive command, which holds until its step ends.
        self._command: DriveCommand | None = None
        self._resting_place: GoTo | None = None
        self._drove_at = 0.0

    def step(self, robot: RobotView, controller: Controller) -> DriveCommand | None:
        """One tick of the controller and of the running behaviour. Returns how to drive."""
        self._sense(robot)
        self._take(robot, controller.step(robot), controller.step)
        if command := self._step_behaviour(robot) or self._command:
            self._resting_place, self._drove_at = None, robot.time
            return command
        if not self._resting_place and robot.time - self._drove_at > SETTLING:
            self._resting_place = GoTo(robot.pose.x, robot.pose.y)
        return self._resting_place

    def _sense(self, robot: RobotView) -> None:
        if not (percept := self._stepper.percept) or percept is self._from_world:
            return
        self._from_world = percept
        last = self.percept
        if last and self.ready:  # The controller has chosen nothing, which is a step of waiting.
            self._count_step()
        elif last and last.step == self._steps and (last.terminated or last.truncated):
            # The episode ended while an action was on its way, and the controller has yet to hear.
            percept = replace(percept, terminated=last.terminated, truncated=last.truncated)
        if percept.terminated or percept.truncated:
            self._running = None
        readings, robot.seen = self._task.split(percept.observation)
        observation = readings + tuple(_read(one, robot) for one in self._sensors.values())
        self._reward_sensed = self._stepper.reward
        reward = self._reward_sensed - self._reward_before
        self.percept = replace(percept, step=self._steps, observation=observation, reward=reward)
        self.ready = self._running is None and self._stepper.ready

    def _take(self, robot: RobotView, choice: object, source: Callable[..., object]) -> None:
        """A ``Move`` counts only when ready, and a drive command at any time."""
        if isinstance(choice, DriveCommand):
            if self.ready or self._running is not None:
                self._begin(robot, STAY)
            self._command = checked_drive(choice, source)
            robot.report("action", "driving")
        elif choice is not None:
            action = action_of(choice, self.spaces, source)
            if self.ready:
                self._begin(robot, action)
        elif self.ready:
            self._command = None
            robot.report("action", "waiting")

    def _begin(self, robot: RobotView, action: int) -> None:
        if self.ready:
            self._count_step()
        self.ready, self._chosen_at, self._command = False, robot.time, None
        robot.report("action", "waiting" if action == STAY else self.spaces.actions[action])
        if action == STAY:
            self._end(STAY)
        else:
            # What the navigator last said was about another goal.
            self._running, robot.navigation = action, "idle"
            self._behaviours[action].start(robot)

    def _count_step(self) -> None:
        self._steps, self._reward_before = self._steps + 1, self._reward_sensed

    def _step_behaviour(self, robot: RobotView) -> DriveCommand | None:
        if (action := self._running) is None:
            return None
        behaviour = self._behaviours[action]
        if robot.time - self._chosen_at >= behaviour.time_limit:
            action = STAY
        elif command := checked_drive(behaviour.step(robot), behaviour.step):
            return command
        self._end(action)
        return None

    def _end(self, action: int) -> None:
        self._running = None
        self._stepper.choose(action)


def runner_for(task: Task, spaces: Spaces, stepper: Stepper) -> BehaviourRunner | None:
    """None unless the task's actions are behaviours."""
    return BehaviourRunner(task, spaces, stepper) if isinstance(task, BehaviourTask) else None


def _read(sensor: RobotSensor, robot: RobotView) -> Any:
    """The number of the sensor's value, or the reading of its ``Range``."""
    value, values = sensor.read(robot), sensor.values
    if isinstance(values, Range):
        if isinstance(value, Real) and math.isfinite(value):
            return float(value)
        expected = "a finite number"
    else:
        number = values.index(value) if isinstance(value, str) and value in values else value
        if isinstance(number, Integral | np.bool_) and 0 <= int(number) < len(values):
            return int(number)
        expected = f"one of {', '.join(values)}"
    cause = f"gave the reading {value!r:.40}, which is not {expected}"
    raise ControllerError(Failure.in_function(cause, sensor.read))
