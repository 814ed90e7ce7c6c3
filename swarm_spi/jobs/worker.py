"""Doing the job that the board gives this robot, and keeping its entry true."""

import math

from swarm_spi.control import GoTo, RobotView
from swarm_spi.jobs.candidate import UnableError, guarded, in_words
from swarm_spi.jobs.context import Context, points_of, seconds_by
from swarm_spi.jobs.entry import DONE, IMPOSSIBLE, Entry
from swarm_spi.jobs.job import Job
from swarm_spi.jobs.kinds import Done, Kind
from swarm_spi.motion.commands import DriveCommand

#: Ticks from when a job is given until it is begun, in case two leaders have each given it away.
SETTLING_TICKS = 3
#: The same while groups meet, or while the robot that the job was taken from is still heard.
MERGING_TICKS = 10
#: Seconds between two forecasts of the job in hand.
REVIEW_PERIOD = 4.0
#: A new forecast is published if it differs by this many seconds, and by this share.
LEAST_DRIFT, DRIFT_SHARE = 2.0, 0.2
#: Seconds for which a robot is blocked or stopped before it lets another try.
BLOCKED_TIMEOUT = 20.0
#: A job is impossible once robots have been blocked for that long, or failed, this many times.
MOST_SETBACKS = 6


class Worker:
    def __init__(self, context: Context) -> None:
        self._context = context
        #: The job in hand as the board last had it, and the attempt at it.
        self.entry: Entry | None = None
        self._attempt: Kind | None = None
        #: Since when it has known of each job that it has, and since when it has had its leader.
        self._held_since: dict[str, float] = {}
        self._leader, self._leader_since = context.member.leader, context.now
        self._reviewed_at = self._unblocked_at = self._unstopped_at = -math.inf
        #: Until when it keeps off each job that it has given up.
        self._avoided: dict[str, float] = {}
        self._command: DriveCommand | None = None
        self.is_stopped = False
        context.board.on_end.append(lambda job_id: self._avoided.pop(job_id, None))

    @property
    def load(self) -> Entry | None:
        """The job in hand, if it must stay with this robot."""
        return self.entry if self.entry and self.entry.committed else None

    @property
    def places(self) -> list[complex]:
        return points_of(self._attempt)

    def avoids(self, job: Job) -> bool:
        return self._context.now < self._avoided.get(job.id, -math.inf)

    def step(self, robot: RobotView) -> DriveCommand | None:
        """It stands still when ``entry`` is None."""
        context = self._context
        if robot.navigation != "stopped" or robot.time == 0:
            self._unstopped_at = robot.time
        self.is_stopped = robot.time - self._unstopped_at > BLOCKED_TIMEOUT
        self._follow_board()
        if not (self.entry and self._attempt):
            return None
        try:
            command = self._work(self.entry, self._attempt, robot)
        except UnableError as error:
            command = self._give_up(self.entry, str(error))
        if isinstance(command, Done):
            context.board.write(self.entry.changed(context.now, state=DONE))
            self.entry = self._attempt = None
            return self.step(robot)  # It sets off on its next job without stopping.
        self._command = command
        return command

    def _follow_board(self) -> None:
        context, me = self._context, self._context.me.id
        board, now = context.board, context.now
        if self.entry:
            latest = board.open.get(self.entry.job.id)
            is_ours = latest and latest.robot == me and latest.job == self.entry.job
            if latest and self.load and not latest.committed:
                # The load is here, whatever was decided by those who had not heard of it.
                mine = {"robot": me, "committed": True, "due": self.load.due}
                self.entry = board.write(latest.changed(now, yielding=0, **mine))
            elif is_ours:
                self.entry = latest
            else:
                self.entry = self._attempt = None
        for entry in board.involving(me):
            if entry.yielding == me:
                board.write(entry.changed(now, yielding=0))
        held = board.held_by(me)
        self._held_since = {one.job.id: self._held_since.get(one.job.id, now) for one in held}
        if context.member.leader != self._leader:
            self._leader, self._leader_since = context.member.leader, now
        in_hand = self.entry and self.entry.job.id
        held.sort(key=lambda e: (not e.committed, e.job.id != in_hand, -e.job.priority))
        # Beside its load it keeps one job for later. Groups that have met may have given it more.
        for entry in held[1 + bool(held and held[0].committed) :]:
            board.write(entry.released(now))
        if held and held[0].job.id != in_hand:
            self.entry = self._attempt = None
            if self._is_settled(held[0]):
                self._begin(held[0])

    def _is_settled(self, entry: Entry) -> bool:
        """Whether word would have come by now if another robot had the job."""
        context = self._context

        def ticks_since(time: float) -> int:
            return round((context.now - time) / context.setup.tick)

        is_calm = (
            entry.given_by == self._leader
            and ticks_since(self._leader_since) >= MERGING_TICKS
            and not context.hears(entry.lost)
        )
        return not entry.yielding and (
            (is_calm and ticks_since(entry.changed_at) >= SETTLING_TICKS)
            or ticks_since(self._held_since[entry.job.id]) >= MERGING_TICKS
        )

    def _begin(self, entry: Entry) -> None:
        self.entry, self._attempt = entry, self._context.attempt(entry.job)
        self._attempt.committed = entry.committed
        self._reviewed_at, self._unblocked_at, self._command = -math.inf, self._context.now, None

    def _work(self, entry: Entry, attempt: Kind, robot: RobotView) -> DriveCommand | Done | None:
        now = self._context.now
        if robot.navigation not in ("no way", "too unsure"):
            self._unblocked_at = now
        if now - self._unblocked_at > BLOCKED_TIMEOUT and isinstance(goal := self._command, GoTo):
            self._unblocked_at = now
            raise UnableError(f"the way to {in_words((goal.x, goal.y))} is blocked")
        if self.is_stopped and not entry.committed:
            self._context.board.write(entry.released(now))
            return None
        command = guarded(attempt.step, robot)
        if not isinstance(command, DriveCommand | Done | None):
            raise UnableError(f"its step returned {command!r:.40}, which is not a command or DONE")
        if not isinstance(command, Done):
            self._review(entry, attempt)
        return command

    def _review(self, entry: Entry, attempt: Kind) -> None:
        context, now, committed = self._context, self._context.now, bool(attempt.committed)
        is_news = committed != entry.committed or not entry.due
        if is_news or now - self._reviewed_at >= REVIEW_PERIOD:
            self._reviewed_at, left = now, seconds_by(attempt.forecast, context.me)
            if is_news or abs(now + left - entry.due) > max(LEAST_DRIFT, DRIFT_SHARE * left):
                changed = entry.changed(now, committed=committed, due=now + left)
                self.entry = context.board.write(changed)

    def _give_up(self, entry: Entry, why: str) -> DriveCommand | None:
        """Another robot may try, unless this one has the load. Then it goes on trying."""
        context, now, setbacks = self._context, self._context.now, entry.setbacks + 1
        if setbacks >= MOST_SETBACKS:
            holder = entry.robot if entry.committed else 0
            context.board.write(entry.changed(now, state=IMPOSSIBLE, robot=holder, reason=why))
        elif entry.committed:
            self.entry = context.board.write(entry.changed(now, setbacks=setbacks))
        else:
            context.board.write(entry.released(now, setbacks=setbacks))
            self._avoided[entry.job.id] = now + BLOCKED_TIMEOUT / 4
        return None
