"""What the superiors' attempts ask of each role. Every robot reads this from the same records."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from swarm_spi.roles.messages import Attempt
from swarm_spi.roles.tree import ROOT, RoleSet, RoleTree


class Request(NamedTuple):
    number: int
    #: The role whose goal is to be reached. It is another's if one robot does several steps.
    goal: int
    #: Whether to reach it now, and not only to get ready; and whether to keep it then.
    now: bool
    keep: bool


class Requests:
    def __init__(self, tree: RoleTree, attempts: Mapping[int, Attempt]) -> None:
        """``attempts`` has the latest one that is known of each superior."""
        #: Each request, by the role whose holder is to carry it out.
        self.to: dict[int, Request] = {}
        #: The roles that some plan needs.
        self.needed: RoleSet = 0
        #: The goals that nobody may reach unless asked to.
        self.reserved: RoleSet = 0
        #: The leaves' goals that their holders are to keep.
        self.kept: RoleSet = 0
        #: The role for whose goal the free robots work, if any.
        self.open: int | None = None
        #: Those attempts that their superiors have a use for, superiors first.
        self.attempts: dict[int, Attempt] = {}
        self._tree = tree
        for role in range(len(tree)):
            if (role == ROOT or role in self.to) and (attempt := attempts.get(role)):
                self._read(role, attempt)

    def fellows(self, role: int) -> RoleSet:
        """The other roles of its superior's plan, whose steps are for other robots."""
        siblings = next(branches for branches in self._tree.branches if role in branches)
        return sum(1 << sibling for sibling in siblings if sibling != role) & self.needed

    def _read(self, role: int, attempt: Attempt) -> None:
        tree, plan = self._tree, attempt.plan
        self.attempts[role] = attempt
        below = tree.below[role] & ~(1 << role)
        if plan and not plan.together:
            self.reserved |= below
        elif attempt.active:
            self.reserved &= ~below
        # A lower role tries alone without help, or the others' luck would pass for its skill.
        if attempt.is_open and self.open is None and (plan or role == ROOT):
            self.open = role
        for doer, request in _requests(attempt, tree):
            self.to.setdefault(doer, request)
            self.needed |= 1 << doer
            if request.keep and not tree.branches[request.goal]:
                self.kept |= 1 << request.goal
        if attempt.searching and plan and not plan.together:
            for branch in tree.branches[role]:
                self.to.setdefault(branch, Request(0, branch, False, False))


def _requests(attempt: Attempt, tree: RoleTree) -> Iterator[tuple[int, Request]]:
    """Each step with the role that does it. A role's first here is the one that matters now."""
    plan, done = attempt.plan, attempt.done
    for step in (*range(done, len(plan)), *range(done)):
        goal = plan.subgoals[step]
        keep = plan.together or (attempt.keep and bool(tree.branches[goal]))
        now = attempt.active and (plan.together or step == done or (keep and step < done))
        yield plan.doer(step), Request(attempt.number + step, goal, now, keep)
