"""A robot as its controller sees it. What it knows of other robots has come over the radio."""

import json
import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from random import Random
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from swarm_spi.common.errors import SwarmError
from swarm_spi.comms.encoding import plain_data, unpack_value
from swarm_spi.comms.link import Link
from swarm_spi.comms.messages import Message, Messages
from swarm_spi.comms.neighbours import NeighbourTable
from swarm_spi.comms.radio import RadioSettings
from swarm_spi.comms.table import TableView
from swarm_spi.control.stepping import Percept, PerceptSource
from swarm_spi.geometry import Pose, Velocity
from swarm_spi.geometry.frames import ORIGIN, Points, wrap
from swarm_spi.hierarchy import Member
from swarm_spi.hierarchy.values import Total, Values
from swarm_spi.learning import Range
from swarm_spi.maps import Map
from swarm_spi.motion.commands import GoTo, Navigation, Twist
from swarm_spi.motion.profile import Profile

#: The bounds in ``msg/Status.msg`` and ``msg/ReportedValue.msg``.
MOST_REPORTS, LONGEST_REPORT_NAME, LONGEST_REPORT = 32, 32, 1024
#: Numbers below this can be multiplied with each other, and stay finite.
LARGEST_NUMBER = 1e100

_to_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=plain_data).encode


class Neighbour(NamedTuple):
    """A robot within radio range, as of the last beacon that arrived from it."""

    id: int
    pose: Pose
    velocity: Velocity
    #: Metres from this robot.
    distance: float
    #: Radians anticlockwise from this robot's heading.
    bearing: float
    #: Seconds since that beacon arrived.
    age: float
    #: Where it is by now if it has kept that velocity, as x + iy.
    position: complex


class Heard(NamedTuple):
    """The last value that a neighbour sent on some channel."""

    neighbour: Neighbour
    value: Any
    #: Ticks since it was sent. It is 1 for a message that has just come.
    ticks: int


@dataclass(frozen=True, eq=False)
class LaserScan:
    """One turn of the lidar."""

    #: Metres along each beam to what it hit, or infinity if it hit nothing.
    ranges: NDArray[np.float64]
    #: Each beam's direction, in radians anticlockwise from the robot's heading.
    angles: NDArray[np.float64]

    @property
    def points(self) -> Points:
        """What the beams hit, each as x + iy with x ahead of the lidar and y to its left."""
        hit = np.isfinite(self.ranges)
        return self.ranges[hit] * np.exp(1j * self.angles[hit])


class RobotView:
    """The ``robot`` that a controller's ``step`` is given: what it knows, and its radio."""

    def __init__(
        self,
        name: str,
        radio: RadioSettings,
        profile: Profile,
        random: Random,
        stepper: PerceptSource,
        neighbours: NeighbourTable,
        messages: Messages,
        table: TableView,
        member: Member | None,
        values: Values | None,
        floor_map: Map | None,
    ) -> None:
        #: Its number and its name in the scenario.
        self.id, self.name = neighbours.id, name
        #: Seconds for which the controller has run, counted in ticks.
        self.time = 0.0
        #: Where the robot believes it is, and how it has been moving.
        self.pose, self.velocity = ORIGIN, Velocity(0.0, 0.0)
        #: The radius of the circle that it sweeps as it turns, and its top speed.
        self.radius, self.max_speed = profile.radius, profile.max_speed
        #: Metres within which robots hear each other, and seconds between two ticks.
        self.radio_range, self.period = radio.range, 1 / radio.rate
        #: The floor's ``Map``, or None if the task has none.
        self.map = floor_map
        #: How the last ``GoTo`` is getting on, such as ``"under way"`` or ``"arrived"``.
        self.navigation: Navigation = "idle"
        #: The last goal from RViz, or None.
        self.goal: GoTo | None = None
        #: The velocity that another node asks for now.
        self.external: Twist | None = None
        #: The share of the battery's usable charge that is left, if the base measures it.
        self.battery: float | None = None
        #: In a task with behaviours, where the nearest item of each kind in sight is, as x + iy.
        self.seen: dict[str, complex] = {}
        #: A body that has a lidar replaces this.
        self.read_scan: Callable[[], LaserScan | None] = lambda: None
        #: This robot's own generator, drawn from the scenario's seed.
        self.random = random
        #: The dict that the whole swarm shares.
        self.table = table
        #: What ``report`` was last given under each name, as JSON.
        self.reports: dict[str, str] = {}
        self._rate, self._stepper, self._neighbours = radio.rate, stepper, neighbours
        self._messages, self._arrivals = messages, messages.subscribe()
        self._member, self._values = member, values
        self._inbox: dict[str, list[Message]] = {}
        #: For each channel that ``latest`` was asked about, each sender's value and its tick.
        self._latest: dict[str, dict[int, tuple[Any, int]]] = {}
        self._listed: tuple[int, Pose, list[Neighbour]] | None = None
        self._scope, self._ticks = "", 0

    @property
    def position(self) -> complex:
        """Where it believes it is, as x + iy."""
        return complex(self.pose.x, self.pose.y)

    @property
    def floor(self) -> Map:
        """The same as ``map``, but it raises an error if the task has no floor."""
        if not self.map:
            raise SwarmError("this controller drives, so it needs a task that has a floor")
        return self.map

    @property
    def neighbours(self) -> list[Neighbour]:
        """A ``Neighbour`` for each robot that it has lately heard, in order of id."""
        moment = self._neighbours.now, self.pose
        if not (self._listed and self._listed[:2] == moment):
            links = sorted(self._neighbours.heard, key=lambda link: link.id)
            self._listed = *moment, list(filter(None, map(self._neighbour, links)))
        return list(self._listed[2])

    @property
    def reception(self) -> float:
        """The share of its neighbours' beacons that has lately arrived."""
        return self._neighbours.reception

    @property
    def scan(self) -> LaserScan | None:
        """The latest ``LaserScan``, or None if the body has no lidar or none has come yet."""
        return self.read_scan()

    @property
    def leader(self) -> int | None:
        """The id of its group's leader, or None if there is none."""
        return self._member.leader if self._member else None

    @property
    def parent(self) -> int | None:
        """The id of the robot above it in the tree. A leader has None."""
        return self._member.parent if self._member else None

    @property
    def children(self) -> tuple[int, ...]:
        """The ids of the robots directly below it in the tree."""
        return self._member.children if self._member else ()

    @property
    def is_leader(self) -> bool:
        """Whether this robot leads its group."""
        return self.leader == self.id

    def send(self, channel: str, value: object, to: int | None = None) -> None:
        """Send a value to every neighbour, or to the one with that id. It may be lost."""
        self._messages.send(self._scoped(channel), value, to)

    def inbox(self, channel: str) -> list[Message]:
        """Each ``Message`` that has come on that channel since the last step."""
        return list(self._inbox.get(self._scoped(channel), ()))

    def latest(self, channel: str, kind: Any = None) -> list[Heard]:
        """A ``Heard`` with each neighbour's last value on that channel, in order of id.

        With ``kind``, a ``NamedTuple`` of numbers, values come as that. Any other is left out.
        """
        if (scoped := self._scoped(channel)) not in self._latest:
            self._latest[scoped] = {m.sender: (m.value, self._ticks) for m in self.inbox(channel)}
        kept, heard = self._latest[scoped], []
        for neighbour in self.neighbours:
            if neighbour.id in kept:
                value, tick = kept[neighbour.id]
                if (ticks := self._ticks - tick + 1) <= self._neighbours.timeout:
                    if not kind:
                        heard.append(Heard(neighbour, value, ticks))
                    elif _fits(kind, value):
                        heard.append(Heard(neighbour, kind(*value), ticks))
        return heard

    def publish(self, topic: str, value: object) -> None:
        """Put this robot's value for that topic into the shared table. None takes it out."""
        if value is None:
            self.table.pop((self._scoped(topic), self.id), None)
        else:
            self.table[self._scoped(topic), self.id] = value

    def published(self, topic: str, kind: Any = None) -> dict[int, Any]:
        """What each robot of the swarm has published, by id. ``kind`` is as for ``latest``."""
        packed = self.table.by_id(self._scoped(topic)).items()
        if not kind:
            return {robot: unpack_value(value) for robot, value in packed}
        return {robot: one for robot, value in packed if (one := _as_kind(kind, value)) is not None}

    @contextmanager
    def scope(self, name: str) -> Iterator[None]:
        """Within it, the name of each channel, topic and report begins with ``name`` and a dot."""
        outer, self._scope = self._scope, f"{self._scope}{name}."
        try:
            yield
        finally:
            self._scope = outer

    def announce(self, name: str, value: float) -> None:
        """As the leader, tell the whole group a number. NaN withdraws the name."""
        self._tree_values().announce(name, value)

    def contribute(self, name: str, value: float) -> None:
        """Set this robot's part in a total. NaN withdraws it."""
        self._tree_values().contribute(name, value)

    @property
    def announced(self) -> dict[str, float]:
        """What the leader has announced."""
        return dict(self._values.announced) if self._values else {}

    @property
    def totals(self) -> dict[str, Total]:
        """The ``Total`` of each name, over this robot and all below it in the tree."""
        return dict(self._values.totals) if self._values else {}

    @property
    def ready(self) -> bool:
        """Whether a new percept has come, and no ``Move`` has answered it yet."""
        return self._stepper.ready

    @property
    def percept(self) -> Percept | None:
        """What the task's sensors gave after the last step, with its reward."""
        return self._stepper.percept

    @property
    def sensors(self) -> dict[str, str | float]:
        """The sensors by name, as in ``{"ahead": "food"}``. Empty until the first percept."""
        values = self.percept.observation if self.percept else ()
        sensors = zip(self._stepper.spaces.sensors, values, strict=False)
        return {s.name: v if isinstance(s.values, Range) else s.values[v] for s, v in sensors}

    def report(self, name: str, value: object) -> None:
        """Show a value in the status, the inspector, the trace and the result, until replaced."""
        name = self._scoped(name)
        if not (isinstance(name, str) and 0 < len(name.encode()) <= LONGEST_REPORT_NAME):
            raise ValueError(f"a report's name is text of 1 to {LONGEST_REPORT_NAME} bytes")
        if name not in self.reports and len(self.reports) >= MOST_REPORTS:
            raise ValueError(f"a robot reports at most {MOST_REPORTS} names")
        if len((text := _to_json(value)).encode()) > LONGEST_REPORT:
            raise ValueError(f"a report takes at most {LONGEST_REPORT} bytes as JSON")
        self.reports[name] = text

    def withdraw(self, name: str) -> None:
        """Stop showing that report."""
        self.reports.pop(self._scoped(name), None)

    def advance(self) -> None:
        """Prepare for the controller's next step. The robot calls this, and a controller never."""
        self.time = self._ticks / self._rate
        self._ticks += 1
        if self.table.held:
            self.table.catch_up()
        if self._arrivals or self._inbox:
            self._inbox = defaultdict(list)
            for _ in range(len(self._arrivals)):
                message = self._arrivals.popleft()
                self._inbox[message.channel].append(message)
                if (kept := self._latest.get(message.channel)) is not None:
                    kept[message.sender] = message.value, self._ticks

    def _scoped(self, name: str) -> str:
        return self._scope + name if self._scope else name

    def _neighbour(self, link: Link) -> Neighbour | None:
        if not (packet := link.packet):
            return None
        east, north = packet.x - self.pose.x, packet.y - self.pose.y
        age = max(0, self._neighbours.now - 1 - link.heard_at) / self._rate
        return Neighbour(
            link.id,
            Pose(packet.x, packet.y, packet.yaw),
            Velocity(packet.vx, packet.vy),
            math.hypot(east, north),
            wrap(math.atan2(north, east) - self.pose.yaw),
            age,
            complex(packet.x, packet.y) + complex(packet.vx, packet.vy) * (age + self.period),
        )

    def _tree_values(self) -> Values:
        if not self._values:
            raise ValueError("values travel along the tree, and this scenario's hierarchy is off")
        return self._values


@lru_cache(maxsize=8192)
def _as_kind(kind: Any, packed: bytes) -> Any:
    """None if it does not fit. The robots of one process share the result."""
    value = unpack_value(packed)
    return kind(*value) if _fits(kind, value) else None


def _fits(kind: Any, value: object) -> bool:
    """Whether the value has a finite number for each field of that ``NamedTuple``."""
    if not (isinstance(value, list) and len(value) == len(kind._fields)):
        return False
    try:
        return sum(map(abs, value)) < LARGEST_NUMBER
    except TypeError:
        return False
