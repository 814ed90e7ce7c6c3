"""The controller ``jobs``, which puts the parts together."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

from swarm_spi.comms.service import Service
from swarm_spi.control import Controller, RobotView
from swarm_spi.hierarchy import Member
from swarm_spi.jobs.allocator import allocate, release_overdue
from swarm_spi.jobs.bidder import Bidder
from swarm_spi.jobs.board import Board
from swarm_spi.jobs.context import Context, Setup
from swarm_spi.jobs.failure_detector import FailureDetector
from swarm_spi.jobs.idling import Idling
from swarm_spi.jobs.intake import Intake
from swarm_spi.jobs.job import KINDS, Kinds
from swarm_spi.jobs.matching import match
from swarm_spi.jobs.offers import LATEST_TIME, OfferRelay
from swarm_spi.jobs.review import Review
from swarm_spi.jobs.worker import Worker
from swarm_spi.motion.commands import DriveCommand
from swarm_spi.settings import setting
from swarm_spi.settings.schema import build

#: The names of its reports: the job in hand, and the swarm's clock in whole seconds.
JOB_REPORT, CLOCK_REPORT = "job", "clock"
#: Ticks for which a robot must have led before it decides, so that a rival leader is heard first.
LEADING_TICKS = 4
#: Ticks after it starts in which a robot only listens, since others may know more than it does.
LISTENING_TICKS = 10
#: Seconds of work in a full battery, where the base measures its charge. A TurtleBot has more.
USUAL_ENDURANCE = 7200.0
#: Seconds between two looks for old jobs to forget.
FORGETTING_PERIOD = 10.0


@dataclass
class Jobs(Controller):
    """The controller that shares out jobs and does them. Subclass it to add kinds of job."""

    #: Your own kinds, by the name that a job gives as its ``kind``.
    kinds: ClassVar[Kinds] = {}

    endurance: float | None = setting(
        None,
        "Seconds of work in a full battery; null for two hours, or in a simulation for no limit.",
        exclusiveMinimum=0,
    )

    @classmethod
    def all_kinds(cls) -> Kinds:
        return {**KINDS, **cls.kinds}

    def join(self, setup: Setup) -> None:
        """It is called once, before all else."""
        self._setup, self._worked = setup, 0.0
        self._agent: _Agent | None = None
        match({}, {})  # Its first call is too slow for a tick.

    def make_services(self, member: Member) -> Sequence[Service[Any]]:
        self._member, self._relay = member, OfferRelay(member)
        return [self._relay]

    def step(self, robot: RobotView) -> DriveCommand | None:
        me = replace(self._setup.fleet[robot.id], pose=robot.pose, endurance=self._left(robot))
        if not self._agent:
            shared = self._setup, self.all_kinds(), self._member, self._relay, Board(robot.table)
            self._agent = _Agent(Context(*shared, me))
        self._agent.context.me = me
        command = self._agent.step(robot)
        self._worked += self._setup.tick * bool(self._agent.worker.entry)
        return command

    def save_state(self) -> dict[str, Any]:
        return {"clock": self._relay.now}

    def load_state(self, state: Mapping[str, Any]) -> None:
        self._relay.now = self._relay.in_touch_at = build(_Saved, dict(state)).clock

    def _left(self, robot: RobotView) -> float:
        """Seconds of work that the battery has left."""
        if robot.battery is not None:
            return robot.battery * (self.endurance or USUAL_ENDURANCE)
        return (self.endurance or math.inf) - self._worked


@dataclass(frozen=True)
class _Saved:
    clock: float = setting(0.0, "The swarm's clock.", minimum=0, maximum=LATEST_TIME)


class _Agent:
    """One robot's work on jobs, from its first step on."""

    def __init__(self, context: Context) -> None:
        self.context, self.worker = context, Worker(context)
        self._bidder = Bidder(context, self.worker)
        self._failure_detector, self._idling = FailureDetector(context), Idling(context)
        self._intake, self._review = Intake(context), Review(context, self._bidder)
        self._ticks, self._forgot_at = 0, 0.0

    def step(self, robot: RobotView) -> DriveCommand | None:
        context, worker = self.context, self.worker
        context.relay.advance(context.setup.tick if self._ticks else 0.0)
        self._ticks += 1
        context.board.refresh()
        self._failure_detector.step()
        self._idling.note_touch()
        command = None
        if self._ticks > LISTENING_TICKS:
            if context.relay.ticks_as_root > LEADING_TICKS:
                self._lead()
            command = worker.step(robot)
            self._bidder.step()
        context.relay.send()
        robot.report(JOB_REPORT, worker.entry and worker.entry.job.id)
        robot.report(CLOCK_REPORT, int(context.now))
        if not worker.entry:
            return self._idling.step(robot)
        self._idling.interrupt()
        return command

    def _lead(self) -> None:
        self._intake.step()
        self._review.step()
        release_overdue(self.context)
        allocate(self.context)
        if self.context.now - self._forgot_at > FORGETTING_PERIOD:
            self._forgot_at = self.context.now
            self._intake.forget_old()
