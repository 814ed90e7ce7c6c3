"""Checks the odometry against the lidar, with no map.

An earlier scan is moved by what the odometry claims, and compared with the newest. The odometry is
contradicted only if another motion explains the scan much better. So a passer-by, or a scene that
looks the same from everywhere, contradicts nothing.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from swarm_spi.geometry import Pose
from swarm_spi.geometry.frames import Points, between, length, to_frame
from swarm_spi.motion.sensing.obstacles import NOISE, SECTORS, sector_ranges
from swarm_spi.motion.sensing.senses import SCAN_AGE, Senses

#: Metres and radians by which a scan at rest may differ from the odometry.
SLACK, SLACK_ANGLE = 0.035, 0.25
#: The earlier scan is replaced after this many metres, radians or scans.
SPAN, SPAN_ANGLE, SPAN_SCANS = 0.15, 1.2, 20
#: Metres. A larger difference in range is another object, and not the same one moved.
OUTLIER = 0.3
#: A sector whose range differs by this share from both its neighbours' grazes a wall. Its range
#: then depends on where the beams happen to fall.
GRAZING = 0.15
#: Radians of turning during a scan that spoil it for measuring distance.
STEADY = 0.05

_TURNS = np.arange(SECTORS) - SECTORS // 2
_TURNED = (np.arange(SECTORS) + _TURNS[:, None]) % SECTORS
_CONE = np.arange(-4, 4)  # the sectors within 20° of a direction


@dataclass(frozen=True)
class _View:
    points: Points
    pose: Pose
    smear: Pose
    #: The share of that motion which the scan's stamp says came after it.
    lateness: float


class ScanCheck:
    def __init__(self) -> None:
        #: Whether the newest scan contradicts the odometry.
        self.disagrees = False
        self._earlier: _View | None = None
        self._scans = 0

    def on_scan(self, senses: Senses, *, keep_earlier: bool) -> None:
        """Check the scan that the senses have just taken in."""
        points, pose, smear, sweep = senses.points, senses.pose, senses.smear, senses.sweep
        view = _View(points, pose, smear, min(max(sweep.age / SCAN_AGE, 0.0), 1.0))
        earlier = self._earlier = self._earlier or view
        claimed = between(earlier.pose, pose)
        expected, ranges = to_frame(claimed, earlier.points), sector_ranges(points)
        jitter = abs(view.lateness - earlier.lateness)
        metres = _timing(smear.x, earlier.smear.x, jitter)
        radians = _timing(smear.yaw, earlier.smear.yaw, jitter)
        is_steady = max(abs(smear.yaw), abs(earlier.smear.yaw)) < STEADY
        self.disagrees = _has_turned(expected, ranges, SLACK_ANGLE + radians) or (
            is_steady and _has_shifted(expected, ranges, SLACK + metres)
        )
        self._scans += 1
        is_old = length(claimed) > SPAN or abs(claimed.yaw) > SPAN_ANGLE or self._scans > SPAN_SCANS
        is_steadier = abs(smear.yaw) < STEADY <= abs(earlier.smear.yaw)
        if (is_old or is_steadier) and not (self.disagrees or keep_earlier):
            self._earlier, self._scans = view, 0


def _timing(smear: float, other: float, jitter: float) -> float:
    """The error that the age of two scans explains.

    At a steady rate most of it cancels, unless one scan was delivered later than the other.
    """
    return abs(smear - other) + min(abs(smear), abs(other)) * (0.25 + jitter)


def _has_turned(expected: Points, ranges: NDArray[np.float64], slack: float) -> bool:
    # Where either scan has no return, fmin counts a full misfit.
    misfit = np.fmin(np.abs(sector_ranges(expected)[_TURNED] - ranges), OUTLIER).mean(axis=1)
    misfit -= OUTLIER * np.isnan(ranges).mean()
    claimed = misfit[np.abs(_TURNS) <= slack * SECTORS / math.tau].min()
    return bool(claimed > 2 * misfit.min() + NOISE / 2)


def _has_shifted(expected: Points, ranges: NDArray[np.float64], slack: float) -> bool:
    steps = np.fmin(np.abs(ranges - np.roll(ranges, 1)), np.abs(ranges - np.roll(ranges, -1)))
    ranges = np.where(steps > GRAZING * ranges, np.nan, ranges)
    nearer = sector_ranges(expected) - ranges
    shift = complex(_shift_towards(0, nearer), _shift_towards(SECTORS // 4, nearer))
    if not slack < abs(shift) < OUTLIER:
        return False
    misfits = np.count_nonzero(np.abs(nearer) > NOISE)
    left = np.count_nonzero(np.abs(sector_ranges(expected - shift) - ranges) > NOISE)
    return bool(misfits >= len(_CONE) and left < misfits / 2)


def _shift_towards(sector: int, nearer: NDArray[np.float64]) -> float:
    """How much nearer the scene is on that side, if it is as much further on the opposite one."""
    cones = nearer[_CONE + sector], -nearer[_CONE + sector + SECTORS // 2]
    known = (np.sort(cone[np.isfinite(cone)]) for cone in cones)
    shifts = [float(cone[len(cone) // 2]) for cone in known if len(cone) > 2] or [0.0]
    return min(shifts, key=abs) if min(shifts) * max(shifts) > 0 else 0.0
