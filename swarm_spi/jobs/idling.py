"""Where a robot with no job waits: off the others' places, and in touch with the swarm.

A group is in touch if it has every robot, or one near the meeting place in the middle of the map.
"""

import math
from collections.abc import Sequence

import numpy as np

from swarm_spi.control import GoTo, RobotView
from swarm_spi.jobs.context import Context
from swarm_spi.jobs.travel import Travel

#: Seconds between two looks at where it stands.
LOOK_PERIOD = 1.0
#: Seconds out of touch after which an idle robot sets off to find the others.
OUT_OF_TOUCH_TIMEOUT = 5.0
#: Seconds after which it leaves a narrow place, and works out the meeting place afresh.
NARROWS_TIMEOUT = 20.0
#: Metres within which a robot that drives makes an idle one leave a narrow place at once.
TRAFFIC_REACH = 1.0
#: In its own radii: how near a job's place is in the way, and how far it then parks from any.
IN_THE_WAY, CLEAR = 2.5, 4.0


def parking_place(
    travel: Travel, here: complex, taken: Sequence[complex], others: Sequence[complex]
) -> complex:
    """The nearest place away from those that are taken and from other robots, with room to pass."""
    metres = travel.metres_to_points(here).astype(float)
    nearby = np.argsort(metres)[:2000]
    points, cost = travel.points[nearby], metres[nearby] + 100 * ~travel.roomy_points[nearby]
    if avoided := [*taken, *others]:
        cost += 1000 * (np.abs(points[:, None] - avoided).min(axis=1) < CLEAR * travel.radius)
    return complex(points[cost.argmin()]) if math.isfinite(cost.min()) else here


def is_in_the_way(travel: Travel, place: complex, taken: Sequence[complex]) -> bool:
    return any(abs(place - one) < IN_THE_WAY * travel.radius for one in taken)


class Idling:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._place: complex | None = None
        self._since = self._looked_at = -math.inf
        self._is_seeking = False
        self._meeting, self._located_at = context.me.point, -math.inf

    def note_touch(self) -> None:
        """Call on each tick, also while it works."""
        context = self._context
        is_whole = context.member.size >= len(context.setup.fleet)
        if (
            is_whole
            or abs(context.me.point - self._meeting_place()) < context.setup.radio_range / 2
        ):
            context.relay.in_touch_at = context.now

    def interrupt(self) -> None:
        self._place, self._is_seeking = None, False

    def step(self, robot: RobotView) -> GoTo:
        """A robot that has arrived makes way for others, so it always has a goal."""
        context, now, here = self._context, self._context.now, self._context.me.point
        if self._place is None:
            self._place, self._since, self._looked_at = here, now, now
        is_rested = now - self._since > OUT_OF_TOUCH_TIMEOUT / 2  # A next job may be on its way.
        if is_rested and now - context.relay.in_touch_at > OUT_OF_TOUCH_TIMEOUT:
            self._place, self._is_seeking = self._meeting_place(), True
        elif self._is_seeking or robot.navigation in ("no way", "stopped"):
            self._place, self._is_seeking = here, False
        elif now - self._looked_at >= LOOK_PERIOD:
            self._looked_at, self._place = now, self._better_place(self._place, robot)
        return GoTo(self._place.real, self._place.imag)

    def _better_place(self, place: complex, robot: RobotView) -> complex:
        context, travel = self._context, self._context.me.travel
        jobs = (entry.job for entry in context.board.held() if entry.robot != robot.id)
        taken = [point for job in jobs for point in context.places_of(job)]
        neighbours = robot.neighbours
        is_wanted = context.now - self._since > NARROWS_TIMEOUT or any(
            one.distance < TRAFFIC_REACH and (one.velocity.x or one.velocity.y)
            for one in neighbours
        )
        is_in_narrows = is_wanted and not travel.is_roomy(np.array([place]))[0]
        if not (is_in_narrows or is_in_the_way(travel, place, taken)):
            return place
        others = [complex(one.pose.x, one.pose.y) for one in neighbours]
        return parking_place(travel, context.me.point, taken, others)

    def _meeting_place(self) -> complex:
        """The roomy place nearest to the middle of the map that this robot can reach."""
        travel, here = self._context.me.travel, self._context.me.point
        if self._context.now - self._located_at > NARROWS_TIMEOUT:
            self._located_at = self._context.now
            points = travel.points[travel.reaches_points(here) & travel.roomy_points]
            left, bottom, right, top = travel.map.bounds
            distances = np.abs(points - complex(left + right, bottom + top) / 2)
            self._meeting = complex(points[distances.argmin()]) if len(points) else here
        return self._meeting
