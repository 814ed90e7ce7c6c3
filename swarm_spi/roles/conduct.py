"""What a robot's body does on each step: work for a role, wait, relay, or look for the others."""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from swarm_spi.geometry import Pose
from swarm_spi.maps import Map
from swarm_spi.roles import relays
from swarm_spi.roles.detour import Detour
from swarm_spi.roles.group import Group
from swarm_spi.roles.holder import CARRY_ON_STEPS, RoleHolder
from swarm_spi.roles.leaf import Leaf
from swarm_spi.roles.messages import Plan, RoleState
from swarm_spi.roles.motion_model import MotionModel
from swarm_spi.roles.plan_kinds import DELAY_STEPS
from swarm_spi.roles.plans import is_proven
from swarm_spi.roles.system import FunctionalSystem
from swarm_spi.roles.tree import ROOT, RoleSet
from swarm_spi.roles.worker import Worker
from swarm_spi.tasks import STAY

#: An action's number, ``STAY``, or a place to drive to.
Decision = int | complex
#: What a robot does when no role has a use for its body.
HELPING, RELAY, SPARE, SEEKING = "helps", "relay", "spare", "seeks the others"
#: Metres within which a robot that drives freely has reached a place.
ARRIVED = 0.3


@dataclass(frozen=True)
class Surroundings:
    """What roles know of the swarm and its floor."""

    #: How many robots the swarm has when it is whole, and the range of their radios in metres.
    robots: int = 1
    reach: float = math.inf
    floor: Map | None = None
    #: Whether a robot can be sent to a place, and not only be given the task's actions.
    drives_freely: bool = False


class Conduct:
    def __init__(
        self, robot: int, worker: Worker, group: Group, motion: MotionModel, around: Surroundings
    ) -> None:
        #: The role whose goal the last decision served, and whether the robot is to stop short.
        self.goal, self.is_early = ROOT, False
        #: One of the words above, or nothing while a role of its own has the body.
        self.occupation = HELPING
        self.is_waiting = False
        self._robot, self._worker, self._group = robot, worker, group
        self._motion, self._around = motion, around
        self._searched: complex | None = None
        self._detour = Detour(worker, random.Random(robot))

    def decide(
        self, holder: RoleHolder, pose: Pose, neighbours: Sequence[tuple[int, RoleState]]
    ) -> Decision:
        self._holder, self._pose, self._neighbours = holder, pose, neighbours
        self._place = complex(pose.x, pose.y)
        self.goal, self.is_early, self.occupation = ROOT, False, ""
        choices = self._work, self._return, self._get_ready, self._relay, self._help
        decision = next(made for choice in choices if (made := choice()) is not None)
        self.is_waiting = isinstance(decision, int) and decision == STAY
        return decision

    def _work(self) -> Decision | None:
        """Carry out a request, or the last part of a plan."""
        tree, duties = self._holder.tree, self._holder.held.values()
        for leaf in duties:
            if isinstance(leaf, Leaf) and leaf.request and leaf.is_at_work:
                goal = self.goal = leaf.request.goal
                if leaf.request.keep and self._worker.meets(goal):
                    return STAY
                return self._search(goal, tree.above[goal])
        for system in reversed(duties):
            if isinstance(system, FunctionalSystem) and (attempt := system.attempt):
                if system.result and attempt.keep and not attempt.plan:
                    self.goal = system.role
                    return STAY
                if system.is_at_work and not attempt.plan.together:
                    return self._finish(system.role)
        return None

    def _finish(self, role: int) -> int:
        """A state that is left over from before is no success, so the robot first leaves it."""
        self.goal, worker = role, self._worker
        if worker.is_state(role) and worker.meets(role):
            return self._act(role, self._barred(0) | worker.risks(1 << role, 0))
        return self._pursue(role, self._holder.tree.above[role])

    def _return(self) -> Decision | None:
        """Having lost the root's holder, go to where it was."""
        holder = self._holder
        root, attempt = holder.records.last(ROOT), holder.requests.attempts.get(ROOT)
        if not root or holder.records.live(ROOT) or root.place == self._searched:
            return None
        if (attempt and attempt.lasts) or not self._needs_others():
            return None
        if not DELAY_STEPS < holder.steps_since(ROOT) < 2 * CARRY_ON_STEPS:
            return None
        decision = self._go(root.place)
        if isinstance(decision, int) and decision == STAY:
            self._searched = root.place
            return None
        self.occupation = SEEKING
        return decision

    def _get_ready(self) -> Decision | None:
        """Come within one action of a goal that will be asked for, and wait there."""
        requests = self._holder.requests
        leaves = [d for d in self._holder.held.values() if isinstance(d, Leaf) and d.request]
        leaf = max(leaves, key=lambda leaf: requests.needed >> leaf.role & 1, default=None)
        if not (leaf and leaf.request):
            return None
        self.goal = leaf.request.goal
        if leaf.result and leaf.answered == leaf.request.number and self._lingers(leaf.role):
            return STAY
        self.is_early = True
        if self._worker.is_ready(self.goal):
            self._detour.reset()
            return STAY
        return self._search(self.goal, 0)

    def _lingers(self, role: int) -> bool:
        """A state of the world may need several sub-goals at once, so they last out its plan.

        For the reward, the robot makes ready for the next attempt at once.
        """
        superior = self._holder.superior(role) or ROOT
        return self._worker.meets(self.goal) and self._worker.is_state(superior)

    def _relay(self) -> Decision | None:
        """The root's holder keeps to the middle of the workers, and relays stand in between."""
        holder, reach = self._holder, self._around.reach
        root = holder.records.live(ROOT)
        leaves = (role for role in holder.requests.to if not holder.tree.branches[role])
        workers = {r.robot: r.place for r in map(holder.records.last, leaves) if r}
        if not (root and workers):
            return None
        places, spare = list(workers.values()), self._group.size - len(workers)
        # While there is work for all, those who keep goals stand still, and half the rest work.
        is_open = holder.requests.open is not None
        spacing = reach * (relays.STILL_SPACING if is_open else relays.SPACING)
        most = spare // 2 if is_open else spare
        if root.robot == self._robot:
            if is_open and not most:
                return None
            is_near = all(abs(place - self._place) <= spacing for place in places)
            post: complex | None = self._place if is_near else relays.centre(places)
        else:
            free = islice(relays.posts(root.place, places, spacing), max(most - 1, 0))
            spares = {i: complex(m.x, m.y) for i, m in self._neighbours if m.spare}
            spares.pop(root.robot, None)
            near = [post for post in free if abs(post - self._place) <= reach]
            post = relays.post_of(self._robot, spares | {self._robot: self._place}, near)
        if post is None:
            return None
        self.occupation = RELAY
        return self._go(post)

    def _help(self) -> Decision:
        """Work for a goal that is open to all or, with no root in reach, for the root's."""
        holder = self._holder
        tree, root, goal = holder.tree, holder.records.live(ROOT), holder.requests.open
        if goal is not None:
            self.occupation, self.goal = HELPING, goal
            # To reach a goal that another robot keeps would only get in that one's way.
            intruding = self._worker.risks(holder.requests.kept, tree.above[goal])
            return self._act(goal, self._barred(tree.above[goal]) | intruding)
        if root and (goal := self._unfound()) is not None:
            self.occupation = HELPING
            return self._search(goal, tree.above[goal])
        if root and root.attempt:
            self.occupation = SPARE
            # Standing on a leaf's goal would take its holder's place, and mislead the superior.
            occupied = tree.members(self._worker.met & holder.requests.reserved)
            if not all(tree.branches[role] for role in occupied):
                return self._pursue(ROOT, 0)
            return self._go(root.place) if self._lags_behind(root.place) else STAY
        if not self._needs_others():
            self.occupation = HELPING
            return self._act(ROOT, frozenset())
        self.occupation = SEEKING
        return self._act(ROOT, frozenset(self._worker.risks(tree.below[ROOT], 1 << ROOT)))

    def _unfound(self) -> int | None:
        """A leaf in some attempt whose goal no holder has reached yet."""
        holder = self._holder
        leaves = (role for role in holder.requests.to if not holder.tree.branches[role])
        unfound = [r.role for r in map(holder.records.live, leaves) if r and not r.site]
        return unfound[self._robot % len(unfound)] if unfound else None

    def _needs_others(self) -> bool:
        """Whether the root has gone on from acting alone to plans with sub-goals."""
        plans = self._holder.plans
        return not is_proven(plans.tally(ROOT, Plan())) and any(t.plan for t in plans.tried(ROOT))

    def _lags_behind(self, hub: complex) -> bool:
        """Whether no neighbour that is nearer the hub is within easy reach."""
        near, distance = relays.SPACING * self._around.reach, abs(self._place - hub)
        places = (complex(m.x, m.y) for _, m in self._neighbours)
        return not any(abs(p - hub) < distance and abs(p - self._place) <= near for p in places)

    def _search(self, goal: int, allowed: RoleSet) -> int:
        """Pursue a leaf's goal and, if that leads nowhere, look for it in another place."""
        self.goal, stride = goal, self._motion.stride
        record = self._holder.records.last(goal)
        site = complex(*record.site) if record and record.site else None
        if stride and (place := self._detour.place(goal, site, self._place, stride)) is not None:
            action = self._motion.toward(self._pose, place, self._barred(allowed))
            if action is not None:
                return self._take(action)
            self._detour.finish()
        return self._pursue(goal, allowed)

    def _pursue(self, goal: int, allowed: RoleSet) -> int:
        self.goal = goal
        return self._act(goal, self._barred(allowed))

    def _barred(self, allowed: RoleSet) -> frozenset[int]:
        """The actions that may reach a reserved goal, and those that would part the group."""
        holder, reach = self._holder, self._around.reach
        barred = set(self._worker.risks(holder.requests.reserved, allowed))
        places = [complex(m.x, m.y) for _, m in self._neighbours]
        near = [place for place in places if abs(place - self._place) <= reach]
        stretched = any(abs(p - self._place) + self._motion.stride > reach for p in near)
        if stretched and holder.requests.needed and holder.records.live(ROOT):
            for action in self._worker.actions:
                place = self._motion.outcome(self._pose, action)
                if place is not None and not relays.stays_connected(place, near, reach):
                    barred.add(action)
        return frozenset(barred)

    def _act(self, goal: int, barred: frozenset[int]) -> int:
        action = self._worker.act(goal, barred)
        if not self._around.drives_freely:
            self._motion.begin(action, self._pose)
        return action

    def _go(self, place: complex) -> Decision:
        if self._around.drives_freely:
            place = relays.open_place_near(place, self._around.floor)
            return place if abs(place - self._place) > ARRIVED else STAY
        action = self._motion.toward(self._pose, place, self._barred(0))
        return STAY if action is None else self._take(action)

    def _take(self, action: int) -> int:
        """The learner takes it as its own choice, and so learns from it."""
        return self._act(ROOT, frozenset(self._worker.actions) - {action})
