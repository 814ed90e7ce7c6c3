"""What a kind of job must provide, and the two simplest kinds."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Any, NamedTuple

from swarm_spi.control import GoTo, RobotView
from swarm_spi.jobs.candidate import Candidate, Place, point_of
from swarm_spi.motion.commands import DriveCommand
from swarm_spi.motion.planning.planner import TOLERANCE
from swarm_spi.settings import REQUIRED, setting


class Done(Enum):
    DONE = "done"


#: What a kind's ``step`` returns when its job is done.
DONE = Done.DONE


class Part(NamedTuple):
    """A piece of a job that is too large for one robot. It is shared out like any other job."""

    kind: str
    details: dict[str, Any]


class Kind(ABC):
    """Subclass it, as a dataclass, for a new kind of job. The fields are the job's keys. Each
    attempt at a job has its own instance.
    """

    #: Set this once the job must stay with its robot, as when a load has been picked up. It is
    #: set again if that robot restarts.
    committed = False

    @abstractmethod
    def forecast(self, robot: Candidate) -> float:
        """Seconds until that robot would be done. Raises ``UnableError`` if it cannot do it."""

    @abstractmethod
    def step(self, robot: RobotView) -> DriveCommand | Done | None:
        """As a controller's ``step``, on each tick of the robot that has the job."""

    def approach(self, robot: Candidate) -> float:
        """The part of the forecast that depends on where the robot is. Robots compete on it."""
        return self.forecast(robot)

    def places(self) -> Sequence[Place]:
        """Where the robot must stand, in order. Idle robots keep off these places."""
        return ()


class Divided(ABC):
    """A kind of job that no one robot takes. It is done when all its parts are."""

    @abstractmethod
    def divide(self, robots: Sequence[Candidate]) -> Sequence[Sequence[Part]]:
        """Shares of parts, the same on every robot. It may raise ``UnableError``."""


def has_reached(robot: RobotView, place: Place) -> bool:
    """Whether the robot is at the place, or as near as walls and other robots let it come."""
    distance = abs(complex(robot.pose.x, robot.pose.y) - point_of(place))
    return distance < TOLERANCE * (2 if robot.navigation == "arrived" else 1)


@dataclass
class Go(Kind):
    to: tuple[float, float] | tuple[float, float, float] = setting(
        REQUIRED, "The x and y of the place, and then perhaps a yaw.", minimum=-1e6, maximum=1e6
    )

    def __post_init__(self) -> None:
        self._has_set_off = False

    def forecast(self, robot: Candidate) -> float:
        return robot.seconds_to(self.to)

    def step(self, robot: RobotView) -> GoTo | Done:
        if self._has_set_off and robot.navigation == "arrived":
            return DONE
        self._has_set_off = True
        return GoTo(*self.to)

    def places(self) -> Sequence[Place]:
        return [self.to]


@dataclass
class Carry(Kind):
    from_: tuple[float, float] = setting(REQUIRED, "Where the load is.", minimum=-1e6, maximum=1e6)
    to: tuple[float, float] = setting(REQUIRED, "Where it must go.", minimum=-1e6, maximum=1e6)

    def forecast(self, robot: Candidate) -> float:
        return robot.seconds_to(*self.places())

    def approach(self, robot: Candidate) -> float:
        robot.require_way(self.from_, self.to)
        return robot.seconds_to(self.from_)

    def step(self, robot: RobotView) -> GoTo | Done:
        self.committed = self.committed or has_reached(robot, self.from_)
        if self.committed and has_reached(robot, self.to):
            return DONE
        return GoTo(*self.places()[0])

    def places(self) -> Sequence[Place]:
        return [self.to] if self.committed else [self.from_, self.to]
