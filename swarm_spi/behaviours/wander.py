"""The controller ``wander``: keep driving to places nearby where it has not been lately."""

import cmath
from dataclasses import dataclass

from swarm_spi.control import (
    Controller,
    RobotView,
    Velocity,
    is_in_sight,
    path_between,
    places_near,
)
from swarm_spi.settings import setting

#: Metres: the side of the squares by which it remembers where it has been.
SQUARE = 0.5
#: Seconds without headway after which it turns back, so that it never queues at a door.
BLOCKED_TIMEOUT = 2.5


@dataclass
class Wander(Controller):
    """Keep driving to nearby places where the robot has not been lately."""

    uses_radio = False

    stride: float = setting(4.0, "The most metres to its next goal.", minimum=0.5, maximum=100)

    def __post_init__(self) -> None:
        self._visited_at: dict[tuple[float, float], float] = {}
        self._corners: list[complex] = []
        self._mark, self._moved_at = 0j, 0.0

    def step(self, robot: RobotView) -> Velocity | None:
        here = robot.position
        self._visited_at[_square_of(here)] = robot.time
        robot.report("visited", len(self._visited_at) * SQUARE**2)
        if abs(here - self._mark) > robot.radius:
            self._mark, self._moved_at = here, robot.time
        while self._corners and abs(self._corners[0] - here) < robot.radius / 2:
            del self._corners[0]
        if (is_blocked := robot.time - self._moved_at > BLOCKED_TIMEOUT) or not self._corners:
            self._corners, self._moved_at = self._plan(robot, is_blocked), robot.time
        if not self._corners:
            return None
        return Velocity.of(cmath.rect(robot.max_speed, cmath.phase(self._corners[0] - here)))

    def _plan(self, robot: RobotView, is_blocked: bool) -> list[complex]:
        """Of new places, those by a wall come first, since it crosses the others on its way."""
        places = places_near(robot, self.stride, tries=40)
        if is_blocked and self._corners:
            ahead = self._corners[0] - robot.position
            places = [place for place in places if ((place - robot.position) / ahead).real < 0]
        if is_blocked or robot.random.random() < 0.5:  # This spares the doors.
            places = [place for place in places if is_in_sight(robot, place)] or places
        room = robot.floor.distance_field.at
        places.sort(key=lambda place: (self._visited_at.get(_square_of(place), -1), room(place)))
        path = places and path_between(robot.floor, robot.position, places[0], robot.radius)
        return list(path.points) if path else []


def _square_of(place: complex) -> tuple[float, float]:
    return place.real // SQUARE, place.imag // SQUARE
