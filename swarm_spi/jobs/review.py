"""The leader's look over the open jobs: dividing them, and ending those that cannot be done.

A leader that cannot do a job itself, and has no offer for it, writes its reason into the entry.
Any robot that could do the job strikes the reason out. If none does, the job is impossible.
"""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace

from swarm_spi.comms.encoding import pack_value
from swarm_spi.jobs.bidder import Bidder
from swarm_spi.jobs.candidate import Candidate, UnableError
from swarm_spi.jobs.context import Context
from swarm_spi.jobs.entry import CANCELLED, DONE, IMPOSSIBLE, OPEN, Entry
from swarm_spi.jobs.job import MOST_OPEN, Job
from swarm_spi.jobs.kinds import Divided
from swarm_spi.jobs.offers import tag_of
from swarm_spi.jobs.shares import part_id, parts_of

JOBS_PER_TICK = 20
#: Seconds for which a doubt must stand. It is longer while a robot that could do the job from its
#: start is out of touch, and may come back.
DOUBT_TIME, ABSENCE_TIME = 5.0, 300.0
#: Seconds after which a job that a robot has vouched for may be doubted again.
TRUST_TIME = 30.0


class Review:
    def __init__(self, context: Context, bidder: Bidder) -> None:
        self._context, self._bidder = context, bidder
        self._queue: deque[str] = deque()

    def step(self) -> None:
        """Look at the next few jobs."""
        board = self._context.board
        if not self._queue:
            self._queue.extend(board.open)
        for _ in range(min(JOBS_PER_TICK, len(self._queue))):
            if entry := board.open.get(self._queue.popleft()):
                self._review(entry)

    def _review(self, entry: Entry) -> None:
        context, board, job = self._context, self._context.board, entry.job
        before = filter(None, map(board.entries.get, job.after))
        whole = board.entries.get(job.whole)
        if whole and whole.state != OPEN:
            board.write(entry.changed(context.now, state=CANCELLED))
        elif failed := [one for one in before if one.state in (IMPOSSIBLE, CANCELLED)]:
            self._rule_out(entry, f"it waits for {failed[0].job.id}, which is {failed[0].state}")
        elif isinstance(kind := context.kind_of(job), Divided):
            if board.is_ready(entry):
                self._follow_parts(entry, kind)
        elif not entry.robot:
            self._doubt(entry)

    def _doubt(self, entry: Entry) -> None:
        context, offers = self._context, self._context.relay.offers
        age, tag = context.now - entry.changed_at, tag_of(entry.job.id)
        if not entry.reason:
            is_due = not entry.version or age > TRUST_TIME
            is_unwanted = is_due and not any(tag in offer.seconds for offer in offers.values())
            if is_unwanted and (why := self._bidder.objection(entry.job)):
                context.board.write(entry.changed(context.now, reason=why))
        elif age > ABSENCE_TIME or (age > DOUBT_TIME and not self._awaits_absent(entry.job)):
            self._rule_out(entry, self._best_reason(entry))

    def _awaits_absent(self, job: Job) -> bool:
        """A robot that has not heard of every job yet counts as absent."""
        context = self._context
        known = len(context.board.entries)
        present = {robot for robot, offer in context.relay.offers.items() if offer.known >= known}
        absent = (one for one in context.setup.fleet.values() if one.id not in present)
        return any(not self._objection(job, robot) for robot in absent)

    def _best_reason(self, entry: Entry) -> str:
        """That of a robot of the right model says more than that the leader's model is wrong."""
        job, fleet = entry.job, self._context.setup.fleet.values()
        if fitting := [robot for robot in fleet if robot.model == job.model]:
            unheard = f"no {job.model} that is in touch can do it"
            return self._objection(job, fitting[0]) or unheard
        return entry.reason

    def _objection(self, job: Job, robot: Candidate) -> str:
        try:
            self._context.approach(job, robot)
        except UnableError as error:
            return str(error)
        return ""

    def _follow_parts(self, entry: Entry, kind: Divided) -> None:
        context, board = self._context, self._context.board
        known = parts_of(entry, board)
        if not entry.parts:
            if sum(bool(one.job.whole) for one in board.open.values()) < MOST_OPEN:
                self._divide(entry, kind)
        elif len(known) < entry.parts:
            # They are on their way, unless the leader that made them has died.
            if context.now - entry.changed_at > TRUST_TIME:
                self._divide(entry, kind)
        elif all(part.state == DONE for part in known):
            last = max(known, key=lambda part: part.changed_at)
            board.write(entry.changed(last.changed_at, state=DONE, robot=last.robot))
        elif all(part.state != OPEN for part in known):
            failed = [part for part in known if part.state != DONE]
            self._rule_out(entry, f"{len(failed)} of {len(known)} parts failed: {failed[0].reason}")

    def _divide(self, entry: Entry, kind: Divided) -> None:
        context, board, job = self._context, self._context.board, entry.job
        try:
            shares = kind.divide(self._fitting(job))
        except UnableError as error:
            self._rule_out(entry, str(error))
            return
        parts = [(share, part) for share, parts in enumerate(shares, 1) for part in parts]
        board.write(entry.changed(context.now, parts=len(parts)))
        for number, (share, part) in enumerate(parts):
            made = Job(part_id(job, number), part.kind, pack_value(part.details), job.priority)
            if made.id not in board.entries:
                made = replace(made, model=job.model, share=share)
                board.write(Entry(made, context.now, context.now))

    def _fitting(self, job: Job) -> Sequence[Candidate]:
        fleet = self._context.setup.fleet.values()
        if robots := [robot for robot in fleet if job.model in ("", robot.model)]:
            return robots
        raise UnableError(f"it needs a robot of the model {job.model}")

    def _rule_out(self, entry: Entry, why: str) -> None:
        self._context.board.write(entry.changed(self._context.now, state=IMPOSSIBLE, reason=why))
