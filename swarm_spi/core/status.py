"""What a swarm shows to those who watch it. No robot decides anything from these."""

import json
import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from swarm_spi.common.text import counted
from swarm_spi.geometry import Pose
from swarm_spi.geometry.frames import ORIGIN
from swarm_spi.jobs.controller import CLOCK_REPORT, JOB_REPORT
from swarm_spi.jobs.offers import LATEST_TIME
from swarm_spi.jobs.outcomes import Outcome, Row, outcomes
from swarm_spi.maps import Map
from swarm_spi.roles.status import HeldRole
from swarm_spi.scenario import Scenario
from swarm_spi.settings import supplied

#: Rewards are reported per this many steps, as in Vorobiev and Rovbo (2019).
EPISODE = 100
#: The measures in which simulated wheels give their counts of contacts.
CONTACTS = WALL_CONTACTS, ROBOT_CONTACTS = "wall_contacts", "robot_contacts"
#: The most corners of a path that ``msg/Status.msg`` holds.
MOST_CORNERS = 16


def contacts_in_words(measures: Mapping[str, float]) -> str:
    """Empty unless the measures are those of simulated wheels."""
    if not all(math.isfinite(measures.get(name, math.nan)) for name in CONTACTS):
        return ""
    walls, robots = (round(measures[name]) for name in CONTACTS)
    if not (walls or robots):
        return "no contacts"
    return f"{counted(walls, 'contact')} with walls and {robots} between robots"


@dataclass(frozen=True, slots=True)
class ReportedValue:
    """What a controller has given to ``report``."""

    name: str
    json: str

    @property
    def value(self) -> Any:
        """JSON has no infinity and no NaN, so those are None. So is a value that is damaged."""
        try:
            return json.loads(self.json, parse_constant=lambda _: None)
        except (ValueError, RecursionError):
            return None


@dataclass(frozen=True, slots=True)
class Status:
    """One robot's own account of itself. ``msg/Status.msg`` describes each field."""

    id: int
    name: str
    pose: Pose
    state: str = ""
    leader: int = 0
    parent: int = 0
    children: tuple[int, ...] = ()
    uppers: tuple[int, ...] = ()
    neighbours: tuple[int, ...] = ()
    quality: tuple[float, ...] = ()
    role: str = ""
    subgoal: str = ""
    forecast: float = 0.0
    sharing: bool = False
    step: int = 0
    reward: float = 0.0
    last_rule: str = ""
    stopped: str = ""
    problems: tuple[str, ...] = ()
    learner: str = ""
    controller: str = ""
    role_name: str = ""
    helps: bool = False
    hosted: tuple[str, ...] = ()
    reports: tuple[ReportedValue, ...] = ()
    table_size: int = 0
    table_digest: int = 0
    failure: str = ""
    subgoal_name: str = ""
    path: tuple[float, ...] = ()
    roles: tuple[HeldRole, ...] = ()

    @property
    def learns(self) -> bool:
        """Recordings from before there were controllers name none, and all their robots learn."""
        return bool(self.learner or not self.controller)

    @property
    def why_stopped(self) -> str:
        """As ``stopped``, but with the whole of a failure, which a message cuts short there."""
        return f"its controller has failed: {self.failure}" if self.failure else self.stopped


@dataclass(frozen=True, slots=True)
class Items:
    """The cells that hold one kind of item."""

    name: str
    columns: tuple[int, ...]
    rows: tuple[int, ...]


@dataclass(frozen=True, slots=True)
class ArenaState:
    """The world and the score. ``msg/ArenaState.msg`` describes each field."""

    swarm: str
    step: int
    steps: int
    finished: bool
    radio_range: float
    cell: float
    columns: int
    rows: int
    items: tuple[Items, ...]
    robots: tuple[int, ...]
    rewards: tuple[float, ...]
    episodes: tuple[float, ...]
    down: tuple[int, ...]
    measure_names: tuple[str, ...] = ()
    measures: tuple[float, ...] = ()
    poses: tuple[Pose, ...] = ()
    corner: Pose = ORIGIN
    radii: tuple[float, ...] = ()
    obstacles: tuple[Pose, ...] = ()
    #: It travels once, on a topic of its own.
    map: Map | None = supplied(None)

    def centre(self, column: int, row: int) -> tuple[float, float]:
        """The x and y of a cell's middle."""
        return self.corner.x + (column + 0.5) * self.cell, self.corner.y + (row + 0.5) * self.cell

    @property
    def reward(self) -> float:
        """The mean total per robot."""
        return sum(self.rewards) / max(1, len(self.rewards))

    @property
    def figures(self) -> dict[str, float]:
        """The task's own measures by name."""
        return dict(zip(self.measure_names, self.measures, strict=False))

    def with_truth(self, poses: Iterable[Pose], contacts: Mapping[str, float]) -> "ArenaState":
        """With what only the simulator of robots that drive can know."""
        figures = {**self.figures, **contacts}
        return replace(
            self, poses=tuple(poses), measure_names=tuple(figures), measures=tuple(figures.values())
        )


@dataclass(frozen=True, slots=True)
class Snapshot:
    """The whole swarm at one moment, as far as the watcher has heard."""

    time: float
    #: The world and the score, with the fields of ``msg/ArenaState.msg``.
    arena: ArenaState | None
    #: Each robot's status, with the fields of ``msg/Status.msg``.
    robots: tuple[Status, ...]
    #: For each robot that has fallen silent, the seconds since it was last heard.
    silent: Mapping[int, float] = field(default_factory=dict)
    #: For a result with jobs, the packed keys and values in the robots' copies of the shared table.
    table_rows: Collection[Row] = ()

    @property
    def does_jobs(self) -> bool:
        """Whether any robot runs ``jobs``, or a user's subclass of it."""
        names = ({report.name for report in robot.reports} for robot in self.robots)
        return any(r.controller == "jobs" for r in self.robots) or any(
            {JOB_REPORT, CLOCK_REPORT} <= reported for reported in names
        )

    def jobs(self, scenario: Scenario | None = None) -> list[Outcome]:
        """The scenario's jobs, and the others in ``table_rows``."""
        reports = (one.value for r in self.live for one in r.reports if one.name == CLOCK_REPORT)
        times = (time for time in reports if isinstance(time, int) and 0 <= time < LATEST_TIME)
        now = max(times, default=0)
        names = {robot.id: robot.name for robot in (scenario.roster if scenario else ())}
        names |= {robot.id: robot.name for robot in self.robots}
        return outcomes(self.table_rows, names, now, scenario.job_list if scenario else ())

    @property
    def live(self) -> list[Status]:
        return [robot for robot in self.robots if robot.id not in self.silent]

    @property
    def rewards(self) -> dict[int, float]:
        """Each robot's total. The arena's count, unlike the robot's own, outlasts a reboot."""
        scored = zip(self.arena.robots, self.arena.rewards, strict=False) if self.arena else ()
        return {robot.id: robot.reward for robot in self.robots} | dict(scored)

    @property
    def has_rewards(self) -> bool:
        """Whether rewards are worth showing. Most controllers neither earn nor use them."""
        return any(robot.learns for robot in self.robots) or any(self.rewards.values())

    def table_copies(self) -> list[list[Status]]:
        """The live robots, grouped by equal copies of the shared table, the largest group first.

        It is empty while no robot's table has an entry.
        """
        holders = defaultdict(list)
        for robot in self.live:
            holders[robot.table_digest].append(robot)
        in_use = any(robot.table_size for robot in self.live)
        return sorted(holders.values(), key=len, reverse=True) if in_use else []

    def branches(self) -> dict[int, list[Status]]:
        """The live robots under each one's id; under 0, the root of each tree, largest first.

        Statuses are taken at different moments, so a parent may be missing or the links may loop.
        Every live robot still appears exactly once.
        """
        parents = {robot.id: robot.parent for robot in self.live}
        sizes = dict.fromkeys(parents, 0)
        for robot in parents:
            path = {robot}
            while parents[robot] in parents and parents[robot] not in path:
                path.add(robot := parents[robot])
            parents[robot] = 0
            sizes[robot] += 1
        branches = defaultdict(list)
        for status in {robot.id: robot for robot in self.live}.values():
            branches[parents[status.id]].append(status)
        branches[0].sort(key=lambda root: -sizes[root.id])
        return dict(branches)
