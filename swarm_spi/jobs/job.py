"""A job as a user gives it: in a scenario, a file, an action's goal or the shared table."""

import keyword
import secrets
from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, is_dataclass
from functools import lru_cache
from graphlib import CycleError, TopologicalSorter
from typing import Any

from swarm_spi.comms.encoding import pack_value, unpack_value
from swarm_spi.control.failure import Failure
from swarm_spi.jobs.cover import Cover, Sweep
from swarm_spi.jobs.kinds import Carry, Divided, Go, Kind
from swarm_spi.settings import SettingError, setting
from swarm_spi.settings.schema import build, checked_fields, declared, suggest

#: A swarm refuses a job while it has this many that are open.
MOST_OPEN = 1000
#: Bytes of a packed job. The rest of an entry in the shared table is for its progress.
LARGEST_JOB = 520
#: It stands between a job's id and the number of one of its parts, and in no other id.
PART_MARK = "/"

Kinds = Mapping[str, type[Kind] | type[Divided]]
KINDS: Kinds = {"go": Go, "carry": Carry, "cover": Cover, "sweep": Sweep}


@dataclass(frozen=True)
class JobKeys:
    """The keys that any job may have."""

    id: str | None = setting(
        None,
        "Its name, by which it is known; null for its place in the list.",
        maxLength=40,
    )
    kind: str | None = setting(None, "go, carry, cover or your own; null goes by the other keys.")
    priority: int = setting(0, "Jobs with a higher one go first.", minimum=-1000, maximum=1000)
    after: str | tuple[str, ...] = setting((), "The ids of jobs that must be done first.")
    model: str | None = setting(None, "The model of robot that it needs; null for any.")
    at: float = setting(0.0, "The second at which it comes.", minimum=0, maximum=1e9)

    def __post_init__(self) -> None:
        if self.id and (PART_MARK in self.id or not self.id.isprintable()):
            raise SettingError(("id",), f"must be plain text with no {PART_MARK}, not {self.id!r}")


@dataclass(frozen=True, slots=True)
class Job:
    id: str
    kind: str
    #: The keys of its kind, packed.
    details: bytes
    priority: float = 0.0
    after: tuple[str, ...] = ()
    model: str = ""
    at: float = 0.0
    #: For a part of a divided job, the number of its share, from 1.
    share: int = 0

    @property
    def whole(self) -> str:
        """The id of the job that it is a part of, or nothing."""
        return self.id.rpartition(PART_MARK)[0]

    @property
    def data(self) -> dict[str, Any]:
        """What ``read_job`` makes the same job of."""
        common = {"priority": int(self.priority), "after": self.after, "model": self.model}
        given = {key: value for key, value in common.items() if value}
        return {"id": self.id, "kind": self.kind, **unpack_value(self.details), **given}

    def make(self, kinds: Kinds) -> Kind | Divided:
        """Raises ``ValueError`` if these kinds do not fit it."""
        cls = _class_of(self.kind, kinds)
        fields = deepcopy(_unpacked_fields(cls, self.details))
        try:
            return cls(**fields)
        except SettingError:
            raise
        except Exception as error:
            raise SettingError((), str(Failure.of(error))) from None


@lru_cache(maxsize=4096)
def _unpacked_fields(cls: Any, details: bytes) -> dict[str, Any]:
    """They are checked once for all the robots of a process."""
    return _fields(cls, build(dict[str, Any], unpack_value(details)))


def new_job_id() -> str:
    """For a job that a user has given none. It is drawn at random."""
    return secrets.token_hex(4)


def read_job(data: object, kinds: Kinds, usual_id: str) -> Job:
    """Raises ``SettingError``, keyed from the job down."""
    if not isinstance(data, Mapping):
        raise SettingError((), "a job is a mapping of keys, such as {to: [6, 1]}")
    keys = build(JobKeys, {k: v for k, v in data.items() if k in declared(JobKeys)})
    own = {k: v for k, v in data.items() if k not in declared(JobKeys)}
    kind = keys.kind or ("cover" if "area" in own else "carry" if "from" in own else "go")
    fields = _fields(_class_of(kind, kinds), own)
    after = (keys.after,) if isinstance(keys.after, str) else keys.after
    try:
        details = pack_value({_key_of(name): value for name, value in fields.items()})
    except (TypeError, ValueError) as error:
        raise SettingError((), str(error)) from None
    job_id, model = keys.id or usual_id, keys.model or ""
    job = Job(job_id, kind, details, float(keys.priority), after, model, keys.at)
    if len(job.id.encode()) > 80:
        raise SettingError(("id",), "must take at most 80 bytes")
    if (size := len(details) + len(" ".join([job.id, kind, model, *after]).encode())) > LARGEST_JOB:
        raise SettingError((), f"takes {size:,} bytes; the limit is {LARGEST_JOB}")
    job.make(kinds)
    return job


def read_jobs(listed: Iterable[object], kinds: Kinds, prefix: str = "") -> tuple[Job, ...]:
    """A job with no id gets the prefix and its place in the list, from 1."""
    jobs: dict[str, Job] = {}
    for number, data in enumerate(listed):
        try:
            job = read_job(data, kinds, f"{prefix}{number + 1}")
        except SettingError as error:
            raise error.under(number) from None
        if jobs.setdefault(job.id, job) is not job:
            raise SettingError((number, "id"), f"{job.id} is also another job's id")
    try:
        TopologicalSorter({job.id: job.after for job in jobs.values()}).prepare()
    except CycleError as error:
        circle = error.args[1][::-1]
        problem = f"jobs wait for each other: {' after '.join(circle[:8])}"
        raise SettingError((list(jobs).index(circle[0]), "after"), problem) from None
    return tuple(jobs.values())


def check_predecessors(jobs: Sequence[Job], others: Iterable[str] = ()) -> None:
    """Each job may wait only for these jobs, and for those with the other ids."""
    known = {*others, *(job.id for job in jobs)}
    for number, job in enumerate(jobs):
        if unknown := [one for one in job.after if one not in known]:
            raise SettingError((number, "after"), f"no job has the id {unknown[0]!r}")


def _class_of(kind: str, kinds: Kinds) -> type[Kind] | type[Divided]:
    if kind not in kinds:
        advice = suggest(kind, (name for name in kinds if name != "sweep"))
        raise SettingError(("kind",), f"no kind of job is called {kind[:40]!r}; {advice}")
    cls = kinds[kind]
    if not (isinstance(cls, type) and is_dataclass(cls) and issubclass(cls, Kind | Divided)):
        raise SettingError(("kind",), f"{kind} must be a dataclass that subclasses Kind")
    return kinds[kind]


def _fields(cls: type, keys: Mapping[str, Any]) -> dict[str, Any]:
    """A key that is a word of Python's, such as ``from``, is a field with an underscore."""
    known = [*map(_key_of, declared(cls)), *declared(JobKeys)]
    if unknown := [key for key in keys if key not in known]:
        raise SettingError((str(unknown[0]),), f"unknown key; {suggest(unknown[0], known)}")
    try:
        return checked_fields(cls, {k + "_" * keyword.iskeyword(k): v for k, v in keys.items()})
    except SettingError as error:
        raise SettingError((_key_of(str(error.key[0])), *error.key[1:]), error.problem) from None


def _key_of(field: str) -> str:
    return field[:-1] if field.endswith("_") and keyword.iskeyword(field[:-1]) else field
