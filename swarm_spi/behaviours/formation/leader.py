"""The leader's decisions: who is there, when to make a new plan, and whether to go on or wait.

It keeps nothing that the next leader cannot learn from the records. So a new leader carries on
with the plan that it finds.
"""

import cmath
import math
import zlib
from collections.abc import Sequence

from swarm_spi.behaviours.formation.orders import Orders, changes_in
from swarm_spi.behaviours.formation.plan import Clock, Plan
from swarm_spi.behaviours.formation.planning import make_plan
from swarm_spi.behaviours.formation.records import Record, RecordKind
from swarm_spi.behaviours.formation.relay import Relay
from swarm_spi.behaviours.formation.shapes import points_of
from swarm_spi.control import RobotView

#: Seconds without news of a robot after which it has gone. Mending the tree takes less. One that
#: was also seen to fall silent has gone sooner.
ABSENCE = 4.5
#: Seconds for which the members must stay the same before a plan is made, and the longest wait.
SETTLING, LONGEST_SETTLING = 1.5, 30.0
#: Seconds by which the clock's limit is ahead, so that lost messages halt nobody.
LEASE = 3.0
#: Ticks that news takes for each hop at 50% loss, and robots for which paging adds a tick.
TICKS_PER_HOP, ROBOTS_PER_TICK = 2, 25
#: Seconds after which a plan that fell short of the orders is made again.
RETRY = 10.0
#: Seconds for which a formation waits before it goes on without robots that may be alive.
RENDEZVOUS = 12.0
#: Metres by which a formation moves, in a random direction, when a slot is blocked.
SIDESTEP = 1.2
#: The most characters, and the most points of the path, that fit a report.
LONGEST_WORDS, MOST_SHOWN = 200, 40


class Leader:
    def __init__(self, orders: Orders, now: float) -> None:
        self._state, self._problem = "counting", ""
        #: The scenario's orders, the operator's changes, and what the two come to.
        self._given = orders
        self._changes: dict[str, object] = {}
        self._orders, self._refusal = orders, ""
        #: Each robot's latest record, and when that came.
        self._heard: dict[int, tuple[Record, float]] = {}
        self._members: list[Record] = []
        #: The records of robots that were seen to fall silent, and are heard nowhere else.
        self._dead: list[Record] = []
        #: The robots of the last plan that it made.
        self._planned: set[int] = set()
        #: Slots that robots have found taken by something that nobody hears.
        self._blocked: list[complex] = []
        self._began = self._changed_at = self._planned_at = self._content_at = now
        #: Seconds that news takes between the leader and the furthest robot.
        self._latency = 0.0

    def step(self, robot: RobotView, relay: Relay, records: Sequence[Record]) -> None:
        now, plan = robot.time, relay.plan
        if (changes := changes_in(robot.table)) != self._changes:
            self._changes, (self._orders, self._refusal) = changes, self._given.amended(changes)
            self._blocked = []
        self._count(robot, records)
        current = (record for record in records if record.plan == relay.plan_id)
        blocked = [record.position for record in current if record.kind == RecordKind.BLOCKED]
        if plan and not (blocked or self._is_outdated(plan, relay, now)):
            self._content_at = now
            self._keep_time(plan, relay)
        elif self._has_settled(plan, now):
            self._blocked += blocked
            self._plan(robot, relay, is_blocked=bool(blocked))
        else:
            if plan and not plan.gate and relay.clock.limit < plan.formed_at:
                self._keep_time(plan, relay)  # Groups that have just met keep closing up.
            # A robot that returns must not be sent back to a slot that is about to be given up.
            relay.slots = {one: slot for one, slot in relay.slots.items() if one == robot.id}
            self._state = "counting"
        self._report(robot, relay)

    def _report(self, robot: RobotView, relay: Relay) -> None:
        plan, time = relay.plan, relay.clock.time
        cramped = "there is no room for the shape" if plan and plan.is_huddle else ""
        words = self._state, self._problem, cramped, self._refusal
        robot.report("formation", "; ".join(filter(None, words))[:LONGEST_WORDS])
        if plan:
            ahead = (key.frame.centre for key in plan.keyframes if key.time > time)
            beyond = points_of(self._orders.route[plan.keyframes[-1].reached :]).tolist()
            path = list(dict.fromkeys([plan.frame_at(time).centre, *ahead, *beyond]))
            robot.report("path", [[round(p.real, 2), round(p.imag, 2)] for p in path[:MOST_SHOWN]])

    def _count(self, robot: RobotView, records: Sequence[Record]) -> None:
        now, heard = robot.time, self._heard
        for record in records:
            if record.is_member and record.id not in heard:
                heard[record.id] = record, -math.inf  # It may be the last word of a dead robot.
            elif record.is_member and heard[record.id][0] != record:
                heard[record.id] = record, now
        lost = {record.id for record in records if record.kind == RecordKind.LOST}
        members = [
            record
            for record, then in heard.values()
            if now - then < (SETTLING if record.id in lost else ABSENCE) + self._latency
        ]
        present = {one.id for one in members}
        dead = [r for r in records if r.kind == RecordKind.LOST and r.id not in present]
        if (_ids(members), _ids(dead)) != (_ids(self._members), _ids(self._dead)):
            self._changed_at = now
        self._members, self._dead = members, dead
        hops = max((one.hops for one in members), default=0)
        ticks = TICKS_PER_HOP * hops + len(members) / ROBOTS_PER_TICK
        self._latency = ticks * robot.period

    def _is_outdated(self, plan: Plan, relay: Relay, now: float) -> bool:
        orders = self._orders
        has_newcomer = any(r.plan != plan.id and r.id not in relay.slots for r in self._members)
        if has_newcomer or plan.checksums != orders.checksums:
            return True
        if len(self._members) != plan.size:
            # Robots on their way to their slots may be out of range for a while, and carry on.
            return relay.clock.time >= plan.formed_at or self._losses(plan) > 0
        is_short = plan.keyframes[-1].reached < len(orders.route)
        is_due = not self._problem or now - self._planned_at > RETRY
        return is_short and is_due and relay.clock.time >= plan.ends_at and self._are_ready(plan)

    def _losses(self, plan: Plan) -> int:
        """How many robots of the plan are known to be dead."""
        return sum(one.plan == plan.id or one.id in self._planned for one in self._dead)

    def _are_some_cut_off(self, plan: Plan | None) -> bool:
        if not plan:
            return False
        return len(self._members) + self._losses(plan) < plan.size

    def _has_settled(self, plan: Plan | None, now: float) -> bool:
        """A new leader first gives the robots of the last plan time to be heard."""
        is_new = now < self._began + ABSENCE + self._latency
        if is_new and plan and len(self._members) < plan.size and not self._losses(plan):
            return False
        oldest = min((self._heard[one.id][1] for one in self._members), default=now)
        is_in_doubt = now - oldest > SETTLING + self._latency / 2
        is_steady = now - self._changed_at > SETTLING + self._latency / 2 and not is_in_doubt
        return bool(self._members) and (is_steady or now - self._content_at > LONGEST_SETTLING)

    def _plan(self, robot: RobotView, relay: Relay, *, is_blocked: bool) -> None:
        if relay.plan and len(self._members) > relay.plan.size:
            self._blocked = []  # It may have been the newcomers that stood in the way.
        # Two groups that block each other unheard would otherwise both give way to the same side.
        sidestep = cmath.rect(SIDESTEP * is_blocked, robot.random.uniform(0, math.tau))
        plan, slots, self._problem = make_plan(
            # A random id would come again after a reboot, since the generator starts afresh.
            zlib.crc32(repr((robot.id, relay.plan_id, self._members)).encode()) or 1,
            robot.floor,
            self._orders,
            self._members,
            [*(one.position for one in self._dead), *self._blocked],
            relay.plan,
            relay.clock.time,
            RENDEZVOUS if self._are_some_cut_off(relay.plan) and self._orders.route else 0.0,
            sidestep,
        )
        limit = min(LEASE + self._latency, plan.formed_at)
        relay.adopt(plan, slots, Clock(-self._latency / 2, 0.0, limit))
        self._planned_at = self._content_at = robot.time
        self._planned = set(slots)

    def _are_ready(self, plan: Plan) -> bool:
        return all(one.plan == plan.id and one.kind == RecordKind.READY for one in self._members)

    def _keep_time(self, plan: Plan, relay: Relay) -> None:
        clock, is_ready = relay.clock, self._are_ready(plan)
        is_forming = clock.time < plan.formed_at
        if is_ready and len(self._members) == plan.size:
            furthest = plan.ends_at
        else:
            # On the way to their slots, robots wait for each other only if they are in file.
            furthest = plan.formed_at if is_ready or not plan.gate else 0.0
        if furthest > clock.limit:
            if clock.is_halted:
                clock = Clock(clock.limit - self._latency / 2, clock.limit, clock.limit)
            limit = min(clock.running + LEASE + self._latency, furthest)
            relay.clock = clock = clock._replace(limit=max(clock.limit, limit))
        if clock.is_halted:
            self._state = "holding" if is_ready else "waiting"
        else:
            self._state = ("in file" if plan.gate else "forming") if is_forming else "moving"


def _ids(records: Sequence[Record]) -> list[int]:
    return [record.id for record in records]
