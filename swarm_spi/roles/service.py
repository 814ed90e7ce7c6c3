"""One robot's part in running a hierarchy of functional systems across the swarm.

This is the proposal in section V of Vorobiev and Rovbo (2019). The leader takes the root and gives
each branch to a child, which does the same. Forecasts and results go up, and sub-goals down.

A *role* is what a robot holds, and changes only with the tree. Its *job* is the role whose goal it
works on now: its own, unless its parent has more use for it elsewhere.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import count
from typing import Any

from swarm_spi.comms.service import Service
from swarm_spi.hierarchy import Member
from swarm_spi.roles.assignment import RoleAssigner, fitting
from swarm_spi.roles.executor import RoleExecutor, make_executor
from swarm_spi.roles.messages import Assignment, RoleState
from swarm_spi.roles.plans import Plans
from swarm_spi.roles.skills import Skills
from swarm_spi.roles.subordinates import LocalActuator, RemoteGoal, WorkerGroup
from swarm_spi.roles.tree import ROOT, RoleSet


class Roles(Service[RoleState]):
    name = "roles"
    message_type = RoleState

    def __init__(self, plans: Plans, skills: Skills, member: Member, *, strict: bool) -> None:
        """If ``strict``, there are no roles at all unless each can have a robot of its own."""
        self.plans = plans
        self._role_tree = role_tree = plans.tree
        self._member = member
        self._strict = strict
        self._neighbours = member.neighbour_table
        self._actuator = LocalActuator(role_tree, skills)
        #: A robot with no assignment from a parent helps with the root's goal.
        self._unassigned = Assignment(member.id, 0, ROOT, True, ROOT)
        self._assignment = self._unassigned
        self._held = self._ticks_unconfirmed = self._superior = 0
        self._reserved: RoleSet = 0
        #: The roles that fit each child's subtree, and those that therefore fit this robot's.
        self._child_fits: dict[int, RoleSet] = {}
        self._fits = fitting(role_tree, {})
        self._assigner = RoleAssigner(())
        self._numbers = count(1)
        self._remotes: dict[int, RemoteGoal] = {}
        self._delegated: dict[int, RemoteGoal] = {}
        self._mismatched_sender = 0
        self._take_job(ROOT)

    def adopt(self, plans: Plans) -> None:
        """Go on with another tree of roles."""
        Roles.__init__(self, plans, self._actuator._skills, self._member, strict=self._strict)

    @property
    def role(self) -> str | None:
        """The name of the role that this robot holds. A helper holds none."""
        return None if self._assignment.helper else self._role_tree.names[self._assignment.role]

    @property
    def hosted(self) -> list[str]:
        """The roles below its own that it has no child for."""
        role_tree, holders = self._role_tree, self._assigner.holders
        branches = () if self._assignment.helper else role_tree.branches[self._assignment.role]
        unassigned = sum(role_tree.below[branch] for branch in branches if branch not in holders)
        return [role_tree.names[role] for role in role_tree.members(unassigned)]

    @property
    def fits(self) -> bool:
        """Whether the tree below this robot has a robot for every role, each under its superior."""
        return bool(self._fits >> ROOT & 1)

    def step(self, observation: Sequence[int], reward: float) -> int:
        self.sense(observation, reward)
        return self._actuator.act()

    def sense(self, observation: Sequence[int], reward: float, ended: bool = False) -> None:
        """Take in a percept that no action follows, as at the end of an episode."""
        self._actuator.sense(observation, reward, ended)

    def receive(self, sender: int, message: RoleState) -> None:
        if message.signature != self._role_tree.signature:
            self._mismatched_sender = sender
            return
        self._neighbours.keep(sender, message)
        if message.tallies and self._member.is_adjacent(sender):
            for tally in message.tallies:
                self.plans.merge(tally)

    def tick(self) -> RoleState:
        latest = self._neighbours.latest
        reports = {child: r for child in self._member.children if (r := latest(child, RoleState))}
        fits = {child: report.fits for child, report in reports.items()}
        if fits != self._child_fits:
            self._child_fits, self._fits = fits, fitting(self._role_tree, fits)
        self._adopt(self._current_assignment())
        self._assigner.update(reports)
        forecast, result = self._work(list(reports))
        return RoleState(
            signature=self._role_tree.signature,
            boot=self._member.boot,
            serial=self._neighbours.serial,
            held=self._held,
            job=self._assignment.job,
            result=result,
            superior=self._superior,
            request=self._assignment.request,
            forecast=forecast,
            fits=self._fits,
            reserved=self._actuator.reserved,
            assignments=() if self._is_inactive() else self._assignments(reports),
            tallies=self.plans.next_broadcast(),
        )

    def status(self) -> dict[str, Any]:
        role_tree, actuator, hosted = self._role_tree, self._actuator, self.hosted
        name = "" if self._is_inactive() else role_tree.names[self._assignment.role]
        helps = bool(name) and self._assignment.helper
        job, early = actuator.aim
        problems = []
        if self._is_inactive() and self._member.leader == self._member.id:
            problems.append("the hierarchy of roles does not fit this tree")
        if self._mismatched_sender:
            problems.append(f"robot {self._mismatched_sender} has other roles in its scenario")
        fields = {
            "role": "helps " * helps + name + f", hosts {', '.join(hosted)}" * bool(hosted),
            "role_name": name,
            "helps": helps,
            "hosted": tuple(hosted),
            "subgoal": role_tree.goals[job] + (", when asked" if early else ""),
            "subgoal_name": role_tree.goals[job],
            "forecast": actuator.forecasts[job],
            "problems": problems,
        }
        if (
            isinstance(self._executor, RoleExecutor)
            and self._assignment.request
            and self._executor.plan
        ):
            rule = self.plans.describe(self.plans.tally(self._executor.role, self._executor.plan))
            fields["last_rule"] = str(rule)
        return fields

    def state(self) -> dict[str, Any]:
        return self.plans.state()

    def restore(self, state: Mapping[str, Any]) -> None:
        self.plans.restore(state)

    def _is_inactive(self) -> bool:
        return self._strict and self._assignment is self._unassigned

    def _current_assignment(self) -> Assignment:
        member, size = self._member, len(self._role_tree)
        if member.leader == member.id:
            self._reserved, self._superior, self._ticks_unconfirmed = 0, member.boot, 0
            refused = self._strict and not self.fits
            return self._unassigned if refused else Assignment(member.id, 1, ROOT, False, ROOT)
        if above := self._neighbours.latest(member.parent, RoleState):
            self._reserved = above.reserved
            for assignment in above.assignments:
                if assignment.robot == member.id and max(assignment.role, assignment.job) < size:
                    self._superior, self._ticks_unconfirmed = above.boot, 0
                    return assignment
        # A robot keeps its branch while it changes parents, so the new parent can confirm it.
        self._ticks_unconfirmed += 1
        if self._ticks_unconfirmed > self._neighbours.lifetime or self._assignment.role == ROOT:
            return self._unassigned
        return replace(self._assignment, request=0)

    def _adopt(self, new: Assignment) -> None:
        old, self._assignment = self._assignment, new
        if (new.role, new.helper) != (old.role, old.helper):
            self._assigner = RoleAssigner(() if new.helper else self._role_tree.branches[new.role])
            self._held = self._held if new.helper or new.role == ROOT else new.role
        if new.job != old.job or (new.job == ROOT and new.request != old.request):
            self._take_job(new.job)

    def _take_job(self, job: int) -> None:
        self._executor = make_executor(job, self._role_tree, self.plans, self._actuator)
        self._group = WorkerGroup()
        #: The boot and number of the last request, and our own number for it.
        self._answering, self._request = (0, 0), 0

    def _work(self, children: list[int]) -> tuple[float, bool | None]:
        """Direct the body and the children; return the job's forecast and the request's result."""
        job, request = self._assignment.job, self._assignment.request
        actuator, below = self._actuator, self._role_tree.below[job]
        self._remotes, self._delegated = self._delegated, {}
        actuator.active_goal, actuator.job, actuator.reserved = None, job, self._reserved
        if not (request or self._reserved >> job & 1):
            return actuator.forecast(job), None
        worker = self._executor if isinstance(self._executor, RoleExecutor) else self._group
        if request and (self._superior, request) != self._answering:
            self._answering, self._request = (self._superior, request), self._request + 1
            worker.pursue(self._request)
        if isinstance(worker, RoleExecutor):
            worker.assign_work(self._assigner.holders, children, self._delegate)
        else:
            worker.members = [self._executor, *(self._delegate(child, job) for child in children)]
        result = worker.result(self._request) if request else None
        if isinstance(worker, RoleExecutor) and worker.plan:
            actuator.reserved |= below & ~(1 << job)
        elif isinstance(worker, RoleExecutor) and request and result is None:
            actuator.reserved &= ~below
        if result is not None and self._member.leader == self._member.id:
            worker.pursue(self._request)
        return worker.forecast(), result

    def _delegate(self, child: int, job: int) -> RemoteGoal:
        remote = self._remotes.get(child)
        if not remote or remote.job != job:
            remote = RemoteGoal(child, job, self._neighbours, self._numbers)
        self._delegated[child] = remote
        return remote

    def _assignments(self, children: Mapping[int, RoleState]) -> tuple[Assignment, ...]:
        holding = {child: branch for branch, child in self._assigner.holders.items()}
        assignments = []
        for child in children:
            remote = self._delegated.get(child)
            request, job = (remote.outgoing(), remote.job) if remote else (0, self._assignment.job)
            role = holding.get(child, self._assignment.role)
            assignments.append(Assignment(child, request, role, child not in holding, job))
        return tuple(assignments)
