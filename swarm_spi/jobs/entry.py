"""A job and its progress, as one value of the shared table.

Any two entries for a job are ordered, and the greater is the later word on it. So robots agree in
whatever order they hear, and a job that has ended never opens again.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from swarm_spi.comms.encoding import LARGEST_VALUE, pack_message, unpack_message
from swarm_spi.jobs.cover import MOST_SPOTS
from swarm_spi.jobs.job import Job

#: The first part of a key in the shared table, whose second is a job's id. Robots write entries.
#: Anyone may write the other two, which the leader carries out and deletes.
ENTRY, REQUEST, CANCEL = "job", "request", "cancel"
#: In rising order. A refused job may be asked for again. Work that was done outranks all else.
STATES = REFUSED, OPEN, IMPOSSIBLE, CANCELLED, DONE = (
    "refused",
    "open",
    "impossible",
    "cancelled",
    "done",
)
#: Bytes of a reason.
LONGEST_REASON = 130


@dataclass(frozen=True, slots=True)
class Entry:
    """Times are seconds on the swarm's clock. Robots are named by id, and 0 is none."""

    job: Job
    accepted_at: float
    changed_at: float
    state: str = OPEN
    version: int = 0
    #: The robot that has the job or has done it, and whether the job must now stay with it.
    robot: int = 0
    committed: bool = False
    #: The leader that gave it to that robot.
    given_by: int = 0
    #: When that robot expects to be done; 0 until it has taken the job up.
    due: float = 0.0
    #: The robot that had the job before, until it says that it has stopped.
    yielding: int = 0
    #: The robot that the job was taken from because it fell silent.
    lost: int = 0
    #: How often a robot has found its way blocked, or has failed at it.
    setbacks: int = 0
    #: For a divided job, the number of its parts.
    parts: int = 0
    #: Why it was not done. On an open job, why the leader doubts that any robot can do it.
    reason: str = ""

    def __post_init__(self) -> None:
        times = self.accepted_at, self.changed_at, self.due, self.job.priority, self.job.at
        is_in_range = self.version < 2**31 and self.parts <= MOST_SPOTS
        if not (self.state in STATES and math.isfinite(sum(times)) and is_in_range):
            raise ValueError("damaged entry")

    @property
    def rank(self) -> tuple[object, ...]:
        """Of two ends of the same kind, the earlier stands."""
        is_ended = self.state not in (REFUSED, OPEN)
        age = -self.changed_at if is_ended else self.version
        return STATES.index(self.state), age, self.committed, self.robot

    def changed(self, now: float, **changes: Any) -> "Entry":
        reason = changes.pop("reason", "").encode()[:LONGEST_REASON].decode(errors="ignore")
        return replace(self, changed_at=now, version=self.version + 1, reason=reason, **changes)

    def released(self, now: float, **changes: Any) -> "Entry":
        """Free for any robot to begin afresh."""
        free = {"robot": 0, "committed": False, "due": 0.0, "lost": 0}
        return self.changed(now, **free | changes)


def is_job_key(key: object) -> bool:
    return isinstance(key, tuple) and len(key) == 2 and key[0] == ENTRY


@lru_cache(maxsize=4096)
def unpack_entry(packed: bytes) -> Entry | None:
    """None if it is damaged. The robots of one process share the result."""
    try:
        return unpack_message(Entry, packed) if len(packed) <= LARGEST_VALUE else None
    except ValueError:
        return None


def is_later(entry: Entry, than: Entry | None) -> bool:
    """Entries of one rank are ordered by their bytes."""
    if than is None or entry is than:
        return than is None
    ours, theirs = entry.rank, than.rank
    return ours > theirs if ours != theirs else pack_message(entry) > pack_message(than)


def merged(entries: Iterable[Entry]) -> dict[str, Entry]:
    """The latest entry for each job."""
    latest: dict[str, Entry] = {}
    for entry in entries:
        if is_later(entry, latest.get(entry.job.id)):
            latest[entry.job.id] = entry
    return latest
