"""A robot's side of its steps: percepts come from its body, and actions go back.

The link may lose or repeat either. So the robot repeats its action until a newer percept comes,
and the world carries out only the action that answers its current percept.
"""

from dataclasses import dataclass, replace
from typing import Protocol

from swarm_spi.geometry import Pose
from swarm_spi.learning import Spaces
from swarm_spi.tasks import STAY

#: Ticks before an unanswered action is sent again. A round trip takes at most two.
RESEND_TICKS = 3


@dataclass(frozen=True, slots=True)
class Percept:
    """What a robot senses after a step. ``msg/Percept.msg`` describes each field."""

    robot: int
    run: int
    step: int
    observation: tuple[int, ...]
    reward: float
    pose: Pose
    terminated: bool = False
    truncated: bool = False
    #: Only on the way to the robot. Once received, ``observation`` has every sensor's value.
    numbers: tuple[float, ...] = ()


@dataclass(frozen=True, slots=True)
class Action:
    """See ``msg/Action.msg``."""

    robot: int
    run: int
    step: int
    action: int
    pose: Pose | None = None
    blocked: bool = False


class PerceptSource(Protocol):
    """Where a controller's percepts come from."""

    spaces: Spaces
    percept: Percept | None
    ready: bool


class Stepper:
    """Takes one step every ``ticks_per_step`` ticks, as far as percepts keep up.

    The step is the first action that was chosen since the last one ended, or else standing still.
    """

    def __init__(self, robot_id: int, spaces: Spaces, ticks_per_step: int, most_steps: int) -> None:
        self.spaces = spaces
        self._ticks_per_step, self._most_steps = ticks_per_step, most_steps
        #: The latest percept.
        self.percept: Percept | None = None
        #: Whether that percept is unanswered, and no action has been chosen for it.
        self.ready = False
        #: The steps of this run, and the reward since the robot booted.
        self.steps, self.reward = 0, 0.0
        self._unanswered = False
        self._chosen: int | None = None
        self._sent = Action(robot_id, 0, 0, STAY)
        self._moving = False
        self._ticks = 0

    def receive(self, percept: Percept) -> bool:
        """Keep the percept if it is new, and say whether it was. Raises ``ValueError`` if bad."""
        known = self.percept
        if known and percept.run == known.run and percept.step <= known.step:
            return False
        if self.spaces.has_numbers:
            whole = self.spaces.join(percept.observation, percept.numbers)
            percept = replace(percept, observation=whole, numbers=())
        self.spaces.check(percept.observation, percept.reward)
        self.percept, self._unanswered, self._moving = percept, True, False
        self.ready = self._chosen is None and percept.step < self._most_steps
        self.steps = percept.step
        self.reward += percept.reward
        return True

    def choose(self, action: int) -> None:
        """Ignored while an earlier choice is still to be carried out."""
        if self._chosen is None and not self._moving:
            self._chosen, self.ready = action, False

    def tick(self) -> Action | None:
        """What to send to the body now."""
        self._ticks += 1
        percept = self.percept
        if not (percept and self._unanswered):
            return self._sent if self._ticks % RESEND_TICKS == 0 else None
        if self._ticks < self._ticks_per_step or percept.step >= self._most_steps:
            return None
        chosen, self._chosen = self._chosen, None
        action = STAY if chosen is None else chosen
        self._sent = Action(percept.robot, percept.run, percept.step, action)
        self._moving, self._unanswered, self.ready = chosen is not None, False, False
        self._ticks, self.steps = 0, percept.step + 1
        return self._sent
