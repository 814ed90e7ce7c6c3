"""One moment of a swarm, checked and arranged for the views."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from operator import attrgetter
from typing import Any

from swarm_spi.common.text import plain
from swarm_spi.core.listings import Listings, RuleRequest, RuleTable, TableCopy
from swarm_spi.core.status import ArenaState, Snapshot, Status
from swarm_spi.geometry import Pose
from swarm_spi.inspector.role_rows import RoleGroup, role_groups
from swarm_spi.jobs.outcomes import Outcome

#: Any number beyond this is nonsense from the network, and would overflow Qt's coordinates.
LARGEST_NUMBER = 1e12
#: More pruned links than this hide everything else in a picture.
MOST_PRUNED = 80

_TEXT_FIELDS = [each.name for each in fields(Status) if each.type is str]
_texts = attrgetter(*_TEXT_FIELDS)


@dataclass(frozen=True)
class Frame:
    """In its snapshot, every number is finite, and every text but the reports is plain."""

    snapshot: Snapshot
    listings: Listings = field(default_factory=dict)

    @classmethod
    def of(cls, snapshot: Snapshot, listings: Listings | None = None) -> "Frame":
        robots = {robot.id: _checked(robot) for robot in snapshot.robots if robot.id}
        arena = snapshot.arena and _checked_arena(snapshot.arena)
        silent = {i: age for i, age in snapshot.silent.items() if i in robots}
        ordered = tuple(robots[i] for i in sorted(robots))
        return cls(Snapshot(snapshot.time, arena, ordered, silent), listings or {})

    @property
    def time(self) -> float:
        return self.snapshot.time

    @cached_property
    def robots(self) -> dict[int, Status]:
        return {robot.id: robot for robot in self.snapshot.robots}

    @cached_property
    def children(self) -> dict[int, list[int]]:
        """The ids under each live robot; under 0, the roots, that of the largest tree first."""
        return {i: [robot.id for robot in below] for i, below in self.snapshot.branches().items()}

    @cached_property
    def parents(self) -> dict[int, int]:
        return {child: parent for parent, below in self.children.items() for child in below}

    @cached_property
    def uplinks(self) -> dict[int, float | None]:
        """For each robot that has a parent, the share of the parent's beacons that it hears."""
        return {i: self.quality(i, parent) for i, parent in self.parents.items() if parent}

    @cached_property
    def role_groups(self) -> list[RoleGroup]:
        return role_groups(self.snapshot)

    @cached_property
    def step(self) -> int:
        arena = self.snapshot.arena
        return arena.step if arena else max((r.step for r in self.snapshot.robots), default=0)

    @cached_property
    def reward(self) -> float:
        """The mean total per robot."""
        if self.snapshot.arena:
            return self.snapshot.arena.reward
        return sum(robot.reward for robot in self.snapshot.robots) / max(1, len(self.robots))

    @cached_property
    def has_forecasts(self) -> bool:
        """Not every learner makes them."""
        return any(robot.forecast for robot in self.snapshot.robots)

    @cached_property
    def has_rewards(self) -> bool:
        return self.snapshot.has_rewards

    @property
    def finished(self) -> bool:
        return bool(self.snapshot.arena and self.snapshot.arena.finished)

    @property
    def unheard(self) -> list[int]:
        """The ids of the arena's robots that have not been heard at all."""
        arena = self.snapshot.arena
        return [robot for robot in arena.robots if robot not in self.robots] if arena else []

    def reward_of(self, robot: int) -> float:
        """One entry of ``Snapshot.rewards``, without working out the others."""
        arena = self.snapshot.arena
        if arena and robot in arena.robots[: len(arena.rewards)]:
            return arena.rewards[arena.robots.index(robot)]
        return self.robots[robot].reward

    def rules_of(self, robot: int) -> RuleTable | None:
        listing = self.listings.get(RuleRequest(robot))
        return listing if isinstance(listing, RuleTable) else None

    def table_of(self, robot: int) -> TableCopy | None:
        """A copy that equals the robot's, whoever gave it, or else the latest that has come."""
        copies = [copy for copy in reversed([*self.listings.values()]) if type(copy) is TableCopy]
        equal = [copy for copy in copies if copy.digest == self.robots[robot].table_digest]
        return next(iter(equal or copies), None)

    def jobs(self) -> list[Outcome]:
        """From the latest copy of the shared table that has come, and any that is still true."""
        copies = [copy for copy in self.listings.values() if type(copy) is TableCopy]
        held = {robot.table_digest for robot in self.snapshot.robots}
        rows = set().union(*(c.packed for c in copies if c is copies[-1] or c.digest in held))
        return replace(self.snapshot, table_rows=rows).jobs()

    def name(self, robot: int) -> str:
        return self.robots[robot].name if robot in self.robots else f"#{robot}"

    def leads(self, robot: int) -> bool:
        return robot in self.parents and self.robots[robot].leader == robot

    def subtree(self, root: int) -> list[int]:
        """The root and everyone under it, parents before their children."""
        found = [root]
        for robot in found:
            found.extend(self.children.get(robot, ()))
        return found

    def path_up(self, robot: int) -> set[int]:
        """The robot and all those above it."""
        path = set()
        while robot:
            path.add(robot)
            robot = self.parents.get(robot, 0)
        return path

    def quality(self, robot: int, neighbour: int) -> float | None:
        """The share of the neighbour's beacons that the robot hears."""
        status = self.robots[robot]
        rated = status.neighbours[: len(status.quality)]
        return status.quality[rated.index(neighbour)] if neighbour in rated else None

    def pruned(self, robot: int) -> Iterator[int]:
        """The robot's live neighbours that are neither its parent nor its children."""
        parents = self.parents
        for other in self.robots[robot].neighbours if robot in parents else ():
            if other not in (robot, parents[robot]) and parents.get(other, robot) != robot:
                yield other

    def pruned_links(self, most: float = math.inf) -> list[tuple[int, int]] | None:
        """Each pruned link once, or None if there are more than ``most``."""
        links: set[tuple[int, int]] = set()
        for robot in self.parents:
            links.update((min(robot, other), max(robot, other)) for other in self.pruned(robot))
            if len(links) > most:
                return None
        return sorted(links)


def finite(number: float) -> float:
    return number if abs(number) < LARGEST_NUMBER else 0.0


def share(number: float) -> float:
    return min(1.0, number) if number > 0 else 0.0


def _checked(robot: Status) -> Status:
    pose = robot.pose
    numbers = pose.x, pose.y, pose.yaw, robot.reward, robot.forecast, sum(robot.quality)
    printable = "".join(_texts(robot) + robot.problems + robot.hosted).isprintable()
    if robot.name and printable and sum(map(abs, numbers)) < LARGEST_NUMBER:
        return robot
    texts: dict[str, Any] = dict(zip(_TEXT_FIELDS, map(plain, _texts(robot)), strict=True))
    texts["name"] = texts["name"] or f"#{robot.id}"
    return replace(
        robot,
        **texts,
        pose=Pose(finite(pose.x), finite(pose.y), finite(pose.yaw)),
        quality=tuple(map(share, robot.quality)),
        forecast=finite(robot.forecast),
        reward=finite(robot.reward),
        problems=tuple(map(plain, robot.problems)),
        hosted=tuple(map(plain, robot.hosted)),
    )


def _checked_arena(arena: ArenaState) -> ArenaState:
    return replace(
        arena,
        swarm=plain(arena.swarm),
        radio_range=abs(finite(arena.radio_range)),
        cell=abs(finite(arena.cell)),
        corner=Pose(finite(arena.corner.x), finite(arena.corner.y)),
        obstacles=tuple(Pose(finite(at.x), finite(at.y)) for at in arena.obstacles),
        radii=tuple(abs(finite(radius)) for radius in arena.radii),
        items=tuple(replace(items, name=plain(items.name)) for items in arena.items),
        rewards=tuple(map(finite, arena.rewards)),
        episodes=tuple(map(finite, arena.episodes)),
    )
