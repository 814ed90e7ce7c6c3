"""The way that another robot has driven, for a controller that drives it again."""

import numpy as np

from swarm_spi.control.paths import path_between
from swarm_spi.control.steering import is_in_sight
from swarm_spi.control.view import RobotView

#: The least metres between two points of a track, and the most points that are kept.
STEP, MOST_POINTS = 0.05, 10_000
#: Metres ahead at which a robot aims. It cuts corners by about a third of this.
LOOKAHEAD = 0.25


class Track:
    """The way that another robot has driven, as the points that are still to be passed."""

    def __init__(self) -> None:
        self._points = np.empty(0, complex)

    def __bool__(self) -> bool:
        return bool(len(self._points))

    @property
    def end(self) -> complex:
        """The newest point."""
        return complex(self._points[-1])

    def extend(self, point: complex) -> None:
        """Add the other robot's latest position."""
        if not self or abs(point - self._points[-1]) > STEP:
            self._points = np.append(self._points[1 - MOST_POINTS :], point)

    def advance(self, robot: RobotView) -> tuple[complex, float]:
        """The point to aim at, and the metres from the robot through it to the track's end.

        The track before its nearest point is dropped. If it passes twice, the later pass counts.
        """
        distances = abs(self._points - robot.position)
        points = self._points[np.flatnonzero(distances < distances.min() + STEP)[-1] :]
        beyond = np.flatnonzero(abs(points - points[0]) > LOOKAHEAD)
        self._points, rest = points, points[beyond[0] if len(beyond) else -1 :]
        here, aim = robot.position, complex(rest[0])
        way = (
            None if is_in_sight(robot, aim) else path_between(robot.floor, here, aim, robot.radius)
        )
        return aim, (way.length if way else abs(aim - here)) + float(abs(np.diff(rest)).sum())
