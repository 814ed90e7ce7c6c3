"""Makes sure that the regions which a robot holds cover all the floor that its body may be on.

``Claims`` keeps the robots' regions apart, and the driver keeps a body inside its own while
the robot knows its place. This covers the rest. After a restart, or once the robot has lost its
place, it holds every spot at which a measurement could put it, and the whole floor if none fits.
"""

import math
from collections.abc import Iterable

from swarm_spi.bodies.saved_pose import (
    Others,
    Saved,
    SavedPose,
    could_be_mistaken,
    has_moved,
    is_near,
    recognise,
)
from swarm_spi.common.errors import SwarmError
from swarm_spi.fleet.trials import TrialStore
from swarm_spi.fleet.writer import Writer
from swarm_spi.geometry import Pose
from swarm_spi.geometry.frames import between, compose, is_finite, length
from swarm_spi.motion import BaseVelocity
from swarm_spi.motion.driving.cell_moves import CellMove
from swarm_spi.motion.driving.stopping import along_arc
from swarm_spi.motion.localisation.estimator import Estimator
from swarm_spi.motion.separation.claims import Claims
from swarm_spi.motion.separation.peers import Sighting
from swarm_spi.motion.separation.regions import Region, flatten, unflatten
from swarm_spi.motion.velocity import MARGIN, RUN_ON
from swarm_spi.scenario import Scenario
from swarm_spi.scenario.placement import Placement, grid_task

#: Metres by which a pose that was just measured may be wrong.
MEASURING_ERROR = 0.02
#: The most turns that a search for the robot's place is given in one tick, of about 5 ms each.
SEARCH_TURNS = 16
#: Metres and radians that a robot may drive before the way ahead is checked for look-alikes again.
RECHECK, RECHECK_ANGLE = 0.15, 0.5
UNCONFIRMED = "it cannot tell where it is since it restarted; say so with `swarm-spi place`"
HELD_BY_SILENT = (
    "{name} is not heard, and holds that floor; if it is out of the pen, "
    "say so with `swarm-spi place SCENARIO {name} --away`"
)


class Reservation:
    """Call ``tick`` before each claim is broadcast."""

    def __init__(
        self, scenario: Scenario, placement: Placement, estimator: Estimator, claims: Claims
    ) -> None:
        self._map, self._cell = scenario.floor_map, grid_task(scenario).cell
        self._start, self._radius = placement.start, placement.profile.radius
        self._names = {robot.id: robot.name for robot in scenario.roster}
        self._estimator, self._claims = estimator, claims
        self._has_pose_topic = scenario.body.reference == "pose"
        self._pose: Saved[SavedPose] | None = None
        self._others: Saved[Others] | None = None
        self._told_pose: Pose | None = None
        self._checked_at: Pose | None = None
        #: The regions that it held when it lost its place.
        self._held_when_lost: tuple[Region, ...] | None = None
        #: Since a restart it has been neither recognised nor placed, so it must not move.
        self.is_searching = False
        #: Why the search has failed so far, or nothing.
        self.unconfirmed = ""

    @property
    def is_unsaved(self) -> bool:
        """A robot with no saved pose is taken to be on its start, so it must stay there."""
        return bool(self._pose and None in self._pose.possible)

    @property
    def silent_regions(self) -> tuple[float, ...]:
        """See ``msg/Report.msg``."""
        claims = self._claims
        silent = ((i, regions) for i, regions in claims.others.items() if claims.is_silent(i))
        return tuple(n for i, regions in silent for one in regions for n in (i, *flatten([one])))

    def restore(self, store: TrialStore, writer: Writer) -> None:
        """For a real robot, before the first tick: it may be anywhere, and has saved files."""
        self._pose, self._others = Saved(SavedPose, store, writer), Saved(Others, store, writer)
        self.is_searching = True
        self._claims.stand()
        for robot, sighting in self._by_id(self._others.value).items():
            self._claims.recall(robot, sighting)

    def save_pose(self) -> None:
        if self._pose and not self.is_searching:
            last, pose = self._pose.value, self._estimator.pose
            pose = last.pose if last and not has_moved(last.pose, pose) else pose
            self._pose.save(SavedPose(pose, lost=self._held_when_lost is not None))

    def save_others(self) -> None:
        if self._others:
            sightings = {self._names[robot]: one for robot, one in self._claims.sightings.items()}
            regions = {self._names[i]: flatten(held) for i, held in self._last_heard().items()}
            self._others.save(Others(sightings, regions))

    def on_pose(self, pose: Pose) -> None:
        if is_finite(pose) and self._map.clearance_at(pose.x, pose.y):
            self._told_pose = pose

    def place(self, pose: Pose) -> None:
        """The operator says where the robot is. It keeps its old regions until it has settled."""
        if not (is_finite(pose) and self._map.clearance_at(pose.x, pose.y)):
            raise SwarmError(f"x {pose.x:g}, y {pose.y:g}, yaw {pose.yaw:g} is not on the floor")
        for robot, held in self._last_heard().items():
            if self._claims.is_silent(robot) and any(
                self._under(pose, 0.0).gap(r) < 0 for r in held
            ):
                raise SwarmError(HELD_BY_SILENT.format(name=self._names[robot]))
        self._adopt(pose, self._held_when_lost or self._claims.held)
        if self._pose and self._could_be_mistaken([pose]):
            self._pose.invalidate()
        self.save_pose()

    def allows(self, home: Pose, move: CellMove) -> bool | None:
        """Whether a power cut during this move would leave the robot in no false belief.

        That fails only while the saved pose is old, and looks like one that is on the way. The
        answer is None while there is no saved pose at all.
        """
        if self.is_unsaved:
            return None
        metres, radians = (self._cell, 0.0) if move is CellMove.FORWARD else (0.0, math.pi / 2)
        radians *= -1 if move is CellMove.RIGHT else 1
        steps = (Pose(metres * part / 8, 0, radians * part / 8) for part in range(1, 9))
        return not self._could_be_mistaken([compose(home, step) for step in steps])

    def allows_driving(self, velocity: BaseVelocity) -> bool:
        """The same for a robot that drives freely, as far as its base could run on."""
        pose = self._estimator.pose
        if self.is_unsaved:
            return False
        if self._checked_at:
            step = between(self._checked_at, pose)
            if length(step) < RECHECK and abs(step.yaw) < RECHECK_ANGLE:
                return True
        times = (0.0, RUN_ON / 2, RUN_ON)
        ways = ((along_arc(velocity.speed, velocity.turn_rate, t), t) for t in times)
        path = [compose(pose, Pose(way.real, way.imag, velocity.turn_rate * t)) for way, t in ways]
        self._checked_at = None if self._could_be_mistaken(path) else pose
        return self._checked_at is not None

    def tick(self, now: float, *, disturbed: bool) -> None:
        """``disturbed`` says that something like a bump doubts the pose."""
        claims = self._claims
        if self._others:
            claims.saved = [self._by_id(others) for others in self._others.possible]
        if self.is_searching:
            self._search(now)
        elif disturbed or self._estimator.halted:
            self._cover_where_it_may_be(now)
        elif self._held_when_lost is not None:
            self._held_when_lost = None
            claims.stand(*claims.held)
        elif self._estimator.problem(now):
            self._cover_its_estimate()

    def _by_id(self, others: Others | None) -> dict[int, Sighting]:
        saved = others.sightings if others else {}
        return {robot: saved[name] for robot, name in self._names.items() if name in saved}

    def _could_be_mistaken(self, path: list[Pose]) -> bool:
        """Whether a restart at one of these poses might take a look-alike for a saved pose."""
        if not self._pose or self._has_pose_topic:
            return False
        saved = {last.pose for last in self._pose.possible if last}
        return any(could_be_mistaken(self._map, path, last) for last in saved)

    def _measure(self, guess: Pose, now: float) -> list[Pose] | None:
        """The poses that the robot could have, or None if it cannot say yet."""
        if self._has_pose_topic:
            is_usable = not self._estimator.reference_problem(now)
            return [self._told_pose] if self._told_pose and is_usable else None
        answers = (self._estimator.locate(guess) for _ in range(SEARCH_TURNS))
        return next((poses for poses in answers if poses is not None), None)

    def _search(self, now: float) -> None:
        assert self._pose
        start, saved = self._start, self._pose.value
        last = saved.pose if saved else start
        if (poses := self._measure(last, now)) is None:
            return
        if self._pose.is_damaged or (saved and saved.lost):
            found = None
        elif saved:
            found = recognise(poses, last, start)
        else:
            found = next((pose for pose in poses if is_near(start, pose)), None)
            found = found if poses else start
        if found:
            self._adopt(found, ())
            self.save_pose()
        else:
            self.unconfirmed = UNCONFIRMED
            self._claims.stand(*map(self._under, [last, *poses]), lost=not poses)

    def _cover_where_it_may_be(self, now: float) -> None:
        estimator = self._estimator
        if self._held_when_lost is None:
            self._held_when_lost = self._claims.held
        if (poses := self._measure(estimator.pose, now)) is not None:
            self._claims.stand(*self._held_when_lost, *map(self._under, poses), lost=not poses)
            return
        self._cover_its_estimate()
        if estimator.is_settled and not self._has_pose_topic:  # Its search has yet to end.
            self._claims.stand(*self._claims.held, lost=True)

    def _cover_its_estimate(self) -> None:
        claims, pose, error = self._claims, self._estimator.pose, self._estimator.uncertainty
        if not any(region.contains(self._under(pose, error)) for region in claims.held):
            body = self._under(pose, error + MARGIN)
            kept = (region for region in claims.held if not body.contains(region))
            claims.stand(body, *kept, lost=claims.is_lost)

    def _adopt(self, pose: Pose, kept: Iterable[Region]) -> None:
        self._estimator.place(pose)
        self._claims.stand(self._under(pose), *kept)
        self.is_searching, self.unconfirmed = False, ""
        self._held_when_lost = self._checked_at = None

    def _under(self, pose: Pose, error: float = MEASURING_ERROR) -> Region:
        return Region.disc(complex(pose.x, pose.y), self._radius + error)

    def _last_heard(self) -> dict[int, tuple[Region, ...]]:
        """Each other robot's regions, as heard since this robot started, or else before that."""
        saved = self._others.value.regions if self._others and self._others.value else {}
        known = {i: unflatten(saved[name]) for i, name in self._names.items() if name in saved}
        known |= self._claims.others
        return {robot: held for robot, held in known.items() if robot not in self._claims.away}
