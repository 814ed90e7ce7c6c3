"""The interface of everything that decides what a robot does, and the commands that it gives."""

import math
import operator
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from numbers import Integral
from typing import Any, ClassVar, cast

from swarm_spi.comms.service import Service
from swarm_spi.control.failure import ControllerError, Failure
from swarm_spi.control.view import RobotView
from swarm_spi.geometry import Velocity
from swarm_spi.hierarchy import Member
from swarm_spi.learning import Rule, Spaces
from swarm_spi.motion.commands import DriveCommand, GoTo, Twist
from swarm_spi.tasks import STAY


@dataclass(frozen=True, slots=True)
class Move:
    """Take one of the task's actions, by its name or its number. It lasts one step."""

    action: int | str


class Controller(ABC):
    """Subclass it to decide what one robot does. Each robot has its own instance. In a dataclass,
    the fields are the keys under ``controller`` in a scenario.

    Only ``step`` is required. The other methods have names that a subclass's fields will not take.
    """

    #: Set it to False if the controller has no use for neighbours, messages or the table. A swarm
    #: of such robots with no hierarchy keeps its radios off, and so simulates faster.
    uses_radio: ClassVar[bool] = True
    #: Set it to True to have a scenario with no hierarchy refused.
    needs_tree: ClassVar[bool] = False

    @abstractmethod
    def step(self, robot: RobotView) -> Move | DriveCommand | None:
        """Called on every tick with the ``RobotView``. Return a command, or None to stand still."""

    def save_state(self) -> dict[str, Any]:
        """What ``--save`` should keep, as JSON values."""
        return {}

    def load_state(self, state: Mapping[str, Any]) -> None:  # noqa: B027
        """Continue from what ``save_state`` gave. Raise ``ValueError`` if it does not fit."""

    def list_rules(self) -> list[Rule]:
        """The rules by which it decides, for ``swarm-spi rules`` and the inspector."""
        return []

    def list_goals(self) -> Sequence[GoTo]:
        """Places that it will need to reach. The scenario is refused if there is no way to one."""
        return ()

    def list_robots(self) -> Sequence[int | None]:
        """Ids that it relies on, or None for the leader. The scenario must have those robots."""
        return ()

    def status_fields(self) -> dict[str, Any]:
        """Its fields of the robot's ``Status``, as a service gives them."""
        return {}

    def make_services(self, member: Member) -> Sequence[Service[Any]]:
        """Any protocols of its own that run on the tree. It is called once, if there is a tree."""
        return ()


def drive_command(command: DriveCommand, source: Callable[..., object]) -> DriveCommand:
    """The command in plain floats. Raises ``ControllerError`` unless they are finite."""
    with suppress(TypeError, OverflowError):
        if isinstance(command, GoTo):
            yaw = None if command.yaw is None else _finite(command.yaw)
            return GoTo(_finite(command.x), _finite(command.y), yaw)
        if isinstance(command, Twist):
            return Twist(_finite(command.speed), _finite(command.turn))
        return Velocity(_finite(command.x), _finite(command.y))
    cause = f"returned {command!r:.60}, which must hold finite numbers"
    raise ControllerError(Failure.in_function(cause, source))


def checked_drive(command: object, source: Callable[..., object]) -> DriveCommand | None:
    """As ``drive_command``, for a ``source`` that may return only such a command or None."""
    if isinstance(command, DriveCommand):
        return drive_command(command, source)
    if command is None:
        return None
    cause = f"returned {command!r:.40}, which is not a Velocity, Twist, GoTo or None"
    raise ControllerError(Failure.in_function(cause, source))


def _finite(number: float) -> float:
    if not math.isfinite(number):
        raise OverflowError
    return float(number)


def action_of(command: object, spaces: Spaces, source: Callable[..., object]) -> int:
    """The number of the action that ``source`` returned. Raises ``ControllerError`` if none."""
    action = command.action if isinstance(command, Move) else None
    if isinstance(action, str) and action in spaces.actions:
        return spaces.actions.index(action)
    is_number = isinstance(action, int | Integral) and not isinstance(action, bool)
    if is_number and STAY <= (number := operator.index(cast(int, action))) < len(spaces.actions):
        return number
    if isinstance(command, Move):
        cause = f"chose the action {action!r:.40}, which is none of {', '.join(spaces.actions)}"
    else:
        cause = f"returned {command!r:.40}, which is not a command or None"
    raise ControllerError(Failure.in_function(cause, source))
