"""One robot's forecasts: what it offers to do, and what it says that it cannot."""

import math
from contextlib import suppress
from dataclasses import replace

from swarm_spi.geometry import Pose
from swarm_spi.jobs.candidate import Candidate, UnableError
from swarm_spi.jobs.context import Context, seconds_by
from swarm_spi.jobs.entry import Entry
from swarm_spi.jobs.job import Job
from swarm_spi.jobs.kinds import Kind
from swarm_spi.jobs.offers import PERIOD, Offer, pack_bids, tag_of
from swarm_spi.jobs.shares import Opening, openings
from swarm_spi.jobs.worker import Worker

#: In the best matching of N robots, each has one of its N best jobs, or N best shares of two ends.
#: So a robot makes 2N bids, within these bounds and its part of what the tree can carry.
FEWEST_BIDS, MOST_BIDS, GROUP_BIDS = 6, 64, 6400
#: The least seconds between two offers.
SOONEST = 0.4
#: Seconds before it is done at which a robot with a load begins to offer for its next job.
LOOKAHEAD = 8.0
#: Seconds that a job gains on others for each that it waits, so that none waits for ever.
AGEING = 0.01
#: Seconds for which a robot does not reconsider a job that it cannot do. A doubt lasts longer.
RECONSIDER = 4.0
#: The battery must last this many times as long as the forecast, which leaves out traffic.
RESERVE = 1.5
#: A whole forecast may take a search of the map, so a robot makes only this many in a tick.
FORECASTS_PER_TICK = 4


class Bidder:
    def __init__(self, context: Context, worker: Worker) -> None:
        self._context, self._worker = context, worker
        #: By job: why the robot cannot do it and until when, and the seconds after the approach.
        self._unable: dict[str, tuple[str, float]] = {}
        self._rest: dict[str, float] = {}
        #: By job, the approach from where the robot last bid. An idle robot bids from one place.
        self._approaches: dict[str, tuple[Job, float]] = {}
        self._bid_as = context.me
        self._forecasts_left = 0
        self._offered_at = self._vouched_at = -math.inf
        self._offered_on: object = None
        context.board.on_end.append(self._forget)

    def step(self) -> None:
        context, worker = self._context, self._worker
        now, board = context.now, context.board
        self._forecasts_left = FORECASTS_PER_TICK
        held = board.held_by(context.me.id)
        is_free = not worker.load or worker.load.due - now < LOOKAHEAD
        is_looking = is_free and len(held) <= bool(worker.load)
        news = is_free, is_looking and len(board.entries), worker.load and worker.load.job.id
        if now - self._offered_at >= (SOONEST if news != self._offered_on else PERIOD):
            self._offered_at, self._offered_on = now, news
            bids = self._bids(held) if is_free and not worker.is_stopped else {}
            load = tag_of(worker.load.job.id) if worker.load else 0
            context.relay.add(Offer(context.me.id, now, len(board.entries), load, pack_bids(bids)))
        if board.doubted and now - self._vouched_at >= 1:
            self._vouched_at = now
            for entry in list(board.doubted.values()):
                if not self.objection(entry.job):
                    board.write(entry.changed(now))

    def objection(self, job: Job) -> str:
        """Why this robot could not do the job even if it were free, or nothing."""
        try:
            self._seconds(job, self._context.me)
        except UnableError as error:
            return str(error)
        return ""

    def _bids(self, held: list[Entry]) -> dict[str, float]:
        """For the jobs that it has, and for the most urgent and nearest of the others."""
        context, load = self._context, self._worker.load
        robot, delay = context.me, 0.0
        if load:
            delay, places = max(0.0, load.due - context.now), self._worker.places
            pose = Pose(places[-1].real, places[-1].imag) if places else robot.pose
            robot = replace(robot, pose=pose, endurance=robot.endurance - delay)
        if robot != self._bid_as:
            self._bid_as, self._approaches = robot, {}
        robot, size = self._bid_as, max(1, context.member.size)
        most = max(FEWEST_BIDS, min(2 * size, MOST_BIDS, GROUP_BIDS // size))
        others = [e for e in context.board.open.values() if e.robot != robot.id and not e.parts]
        if len(others) > most - len(held):
            on_offer = openings(context.board)
            others.sort(key=lambda entry: self._interest(entry, on_offer.get(entry.job.id), robot))
        bids: dict[str, float] = {}
        for entry in (*(one for one in held if not one.committed), *others):
            if len(bids) < most and not self._worker.avoids(entry.job):
                with suppress(UnableError):
                    if (seconds := self._seconds(entry.job, robot)) is not None:
                        bids[entry.job.id] = delay + seconds
        return dict(sorted(bids.items(), key=lambda bid: bid[1]))

    def _interest(
        self, entry: Entry, opening: Opening | None, robot: Candidate
    ) -> tuple[bool, float, float]:
        """Jobs that cannot be had yet come last. Bids for them are ready if a robot dies."""
        places = self._context.places_of(entry.job)
        seconds = abs(places[0] - robot.point) / robot.speed if places else 0.0
        if not opening or robot.id not in (opening.robots or [robot.id]):
            return True, -entry.job.priority, seconds
        return False, -opening.priority, seconds + AGEING * entry.accepted_at

    def _seconds(self, job: Job, robot: Candidate) -> float | None:
        """Until the robot could begin. None if it cannot yet tell whether its battery will last."""
        now = self._context.now
        why, until = self._unable.get(job.id, ("", now))
        if now < until:
            raise UnableError(why)
        try:
            approach = self._approach(job, robot)
            if math.isinf(robot.endurance):
                return approach
            if (rest := self._rest_of(job, robot, approach)) is None:
                return None
            if RESERVE * (approach + rest) > robot.endurance:
                raise UnableError("no robot has enough charge left to finish it")
        except UnableError as error:
            self._unable[job.id] = str(error), now + RECONSIDER
            raise
        return approach

    def _approach(self, job: Job, robot: Candidate) -> float:
        if robot is not self._bid_as:
            return self._context.approach(job, robot)
        known = self._approaches.get(job.id)
        if not known or (known[0] is not job and known[0] != job):
            known = self._approaches[job.id] = job, self._context.approach(job, robot)
        return known[1]

    def _rest_of(self, job: Job, robot: Candidate, approach: float) -> float | None:
        kind = self._context.kind_of(job)
        if job.id not in self._rest and self._forecasts_left and isinstance(kind, Kind):
            # A kind whose approach is its whole forecast has nothing more to work out.
            self._forecasts_left -= type(kind).approach is not Kind.approach
            self._rest[job.id] = seconds_by(kind.forecast, robot) - approach
        return self._rest.get(job.id)

    def _forget(self, job_id: str) -> None:
        self._unable.pop(job_id, None)
        self._rest.pop(job_id, None)
        self._approaches.pop(job_id, None)
