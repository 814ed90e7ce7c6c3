"""The roles that one robot holds: taking them, giving them up, and publishing their records."""

import math
from dataclasses import replace
from itertools import count

from swarm_spi.hierarchy import Member
from swarm_spi.roles.assignment import Appointer
from swarm_spi.roles.auction import Auction, Claim
from swarm_spi.roles.group import Group
from swarm_spi.roles.leaf import Leaf
from swarm_spi.roles.messages import Appointments, Attempt, RoleRecord
from swarm_spi.roles.plan_kinds import SEARCH_STEPS
from swarm_spi.roles.plans import Plans
from swarm_spi.roles.records import RoleRecords
from swarm_spi.roles.requests import Request, Requests
from swarm_spi.roles.system import FunctionalSystem
from swarm_spi.roles.tree import MOST_SUBORDINATES, ROOT
from swarm_spi.roles.worker import Worker

#: A robot that is cut off from its superiors goes by their last word for this many steps.
CARRY_ON_STEPS = SEARCH_STEPS
#: After giving up this many requests in a row, a holder lets a robot with no role take over.
MOST_FAILURES = 2


class RoleHolder:
    def __init__(self, plans: Plans, worker: Worker, member: Member, group: Group) -> None:
        self.plans, self.tree = plans, plans.tree
        self.records = RoleRecords(self.tree, member.neighbour_table)
        #: In the order in which it took them.
        self.held: dict[int, Leaf | FunctionalSystem] = {}
        self.requests = Requests(self.tree, {})
        #: The open attempt that it works for, and the successes of all robots in it.
        self.attempt = self.successes = 0
        self.appointer = Appointer(self.tree, member) if group.strict else None
        self.appointments: Appointments | None = None
        self._worker, self._member, self._group = worker, member, group
        self._neighbours = member.neighbour_table
        self._auction = Auction(self.tree, self.records, worker, self._neighbours)
        self._claims: dict[int, Claim] = {}
        self._superiors = {b: role for role, own in enumerate(self.tree.branches) for b in own}
        self._directors = sorted({ROOT, *self._superiors.values()})
        self._attempts: dict[int, Attempt] = {}
        first = (member.boot + 2**12 * self._neighbours.now) % 2**31
        self._numbers = count(first + 1, MOST_SUBORDINATES)
        self._root_request = Request(1, ROOT, True, False)

    def superior(self, role: int) -> int | None:
        return self._superiors.get(role)

    def steps_since(self, role: int) -> float:
        """How long ago news of the role last came."""
        return self._worker.clock.steps_in(self.records.age(role))

    def update(self, place: complex) -> None:
        """Advance by one tick."""
        self._read_requests()
        if self.appointer:
            self._follow_appointment(self.appointer)
        else:
            self._bid()
        for role, duty in sorted(self.held.items()):
            if isinstance(duty, Leaf):
                duty.update(self._request_to(role))
            else:
                self._direct(duty)
            self.records.publish(self._record(duty, place))
            if isinstance(duty, FunctionalSystem):
                self._read_requests()

    def _read_requests(self) -> None:
        attempts = {role: a for role in self._directors if (a := self._attempt_of(role))}
        if attempts != self._attempts:
            self._attempts, self.requests = attempts, Requests(self.tree, attempts)
            role = self.requests.open
            number = 0 if role is None else attempts[role].number
            if number != self.attempt:
                self.attempt, self.successes = number, 0

    def _attempt_of(self, role: int) -> Attempt | None:
        record = self.records.last(role)
        if not (record and (attempt := record.attempt)):
            return None
        if self.records.live(role):
            return attempt
        if self.steps_since(role) > CARRY_ON_STEPS:
            return None
        # A step that was asked for long ago may now be out of turn, but what lasts is still wanted.
        return attempt if attempt.lasts else replace(attempt, active=False)

    def _follow_appointment(self, appointer: Appointer) -> None:
        self.appointments = appointer.tick()
        for role in self.held.keys() - {appointer.role}:
            self._drop(role)
        if appointer.role is not None and not self.held:
            self._take(self._auction.claim(appointer.role))

    def _bid(self) -> None:
        member, records = self._member, self.records
        is_forgotten = self.steps_since(ROOT) > CARRY_ON_STEPS
        for role in list(self.held):
            record = records.last(role)
            if is_forgotten or not record or record.robot != member.id:
                self._drop(role)
        if ROOT in self.held and not (self.requests.open is not None or self._group.may_go_on):
            self._drop(ROOT)
        elif member.leader == member.id and not records.live(ROOT) and self._may_take_root():
            self._take(self._auction.claim(ROOT))
        elif self._worker.is_working and (
            claim := self._auction.next_claim(self.held, self.requests)
        ):
            self._take(claim)

    def _may_take_root(self) -> bool:
        """Free robots that have gone out of range to work do not take the root for dead."""
        is_away = self.requests.open is not None and not any(
            map(self.records.live, self.tree.members(self.requests.needed or self.tree.below[ROOT]))
        )
        has_listened = self._neighbours.now > self._neighbours.timeout
        return has_listened and self._group.may_begin and not is_away

    def _take(self, claim: Claim) -> None:
        role, worker = claim.role, self._worker
        self._claims[role] = claim
        self.held[role] = (
            FunctionalSystem(role, self.plans, self.records, worker, self._group, self._numbers)
            if role in self._directors
            else Leaf(role, worker)
        )

    def _drop(self, role: int) -> None:
        del self.held[role], self._claims[role]
        self.records.withdraw(role)

    def _request_to(self, role: int) -> Request | None:
        """None also if an earlier role of this robot's is in the same plan."""
        earlier = list(self.held)[: list(self.held).index(role)]
        fellows = self.requests.fellows(role) if earlier else 0
        clashes = any(fellows >> other & 1 and other not in self._directors for other in earlier)
        return None if clashes and self.requests.needed >> role & 1 else self.requests.to.get(role)

    def _direct(self, system: FunctionalSystem) -> None:
        successes = self.successes if self.requests.open == system.role else 0
        if system.role != ROOT:
            system.update(self.requests.to.get(system.role), successes)
            return
        system.update(self._root_request, successes)
        if system.result is not None:
            if system.result:
                self._group.note_success()
            self._root_request = self._root_request._replace(number=system.answered % 2**31 + 1)
            system.update(self._root_request, successes)

    def _record(self, duty: Leaf | FunctionalSystem, place: complex) -> RoleRecord:
        role, claim, worker = duty.role, self._claims[duty.role], self._worker
        load = self._auction.load(role, self.held, self.requests)
        last = self.records.last(role)
        site = (place.real, place.imag) if worker.meets(role) else last.site if last else ()
        if isinstance(duty, Leaf):
            load += (not site) + (duty.failures >= MOST_FAILURES or not worker.is_working)
        forecast = duty.forecast()
        return RoleRecord(
            role,
            self._member.id,
            self._member.boot,
            self._neighbours.serial,
            load,
            claim.term,
            claim.bid,
            place.real,
            place.imag,
            forecast if math.isfinite(forecast) else 0.0,
            duty.answered,
            duty.result,
            role != ROOT and worker.meets(self._superiors[role]),
            None if isinstance(duty, Leaf) else duty.attempt,
            site,
        )
