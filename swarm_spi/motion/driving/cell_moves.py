"""Stepping by cells on the driver: one cell forward or a quarter turn, closed-loop.

A move is a few legs, each a pose to steer to. After the last, the robot stands until it has a scan
taken wholly at rest, and trims the stop if it is off. It claims regions as wide as its cells, so
robots in neighbouring cells never hinder each other.
"""

import math
from collections import Counter
from enum import Enum, IntEnum
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from swarm_spi.geometry import Cell, Pose
from swarm_spi.geometry.frames import Points, between, compose, from_frame, length
from swarm_spi.maps import Grid
from swarm_spi.motion.commands import Twist
from swarm_spi.motion.driving.driver import Driver
from swarm_spi.motion.localisation.estimator import Estimate
from swarm_spi.motion.separation.regions import Region
from swarm_spi.motion.velocity import STILL, BaseVelocity, steer

#: A stop within these metres and radians of its target needs no trimming.
CLOSE, CLOSE_ANGLE = 0.03, math.radians(2)
#: Metres by which a robot may always stray from the middle of its cells. In cells with little more
#: room than that, this takes the place of some of the allowance for the pose's uncertainty.
PLAY = 0.035
#: Metres between a cell's side and its region, so that the regions of two cells do not overlap.
BORDER = 0.0005
#: The robot halts after this many trims of one stop.
MOST_TRIMS = 8
#: Metres: more than the errors of a range and of the robot's pose together.
PUSH = 0.08


class CellMove(IntEnum):
    """Numbered as a grid task's actions are."""

    FORWARD = 0
    LEFT = 1
    RIGHT = 2


class Outcome(Enum):
    DONE = "done"
    #: Something was in the way. The robot is back where it began.
    BLOCKED = "blocked"


class StepEstimate(Estimate, Protocol):
    """What stepping needs to know beyond what driving does."""

    @property
    def is_settled(self) -> bool:
        """The pose and the points were measured at rest. True poses always are."""

    def may_reverse(self, metres: float) -> bool: ...

    def halt(self, reason: str) -> None:
        """Stand until placed."""


class CellMoves:
    """Call ``drive`` in place of the driver's. When it ``is_idle``, ``begin`` the next move."""

    def __init__(self, grid: Grid, estimate: StepEstimate, driver: Driver) -> None:
        self._grid, self._estimate, self._driver = grid, estimate, driver
        self._radius = grid.cell / 2 - BORDER
        #: How the last move ended.
        self.outcome = Outcome.DONE
        #: Why the last ``drive`` could not go on, or nothing.
        self.stopped = ""
        self._under_way = False
        self._legs: list[Pose] = []
        self.centre()

    @property
    def cell(self) -> Cell:
        return self._grid.cell_at(self.home)

    @property
    def ahead(self) -> Cell:
        """The cell that ``CellMove.FORWARD`` would enter."""
        return self._grid.cell_at(self.after(CellMove.FORWARD))

    @property
    def is_idle(self) -> bool:
        return not self._under_way and self._is_settled

    @property
    def is_in_its_cell(self) -> bool:
        """Whether the body is within the cell, or the two, that the move spans."""
        pose, room = self._estimate.pose, self._grid.room(self._driver.profile.radius)
        way = Region(_point(self.home), _point(self._target), 0.0)
        return (self._way_ahead or way).distance(_point(pose)) < room

    @property
    def obstacles(self) -> frozenset[Cell]:
        """The other cells in which the lidar sees something, another robot included.

        A face that lies on the border of two cells belongs to the one behind it. So each point is
        pushed a little along its beam, and counts only if it is then well inside a cell. A point at
        a corner could belong to any of four cells, and does not count.
        """
        pose, points = self._estimate.pose, self._estimate.points
        ranges = np.abs(points)
        _, depths = self._locate(from_frame(pose, points))
        cells, pushed_depths = self._locate(from_frame(pose, points * (1 + PUSH / ranges)))
        clear = (pushed_depths.min(axis=0) > 0.03 + 0.015 * ranges) & (depths.max(axis=0) > PUSH)
        hits = Counter(zip(*cells[:, clear].astype(int).tolist(), strict=True))
        del hits[self._grid.cell_at(pose)]
        return frozenset(cell for cell, count in hits.items() if count > 1 and cell in self._grid)

    @property
    def can_advance(self) -> bool:
        """The cell ahead is floor, and the lidar sees nothing in it."""
        return self.ahead in self._grid and self.ahead not in self.obstacles

    def after(self, move: CellMove) -> Pose:
        step = (Pose(self._grid.cell, 0), Pose(0, 0, math.pi / 2), Pose(0, 0, -math.pi / 2))[move]
        return self._grid.snap(compose(self.home, step))

    def centre(self) -> None:
        """Go to the middle of the cell that it is in. A move under way is blocked."""
        #: The centre of the cell, and the heading, at which the last move ended.
        self.home = self._grid.snap(self._estimate.pose)
        self._way_ahead: Region | None = None
        self._aim(self.home, Outcome.BLOCKED if self._under_way else self.outcome)

    def claim_ahead(self) -> Region:
        """Ask for the floor of a move forward until that move ends, or until ``give_up``."""
        self._way_ahead = Region(
            _point(self.home), _point(self.after(CellMove.FORWARD)), self._radius
        )
        return self._way_ahead

    def give_up(self) -> None:
        self._way_ahead = None

    def begin(self, move: CellMove) -> None:
        """Start a move. One into a wall or a seen obstacle ends at once, blocked."""
        if move is CellMove.FORWARD:
            if not self.can_advance:
                self.outcome, self._way_ahead = Outcome.BLOCKED, None
                return
            self.claim_ahead()
        self._aim(self.after(move), Outcome.DONE)
        self._legs = [self._target]

    def look_again(self) -> None:
        """Stand, and plan the rest of the move from a fresh pose."""
        self._legs = []

    def drive(self, *, paused: bool = False) -> BaseVelocity:
        """While ``paused`` it stands and keeps its floor. The move then goes on from there."""
        driver, estimate, was_settled = self._driver, self._estimate, self._is_settled
        wanted, self.stopped = STILL if paused else self._steer(), ""
        region = self._way_ahead
        if not region and abs(_point(estimate.pose) - _point(self.home)) < CLOSE:
            region = Region.disc(_point(self.home), self._radius)
        narrow = max(self._radius - PLAY, driver.profile.radius)
        most_radius = narrow if self.is_in_its_cell else math.inf
        twist = None if wanted == STILL else Twist(wanted.speed, wanted.turn_rate)
        command = driver.drive(estimate, twist, region, most_radius)
        # A scan taken in motion is smeared, so only one at rest can end the move.
        if twist and command == STILL and was_settled:
            self._get_unstuck(wanted, region)
        return command

    @property
    def _is_settled(self) -> bool:
        return self._estimate.is_settled and self._driver.velocity == STILL

    def _aim(self, target: Pose, outcome: Outcome) -> None:
        self._target, self._ending = target, outcome
        self._under_way, self._trims = True, 0
        self._legs = []

    def _steer(self) -> BaseVelocity:
        while self._legs:
            if (wanted := steer(self._estimate.pose, self._legs[0])) != STILL:
                return wanted
            del self._legs[0]
        if self._under_way and self._is_settled:
            self._review()
        return STILL

    def _get_unstuck(self, wanted: BaseVelocity, region: Region | None) -> None:
        claims = self._driver.claims
        if self._is_close():
            self._legs = []
        elif self._estimate.restrain(wanted) != STILL:
            if region in claims.granted and not (claims.lost or claims.intruders()):
                self._legs = []  # It has strayed too far to go straight on.
        elif self._target != self.home:
            self._aim(self.home, Outcome.BLOCKED)
        else:
            self.stopped = "an obstacle keeps it from the centre of its cell"

    def _review(self) -> None:
        """At rest: end the move, or plan the legs that mend it."""
        pose, target = self._estimate.pose, self._target
        if self._is_close():
            self.home, self.outcome, self._under_way, self._way_ahead = (
                target,
                self._ending,
                False,
                None,
            )
            return
        self._trims += 1
        if self._trims > MOST_TRIMS:
            self._estimate.halt("it cannot reach the centre of its cell")
        self._legs = [target]
        gap, off = between(pose, target), between(target, pose)
        may_reverse = self._estimate.may_reverse(length(gap))
        if abs(off.y) > max(0.8 * CLOSE, abs(off.x) / 4) or (off.x > 0 and not may_reverse):
            bearing = math.atan2(gap.y, gap.x)
            turn = math.remainder(bearing, math.pi) if may_reverse else bearing
            self._legs.insert(0, Pose(target.x, target.y, pose.yaw + turn))

    def _is_close(self) -> bool:
        gap = between(self._estimate.pose, self._target)
        return length(gap) < CLOSE and abs(gap.yaw) < CLOSE_ANGLE

    def _locate(self, points: Points) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Each point's column and row, and how far inside that column and that row it lies."""
        points, side = points - self._grid.corner, self._grid.cell
        cells, within = np.divmod(np.stack([points.real, points.imag]), side)
        return cells, np.minimum(within, side - within)


def _point(pose: Pose) -> complex:
    return complex(pose.x, pose.y)
