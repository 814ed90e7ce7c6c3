"""The next stretch of the route: where the robots form up, and how far they go on in shape."""

import cmath
import math
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise

import numpy as np

from swarm_spi.behaviours.formation.fitting import Outline, facing, frames_along
from swarm_spi.behaviours.formation.plan import MOST_KEYFRAMES, Frame, Keyframe
from swarm_spi.control import Path

#: Metres within which a formation forms up on a waypoint, in place of driving to it.
NEAR = 1.0
#: Metres of the route that a formation must gain in shape for it to be worth forming up.
WORTHWHILE = 0.5
#: Metres between the places along the route at which forming up is tried.
STRIDE = 0.2


class NoWayError(Exception):
    """The next waypoint cannot be reached."""


class StretchPlanner:
    """Its keyframes begin at 0, and their times are in metres that the fastest slot has covered."""

    def __init__(self, outline: Outline, route: Sequence[complex]) -> None:
        self._outline, self._route = outline, route

    def next_stretch(self, frame: Frame, reached: int, side: complex) -> list[Keyframe]:
        """If the shape has no room anywhere on the way, its one keyframe does not fit."""
        route, outline = self._route, self._outline
        while reached < len(route) and self._is_near(frame.centre, route[reached]):
            frame, reached = Frame(route[reached], frame.heading), reached + 1
        if reached == len(route):
            return self.stop_at(frame, reached, side)
        path = self._path(frame.centre, reached)
        frame = facing(frame, path.points[1])
        move = path.points[1] - frame.centre
        if start := outline.place_near(frame, side, move):
            stretch = self._in_shape(start, reached, self._end_of_lane(start, path.points[1]))
            end = stretch[-1]
            if end.reached > reached or self._left(end) < path.length - WORTHWHILE:
                return stretch
        return self._past_obstruction(frame, reached, side)

    def _end_of_lane(self, start: Frame, corner: complex) -> complex:
        """The formation drives straight on, until no obstacle is between it and the corner."""
        outline, ahead = self._outline, cmath.rect(1, start.heading)
        level = start.centre + max(0.0, ((corner - start.centre) / ahead).real) * ahead
        for frame in frames_along([start.centre, level], STRIDE):
            if outline.obstacles.allow(outline.slots(facing(frame, corner)), corner - frame.centre):
                return frame.centre
        return level

    def _past_obstruction(self, frame: Frame, reached: int, side: complex) -> list[Keyframe]:
        """Robots go there by the shortest way, so they pass only waypoints which lie on that."""
        origin, length = frame.centre, 0.0
        while reached < len(self._route):
            leg = self._outline.path(frame.centre, self._route[reached])
            if not leg:
                break
            for start in frames_along(leg.points, STRIDE):
                if self._outline.fits(start):
                    stretch = self._in_shape(start, reached, start.centre)
                    goes_on = stretch[-1].reached > reached or stretch[-1].time > 2 * WORTHWHILE
                    way = length + leg.length - self._left(stretch[0])
                    if goes_on and way > WORTHWHILE and self._is_direct(origin, start.centre, way):
                        return stretch
            if length and not self._is_direct(origin, leg.points[-1], length + leg.length):
                break
            frame = Frame(leg.points[-1], float(np.angle(leg.points[-1] - leg.points[-2])))
            reached, length = reached + 1, length + leg.length
        return self.stop_at(frame, reached, side)

    def stop_at(self, frame: Frame, reached: int, side: complex) -> list[Keyframe]:
        placed = self._outline.place_near(frame, side)
        return [Keyframe(0.0, placed or frame, reached)]

    def _in_shape(self, start: Frame, reached: int, first: complex) -> list[Keyframe]:
        """Turn on the spot and drive straight, in turn, until a slot would meet a wall.

        The formation drives to ``first`` before it follows the route. A short leg is not worth a
        turn, so it takes that sideways.
        """
        keyframes = [Keyframe(0.0, start, reached)]
        for corner, is_waypoint in chain([(first, False)], self._corners(first, reached)):
            turned = keyframes[-1].frame
            if abs(corner - turned.centre) > NEAR:
                turned = facing(turned, corner)
            for wanted in turned, Frame(corner, turned.heading):
                time, frame, reached = keyframes[-1]
                share = self._outline.share_possible(frame, wanted)
                # One keyframe is kept for the moment at which the robots have formed up.
                if len(keyframes) >= MOST_KEYFRAMES - 1 or (share < 1 and wanted is turned):
                    return keyframes
                end = frame.towards(wanted, share)
                reached += is_waypoint and share == 1 and wanted is not turned
                if reached == len(self._route) and self._stops_short(frame, end):
                    end = frame
                keyframe = Keyframe(time + self._outline.sweep(frame, end), end, reached)
                if keyframe != keyframes[-1]:
                    keyframes.append(keyframe)
                if share < 1:
                    return keyframes
        return keyframes

    def _stops_short(self, frame: Frame, end: Frame) -> bool:
        """A formation that is beside its destination stays there, if obstacles take up that."""
        is_taken = not self._outline.obstacles.allow(self._outline.slots(end))
        return is_taken and abs(end.centre - frame.centre) < NEAR

    def _corners(self, start: complex, reached: int) -> Iterator[tuple[complex, bool]]:
        """The corners of the rest of the route, and whether each is a waypoint."""
        for one, other in pairwise([start, *self._route[reached:]]):
            if not (path := self._outline.path(one, other)):
                return
            yield from ((corner, False) for corner in path.points[1:-1])
            yield other, True

    def _path(self, start: complex, reached: int) -> Path:
        if not (path := self._outline.path(start, goal := self._route[reached])):
            raise NoWayError(f"there is no way to x {goal.real:g}, y {goal.imag:g}")
        return path

    def _left(self, keyframe: Keyframe) -> float:
        return self._distance(keyframe.frame.centre, self._route[keyframe.reached])

    def _is_near(self, start: complex, goal: complex) -> bool:
        return abs(goal - start) < NEAR and self._distance(start, goal) < NEAR

    def _is_direct(self, start: complex, goal: complex, metres: float) -> bool:
        return metres < self._distance(start, goal) + NEAR

    def _distance(self, start: complex, goal: complex) -> float:
        path = self._outline.path(start, goal)
        return path.length if path else math.inf
