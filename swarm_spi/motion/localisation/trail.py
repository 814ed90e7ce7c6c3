"""The odometry's last second, by which a late and smeared scan is carried to the present."""

from collections import deque

import numpy as np
from numpy.typing import NDArray

from swarm_spi.geometry import Pose
from swarm_spi.geometry.frames import ORIGIN, Points, compose, to_frame

Array = NDArray[np.float64]

#: Readings that are kept: a second's worth from the fastest odometry.
READINGS = 64
#: Seconds for which the last motion is taken to go on, for a scan that is newer than the odometry.
AHEAD = 0.15


class Trail:
    """Times are seconds after the last reading, so the past is negative."""

    def __init__(self) -> None:
        self._pose, self._clock, self._heading = ORIGIN, 0.0, 0.0
        self._readings = deque([(-1.0, 0.0, 0.0, 0.0), (0.0, 0.0, 0.0, 0.0)], maxlen=READINGS)
        self._arrays: tuple[Array, Points, Array] | None = None

    def advance(self, motion: Pose, seconds: float) -> None:
        self._pose = compose(self._pose, motion)
        self._clock += seconds
        self._heading += motion.yaw
        self._readings.append((self._clock, self._pose.x, self._pose.y, self._heading))
        self._arrays = None

    def at(self, times: Array) -> tuple[Points, Array]:
        """Where the robot was at each time, and its heading, as seen from where it is now."""
        known, places, headings = self._arrays = self._arrays or self._relative()
        return np.interp(times, known, places), np.interp(times, known, headings)

    def carry(self, points: Points, times: Array) -> Points:
        """Points that were each seen at their own time, in the robot's present frame."""
        places, headings = self.at(times)
        carried: Points = places + points * np.exp(1j * headings)
        return carried

    def rates(self, times: Array) -> tuple[Points, Array]:
        """The velocity, in the present frame, and the turn rate around each time."""
        (before, was), (after, will_be) = self.at(times - 0.04), self.at(times + 0.04)
        return (after - before) / 0.08, (will_be - was) / 0.08

    def _relative(self) -> tuple[Array, Points, Array]:
        rows = np.array(self._readings)
        step = rows[-1] - rows[-2]
        times, x, y, headings = np.vstack([rows, rows[-1] + step * (AHEAD / step[0])]).T
        return times - self._clock, to_frame(self._pose, x + 1j * y), headings - self._heading
