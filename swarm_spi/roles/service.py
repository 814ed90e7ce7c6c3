"""One robot's part in running a hierarchy of functional systems across the swarm.

This is the proposal in section V of Vorobiev and Rovbo (2019), freed from the shape of the tree.
Each role has a holder, whose record every robot passes on. Requests go down in the records of
superiors, and forecasts and results come up in those of their subordinates.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from swarm_spi.comms.service import Service
from swarm_spi.geometry import Pose
from swarm_spi.hierarchy import Member
from swarm_spi.roles.conduct import HELPING, RELAY, SEEKING, SPARE, Conduct, Decision, Surroundings
from swarm_spi.roles.group import Group
from swarm_spi.roles.holder import RoleHolder
from swarm_spi.roles.leaf import Leaf
from swarm_spi.roles.messages import MOST_RECORDS, RoleState, Tally
from swarm_spi.roles.motion_model import MotionModel
from swarm_spi.roles.plans import Plans
from swarm_spi.roles.records import is_place
from swarm_spi.roles.skills import Skills
from swarm_spi.roles.status import ASKED, FAILED, HOLDING, IDLE, REACHED, READY, HeldRole
from swarm_spi.roles.system import FunctionalSystem
from swarm_spi.roles.worker import StepClock, Worker


class Roles(Service[RoleState]):
    """Give it each percept with ``sense``, and ask it to ``decide`` while the body is ready."""

    name = "roles"
    message_type = RoleState

    def __init__(
        self,
        plans: Plans,
        skills: Skills,
        member: Member,
        *,
        strict: bool = False,
        around: Surroundings = Surroundings(),  # noqa: B008 (frozen)
    ) -> None:
        """If ``strict``, each role needs a robot of its own, which is a child of its superior's."""
        #: The robot's own. Keep it up to date.
        self.pose = Pose(0.0, 0.0)
        self._skills, self._member, self._around = skills, member, around
        self._neighbours = member.neighbour_table
        self._clock = StepClock()
        self._group = Group(member, self._clock, around.robots, strict)
        self._motion = MotionModel(len(plans.tree.vocabulary.spaces.actions), around.floor)
        self._heard: list[tuple[int, RoleState]] = []
        self._updated_at = -1
        self.adopt(plans)

    def adopt(self, plans: Plans) -> None:
        """Go on with another tree of roles."""
        self.plans = plans
        self._worker = Worker(plans.tree, self._skills, self._clock)
        self._holder = RoleHolder(plans, self._worker, self._member, self._group)
        self.conduct = Conduct(
            self._member.id, self._worker, self._group, self._motion, self._around
        )
        self._mismatched_sender, self._mismatched_at = 0, 0

    @property
    def held(self) -> list[str]:
        """The names of the roles that this robot holds, superiors first."""
        return [self.plans.tree.names[role] for role in sorted(self._holder.held)]

    def served_plan(self, role: int) -> Tally | None:
        """The plan that the role's superior is following."""
        superior = self._holder.superior(role)
        if superior is None or not (attempt := self._holder.requests.attempts.get(superior)):
            return None
        return self.plans.tally(superior, attempt.plan)

    def sense(self, observation: Sequence[int], reward: float, ended: bool = False) -> None:
        self._motion.end(self.pose)
        self._worker.sense(observation, reward, ended)
        holder, goal = self._holder, self.conduct.goal
        if holder.attempt and self.conduct.occupation == HELPING and goal == holder.requests.open:
            holder.successes += self._worker.reached >> goal & 1

    def decide(self) -> Decision:
        """After ``STAY`` it may be asked again, so that a request is met in the step it comes."""
        self._update()
        return self.conduct.decide(self._holder, self.pose, self._heard)

    def receive(self, sender: int, message: RoleState) -> None:
        holder = self._holder
        if message.signature != holder.tree.signature:
            self._mismatched_sender, self._mismatched_at = sender, self._neighbours.now
            return
        if not (self._neighbours.is_mutual(sender) and is_place(message.x, message.y)):
            return
        self._neighbours.keep(sender, message)
        for record, hops in zip(message.records, message.hops, strict=False):
            holder.records.receive(record, hops)
        if message.attempt == holder.attempt != 0 and message.successes > holder.successes:
            holder.successes = message.successes
        if message.tallies and self._member.is_adjacent(sender):
            for tally in message.tallies:
                self.plans.merge(tally)

    def tick(self) -> list[RoleState]:
        self._update()
        holder, fresh = self._holder, self._holder.records.fresh()
        messages = []
        for start in range(0, len(fresh) or 1, MOST_RECORDS):
            batch = fresh[start : start + MOST_RECORDS]
            message = RoleState(
                holder.tree.signature,
                self._member.boot,
                self._neighbours.serial,
                self.pose.x,
                self.pose.y,
                self.conduct.occupation in (HELPING, RELAY, SPARE),
                self._clock.pace,
                holder.attempt,
                holder.successes % 2**32,
                tuple([record for record, _ in batch]),
                tuple([hops for _, hops in batch]),
                () if start else self.plans.next_broadcast(),
                holder.appointments,
            )
            messages.append(message)
        return messages

    def status(self) -> dict[str, Any]:
        tree, conduct, duties = self.plans.tree, self.conduct, self._holder.held
        own, *hosted = self.held or [""]
        helps = not own and conduct.occupation == HELPING and not self._is_inactive()
        name = tree.names[conduct.goal] if helps else own
        role = "helps " * helps + name + f", hosts {', '.join(hosted)}" * bool(hosted)
        if not (role or self._is_inactive()):
            role = conduct.occupation or SPARE
        goal = tree.goals[conduct.goal] if conduct.occupation in ("", HELPING) else ""
        fields = {
            "role": role,
            "role_name": name,
            "helps": helps,
            "hosted": tuple(hosted),
            "roles": tuple(self._describe(duty) for _, duty in sorted(duties.items())),
            "subgoal": goal + ", when asked" * conduct.is_early,
            "subgoal_name": goal,
            "forecast": self._worker.last_forecast(conduct.goal),
            "problems": self._problems(),
        }
        for role_number, duty in sorted(duties.items(), reverse=True):
            if isinstance(duty, FunctionalSystem) and duty.attempt and duty.attempt.plan:
                rule = self.plans.describe(self.plans.tally(role_number, duty.attempt.plan))
                fields["last_rule"] = str(rule)
        return fields

    def state(self) -> dict[str, Any]:
        return self.plans.state()

    def restore(self, state: Mapping[str, Any]) -> None:
        self.plans.restore(state)

    def _update(self) -> None:
        """Advance by one tick, unless that has been done."""
        table = self._neighbours
        if self._updated_at == table.now:
            return
        self._updated_at = table.now
        latest = ((link.id, table.latest(link.id, RoleState)) for link in table.mutual)
        self._heard = [(robot, message) for robot, message in latest if message]
        self._clock.tick([message.pace for _, message in self._heard])
        self._group.update()
        self._holder.update(complex(self.pose.x, self.pose.y))

    def _is_inactive(self) -> bool:
        return self._group.strict and not self._holder.requests.attempts

    def _describe(self, duty: Leaf | FunctionalSystem) -> HeldRole:
        tree, request, superior = self.plans.tree, duty.request, self._holder.superior(duty.role)
        if not request or not request.number:
            state = IDLE
        elif request.number != duty.answered:
            state = READY
        elif duty.result:
            state = HOLDING if request.keep else REACHED
        else:
            state = ASKED if duty.result is None else FAILED
        attempt = duty.attempt if isinstance(duty, FunctionalSystem) else None
        return HeldRole(
            tree.names[duty.role],
            tree.goals[duty.role],
            "" if superior is None else tree.names[superior],
            tuple(tree.names[branch] for branch in tree.branches[duty.role]),
            state,
            tuple(tree.names[branch] for branch in attempt.plan) if attempt else (),
            attempt.done if attempt else 0,
            request.number if request else 0,
            0 if superior is None else self._holder.records.hops(superior),
            attempt.number if attempt else 0,
        )

    def _problems(self) -> list[str]:
        holder, member, table = self._holder, self._member, self._neighbours
        systems = (duty for duty in holder.held.values() if isinstance(duty, FunctionalSystem))
        problems = [problem for system in systems if (problem := system.problem())]
        if holder.appointer and holder.appointer.is_misfit:
            problems.append("the hierarchy of roles does not fit this tree")
        elif self.conduct.occupation == SEEKING and member.leader == member.id:
            whole = self._around.robots
            problems.append(f"the roles need the others: {member.size} of {whole} robots in reach")
        if self._mismatched_sender and table.now - self._mismatched_at <= table.lifetime:
            problems.append(f"robot {self._mismatched_sender} has other roles in its scenario")
        return problems
