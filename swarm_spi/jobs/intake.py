"""The leader's taking in of jobs: from the scenario when they are due, and from requests."""

from collections import deque
from dataclasses import replace

from swarm_spi.jobs.context import Context
from swarm_spi.jobs.entry import CANCEL, CANCELLED, OPEN, REFUSED, REQUEST, Entry
from swarm_spi.jobs.job import MOST_OPEN, Job, read_job

#: Seconds for which a request may wait for a job that it names, which may still be on its way.
REQUEST_TIMEOUT = 20.0
#: Seconds for which a request outlasts its intake, in case the leader dies before its entry is out.
SPREADING_TIME = 15.0
#: How many jobs that have ended are remembered, besides the scenario's. With the open ones and a
#: file's worth of requests, they fit the shared table.
MOST_ENDED = 2000
FULL = f"the swarm has {MOST_OPEN:,} open jobs, which is the limit"


class Intake:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._coming = deque(sorted(context.setup.jobs, key=lambda job: job.at))
        self._scenario_jobs = {job.id: job for job in self._coming}
        self._waiting_since: dict[tuple[str, str], float] = {}

    def step(self) -> None:
        context, board, coming = self._context, self._context.board, self._coming
        is_due = coming and coming[0].at <= context.now
        if not (is_due or board.requests):
            return
        room = MOST_OPEN - sum(not entry.job.whole for entry in board.open.values())
        while coming and coming[0].at <= context.now and room > 0:
            if (job := coming.popleft()).id not in board.entries:
                board.write(Entry(job, context.now, context.now))
                room -= 1
        since = {key: self._waiting_since.get(key, context.now) for key in board.requests}
        self._waiting_since = since
        for key, data in sorted(board.requests.items(), key=lambda item: item[0][0] == CANCEL):
            may_wait = context.now - since[key] < REQUEST_TIMEOUT
            before = len(board.open)
            if key[0] == REQUEST:
                is_settled = self._take_in(key[1], data, room > 0, may_wait)
            else:
                is_settled = self._cancel(key[1]) or not may_wait
            room -= len(board.open) - before
            if is_settled:
                board.dismiss(key)

    def forget_old(self) -> None:
        board = self._context.board
        if len(board.entries) - len(board.open) <= MOST_ENDED:
            return
        needed = {one for e in board.open.values() for one in (e.job.id, *e.job.after)}
        needed |= {job_id for _, job_id in board.requests}
        ended = [
            entry
            for job_id, entry in board.entries.items()
            if not (job_id in needed or job_id in self._scenario_jobs or entry.job.whole in needed)
        ]
        for entry in sorted(ended, key=lambda entry: entry.changed_at)[:-MOST_ENDED]:
            board.forget(entry.job.id)

    def _take_in(self, job_id: str, data: object, has_room: bool, may_wait: bool) -> bool:
        """Say whether the request has been dealt with."""
        context, board, now = self._context, self._context.board, self._context.now
        known = board.entries.get(job_id)
        if self._is_known(job_id):
            return not known or now - known.accepted_at > SPREADING_TIME
        try:
            named = data | {"id": job_id} if isinstance(data, dict) else data
            job, refusal = replace(read_job(named, context.kinds, job_id), at=0.0), ""
        except ValueError as error:
            job, refusal = Job(job_id, "", b"\x80"), str(error)
        if unknown := [one for one in job.after if not self._is_known(one)]:
            if may_wait:
                return False
            refusal = f"no job has the id {unknown[0]!r}"
        entry = Entry(job, now, now, version=known.version if known else 0)
        if refusal := refusal or ("" if has_room else FULL):
            entry = entry.changed(now, state=REFUSED, reason=refusal)
        board.write(entry)
        return bool(refusal)

    def _is_known(self, job_id: str) -> bool:
        entry = self._context.board.entries.get(job_id)
        return job_id in self._scenario_jobs or bool(entry and entry.state != REFUSED)

    def _cancel(self, job_id: str) -> bool:
        board, now, coming = self._context.board, self._context.now, self._scenario_jobs.get(job_id)
        entry = board.entries.get(job_id) or (coming and Entry(coming, now, now))
        if entry and entry.state == OPEN:
            board.write(entry.changed(now, state=CANCELLED))
        return entry is not None
