"""Who holds which role under ``strict_roles``: each holder appoints its children in the tree.

Each robot tells its parent which branches would fit whole into its subtree, so a parent needs only
to match branches to children. A child keeps its branch for as long as it remains a child,
unless reassigning it makes more branches fit.
"""

from collections.abc import Mapping, Sequence

from swarm_spi.hierarchy import Member
from swarm_spi.roles.messages import Appointments, RoleState
from swarm_spi.roles.tree import ROOT, RoleSet, RoleTree

#: A vacant branch is kept this long for its last holder, which may be slower than the others to
#: follow a new leader.
VACANCY_TICKS = 3
#: Branches are reassigned only when a better matching has existed for this long.
REASSIGN_TICKS = 10

#: The child that holds each branch.
Holders = dict[int, int]


def match(branches: Sequence[int], fits: Mapping[int, RoleSet], holders: Holders) -> Holders:
    """A maximum matching of branches to the children that they fit, grown from ``holders``."""
    holding = {child: branch for branch, child in holders.items() if fits[child] >> branch & 1}

    def place(branch: int, tried: set[int]) -> bool:
        for child in sorted(fits, key=holding.__contains__):
            if fits[child] >> branch & 1 and child not in tried:
                tried.add(child)
                if child not in holding or place(holding[child], tried):
                    holding[child] = branch
                    return True
        return False

    for branch in branches:
        if branch not in holding.values():
            place(branch, set())
    return {branch: child for child, branch in holding.items()}


def fitting(tree: RoleTree, fits: Mapping[int, RoleSet]) -> RoleSet:
    """The roles that a robot could hold with nothing to host, given what fits its children."""
    return sum(
        1 << role
        for role, branches in enumerate(tree.branches)
        if len(branches) <= len(fits) and len(match(branches, fits, {})) == len(branches)
    )


class RoleAssigner:
    def __init__(self, branches: Sequence[int]) -> None:
        self.holders: Holders = {}
        self._branches = branches
        self._ticks_vacant = self._ticks_improvable = 0

    def update(self, reports: Mapping[int, Appointments]) -> None:
        """Advance by one tick, given the latest message from each child."""
        holders = {branch: child for branch, child in self.holders.items() if child in reports}
        for child, report in reports.items():
            if report.held in self._branches and child not in holders.values():
                holders.setdefault(report.held, child)
        fits = {child: report.fits for child, report in reports.items()}
        spare = len(holders) < min(len(self._branches), len(reports))
        self._ticks_vacant = self._ticks_vacant + 1 if spare else 0
        if self._ticks_vacant > VACANCY_TICKS:
            holders = self._fill(holders, fits)
        fitted = sum(fits[child] >> branch & 1 for branch, child in holders.items())
        better = match(self._branches, fits, holders) if fitted < len(holders) else {}
        self._ticks_improvable = self._ticks_improvable + 1 if len(better) > fitted else 0
        self.holders = (
            self._fill(better, fits) if self._ticks_improvable > REASSIGN_TICKS else holders
        )

    def _fill(self, holders: Holders, fits: Mapping[int, RoleSet]) -> Holders:
        """Give vacant branches to spare children: first where they fit, then by their capacity."""
        spare = {child: fits[child] for child in fits if child not in holders.values()}
        holders = holders | match([b for b in self._branches if b not in holders], spare, {})
        rest = [child for child in spare if child not in holders.values()]
        rest.sort(key=lambda child: -fits[child].bit_count())
        return holders | dict(
            zip((b for b in self._branches if b not in holders), rest, strict=False)
        )


class Appointer:
    """One robot's part. The leader takes the root, if every role can have a robot of its own."""

    def __init__(self, tree: RoleTree, member: Member) -> None:
        self._tree, self._member = tree, member
        self._assigner = RoleAssigner(())
        self._child_fits: dict[int, RoleSet] = {}
        self._fits = fitting(tree, {})
        self._last_held = self._ticks_unconfirmed = 0
        self.role: int | None = None

    @property
    def is_misfit(self) -> bool:
        """Whether this robot leads a tree that the roles do not fit."""
        return self._member.leader == self._member.id and self.role is None

    def tick(self) -> Appointments:
        reports = {child: r for child in self._member.children if (r := self._report(child))}
        fits = {child: report.fits for child, report in reports.items()}
        if fits != self._child_fits:
            self._child_fits, self._fits = fits, fitting(self._tree, fits)
        role = self._appointed()
        branches = () if role is None else self._tree.branches[role]
        if role != self.role:
            self.role, self._assigner = role, RoleAssigner(branches)
            self._last_held = role or self._last_held
        self._assigner.update(reports)
        children = tuple(self._assigner.holders.get(branch, 0) for branch in branches)
        return Appointments(self._last_held, self._fits, children, role or ROOT)

    def _appointed(self) -> int | None:
        member = self._member
        if member.leader == member.id:
            return ROOT if self._fits >> ROOT & 1 else None
        above = self._report(member.parent)
        if above and above.role < len(self._tree):
            for branch, child in zip(self._tree.branches[above.role], above.children, strict=False):
                if child == member.id:
                    self._ticks_unconfirmed = 0
                    return branch
        # A robot keeps its branch while it changes parents, so the new parent can confirm it.
        self._ticks_unconfirmed += 1
        expired = self._ticks_unconfirmed > member.neighbour_table.lifetime
        return None if expired or self.role == ROOT else self.role

    def _report(self, robot: int | None) -> Appointments | None:
        state = self._member.neighbour_table.latest(robot, RoleState)
        return state.appointments if state else None
