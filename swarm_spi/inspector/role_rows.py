"""The hierarchy of roles, put together from what each robot says of the roles that it holds.

Statuses are taken at different moments and some are missing, so a role may have no holder or
several, and a superior may disagree with its subordinate. That disagreement is what shows a
request on its way down, or a result on its way up.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from swarm_spi.common.text import plain
from swarm_spi.core.status import Snapshot, Status
from swarm_spi.roles.status import ASKED, FAILED, HOLDING, REACHED, HeldRole

#: The state of a role that no robot holds.
VACANT = "vacant"
RESULTS = REACHED, HOLDING, FAILED

_Holdings = dict[str, list[tuple[Status, HeldRole]]]


@dataclass(frozen=True, slots=True)
class RoleRow:
    """One role. Its texts are plain."""

    name: str
    goal: str
    depth: int
    #: The place of its superior's row, or None for a root.
    superior: int | None
    #: Robots' ids. There are several holders only while the role changes hands.
    holders: tuple[int, ...]
    helpers: tuple[int, ...]
    #: One of the states of ``HeldRole``, or ``VACANT``.
    state: str
    #: Its own plan, and how many steps of that are done.
    plan: tuple[str, ...]
    step: int
    hops: int
    #: Whether its superior has made a request that it has not yet heard.
    request_on_way: bool
    #: Whether it has reported a result that its superior has not yet heard.
    result_on_way: bool

    @property
    def has_request(self) -> bool:
        return self.request_on_way or self.state == ASKED

    @property
    def has_result(self) -> bool:
        return self.state in RESULTS and not self.request_on_way


@dataclass(frozen=True, slots=True)
class RoleGroup:
    """The roles of one group of robots, each superior followed by all that are below it."""

    robots: tuple[Status, ...]
    rows: tuple[RoleRow, ...]

    def working_as(self, role: str) -> list[Status]:
        return [robot for robot in self.robots if robot.role == role]


def role_groups(snapshot: Snapshot) -> list[RoleGroup]:
    """Each group that has parted runs the roles for itself. The largest comes first.

    Robots whose tree has nobody in the root role, as during an election, count with the first.
    """
    if not any(robot.roles for robot in snapshot.live):
        return []
    branches = snapshot.branches()
    groups: list[list[Status]] = []
    strays: list[Status] = []
    for root in branches[0]:
        tree = [root]
        for robot in tree:
            tree += branches.get(robot.id, ())
        if any(not role.superior for robot in tree for role in robot.roles):
            groups.append(tree)
        else:
            strays += tree
    first, *others = groups or [[]]
    return [RoleGroup(tuple(each), tuple(_rows(each))) for each in (first + strays, *others)]


def _rows(robots: list[Status]) -> Iterator[RoleRow]:
    holdings: _Holdings = defaultdict(list)
    helpers = defaultdict(list)
    for robot in robots:
        for role in robot.roles:
            holdings[role.name].append((robot, role))
        if robot.helps:
            helpers[robot.role_name].append(robot.id)
    roles = {name: held[0][1] for name, held in holdings.items()}
    places: dict[str, int] = {}
    for name, superior, depth in _outline(roles):
        places[name] = len(places)
        role = roles.get(name, HeldRole(name, "", state=VACANT))
        request_on_way, result_on_way = _on_way(role, roles.get(superior) if depth else None)
        yield RoleRow(
            plain(name),
            plain(role.goal),
            depth,
            places[superior] if depth else None,
            tuple(robot.id for robot, _ in holdings[name]),
            tuple(helpers[name]),
            plain(role.state),
            tuple(map(plain, role.plan)),
            role.step,
            role.hops,
            request_on_way,
            result_on_way,
        )


def _outline(roles: dict[str, HeldRole]) -> Iterator[tuple[str, str, int]]:
    """Each role that is held or named, once, with its superior and its depth."""
    below = {name: list(role.subordinates) for name, role in roles.items()}
    for name in sorted(roles):
        below.setdefault(roles[name].superior, []).append(name)
    tops = below.pop("", [])
    tops += [name for name in below if name not in roles]
    # Any role that is left after those is in a loop, or under one.
    waiting, seen = [(name, "", 0) for name in reversed([*tops, *roles])], set()
    while waiting:
        name, superior, depth = waiting.pop()
        if name not in seen:
            seen.add(name)
            yield name, superior, depth
            branches = dict.fromkeys(below.get(name, ()))
            waiting += [(branch, name, depth + 1) for branch in reversed(branches)]


def _on_way(role: HeldRole, superior: HeldRole | None) -> tuple[bool, bool]:
    """Whether the superior waits for a request to arrive, and whether for a result."""
    if not (superior and superior.state == ASKED):
        return False, False
    if superior.plan[superior.step : superior.step + 1] != (role.name,):
        return False, False
    has_heard = role.request >= superior.attempt and role.state in (ASKED, *RESULTS)
    return not has_heard, has_heard and role.state != ASKED
