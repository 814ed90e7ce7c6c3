"""A robot as a forecast sees it."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from swarm_spi.control.failure import Failure
from swarm_spi.geometry import Pose
from swarm_spi.jobs.travel import Travel

T = TypeVar("T")

#: An x and a y, in metres. Anything after them is ignored.
Place = Sequence[float]


class UnableError(Exception):
    """A robot cannot do a job. If no robot can, the message is the job's reason."""

    def __str__(self) -> str:
        return super().__str__() or "no robot is able to do it"


def guarded(method: Callable[..., T], *arguments: object) -> T:
    """An error in a kind's code ends its job. Every robot runs it, so none may stop for it."""
    try:
        return method(*arguments)
    except UnableError:
        raise
    except Exception as error:
        raise UnableError(str(Failure.of(error))) from error


def point_of(place: Place) -> complex:
    return complex(place[0], place[1])


def in_words(place: Place) -> str:
    return f"x {place[0]:g}, y {place[1]:g}"


@dataclass(frozen=True, slots=True)
class Candidate:
    """The ``robot`` that a kind's ``forecast`` is given. It also has a ``name`` and a ``model``."""

    #: Its number in the scenario.
    id: int
    name: str
    model: str
    #: Metres a second.
    speed: float
    travel: Travel
    #: Where it will be when it is free to begin.
    pose: Pose
    #: Seconds of work that its battery will then have left.
    endurance: float = math.inf

    @property
    def point(self) -> complex:
        return complex(self.pose.x, self.pose.y)

    def require_way(self, *places: Place) -> None:
        """Raises ``UnableError`` unless the robot can get to all of them."""
        here, travel = self.point, self.travel
        for place in places:
            if travel.connects(here, point := point_of(place)):
                continue
            if travel.has_room_at(point):
                raise UnableError(f"there is no way to {in_words(place)}")
            why = travel.map.obstruction(Pose(place[0], place[1]))
            raise UnableError(f"{in_words(place)} {why or 'is too near a wall'}")

    def seconds_to(self, *places: Place) -> float:
        """To drive to each of them in turn. Raises ``UnableError`` if there is no way."""
        self.require_way(*places)
        points = [self.point, *map(point_of, places)]
        return sum(map(self.travel.metres, points, points[1:])) / self.speed
