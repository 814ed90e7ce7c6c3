"""What all the parts of one robot's ``Jobs`` controller share."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from numbers import Real

from swarm_spi.hierarchy import Member
from swarm_spi.jobs.board import Board
from swarm_spi.jobs.candidate import Candidate, UnableError, guarded, point_of
from swarm_spi.jobs.job import Job, Kinds
from swarm_spi.jobs.kinds import Divided, Kind
from swarm_spi.jobs.offers import LATEST_TIME, OfferRelay

#: Ticks. It is less than the shortest silence after which a neighbour is given up.
JUST_NOW = 3


@dataclass(frozen=True)
class Setup:
    """What every robot knows from the scenario."""

    #: By id, the robots that do jobs, each on its start.
    fleet: Mapping[int, Candidate]
    jobs: Sequence[Job]
    #: Seconds in a tick, and metres of the radio's range.
    tick: float
    radio_range: float


@dataclass
class Context:
    setup: Setup
    kinds: Kinds
    member: Member
    relay: OfferRelay
    board: Board
    #: This robot as it is now.
    me: Candidate
    _made: dict[str, tuple[Job, Kind | Divided, list[complex]]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.board.on_end.append(lambda job_id: self._made.pop(job_id, None))

    @property
    def now(self) -> float:
        return self.relay.now

    def hears(self, robot: int) -> bool:
        """Whether a beacon of that robot has just come."""
        table = self.member.neighbour_table
        return any(one.id == robot and table.now - one.heard_at <= JUST_NOW for one in table.heard)

    def kind_of(self, job: Job) -> Kind | Divided:
        """An instance for forecasts, which is never stepped."""
        return self._known(job)[1]

    def places_of(self, job: Job) -> list[complex]:
        return self._known(job)[2]

    def attempt(self, job: Job) -> Kind:
        """A new instance to work with."""
        kind = self._make(job)
        return kind if isinstance(kind, Kind) else _Unreadable("it must be divided")

    def approach(self, job: Job, robot: Candidate) -> float:
        """Raises ``UnableError`` if that robot cannot do the job, whatever its battery."""
        kind = self.kind_of(job)
        if job.model not in ("", robot.model):
            raise UnableError(f"it needs a robot of the model {job.model}")
        if not isinstance(kind, Kind):
            raise UnableError("it must be divided")
        return seconds_by(kind.approach, robot)

    def _known(self, job: Job) -> tuple[Job, Kind | Divided, list[complex]]:
        made = self._made.get(job.id)
        if not made or (made[0] is not job and made[0] != job):
            kind = self._make(job)
            made = self._made[job.id] = job, kind, points_of(kind)
        return made

    def _make(self, job: Job) -> Kind | Divided:
        try:
            return job.make(self.kinds)
        except ValueError as error:
            return _Unreadable(str(error))


def seconds_by(forecast: Callable[[Candidate], float], robot: Candidate) -> float:
    seconds: object = guarded(forecast, robot)
    if not (isinstance(seconds, (float, Real)) and 0 <= float(seconds) < LATEST_TIME):
        raise UnableError(f"its forecast is {seconds!r:.40}")
    return float(seconds)


def points_of(kind: Kind | Divided | None) -> list[complex]:
    """Its places."""
    with suppress(UnableError):
        if isinstance(kind, Kind):
            return guarded(lambda: list(map(point_of, kind.places())))
    return []


@dataclass
class _Unreadable(Kind):
    """A job that another robot has taken in, but that this one's kinds do not fit."""

    why: str

    def forecast(self, robot: Candidate) -> float:
        raise UnableError(self.why)

    def step(self, robot: object) -> None:
        raise UnableError(self.why)
