"""One robot's part in passing records up the tree, and the plan and its slots down.

Everything is repeated until it is outdated or its arrival shows in the records. So a lost message
or a new parent only causes a delay.
"""

from collections.abc import Iterable
from contextlib import suppress
from itertools import chain

from swarm_spi.behaviours.formation import messages
from swarm_spi.behaviours.formation.messages import DAMAGED, PAGE, SLOT_PAGE
from swarm_spi.behaviours.formation.plan import Clock, Plan, Slot
from swarm_spi.behaviours.formation.records import Record, RecordKind
from swarm_spi.control import RobotView

RECORDS, CLOCK, PLAN, SLOTS = (
    f"formation.{name}" for name in ("records", "clock", "plan", "slots")
)
#: The most pages of records, and of slots, that a robot sends in a tick.
PAGES_PER_TICK = 2
#: Seconds after which a parent that passes nothing down is taken not to run a formation.
SILENCE = 8.0
MOST_HOPS = 255


class Relay:
    def __init__(self) -> None:
        self.plan: Plan | None = None
        self.clock, self.hops = Clock(), 0
        #: Its own slot in this plan, and those that it has to hand down.
        self.slots: dict[int, Slot] = {}
        #: The pages of records that each child has sent, by their numbers.
        self._pages: dict[int, dict[int, list[Record]]] = {}
        self._parent: int | None = None
        self._parent_heard_at = 0.0
        self._parent_lacks_plan = False
        self._ticks = 0

    @property
    def plan_id(self) -> int:
        return self.plan.id if self.plan else 0

    @property
    def _shared_plan(self) -> Plan | None:
        """A plan that a robot made for itself alone, as after a reboot, binds nobody else."""
        return self.plan if self.plan and self.plan.size > 1 else None

    def is_at_top(self, robot: RobotView) -> bool:
        """Whether it leads, or must stand in because its parent's controller does not answer."""
        return robot.is_leader or robot.time - self._parent_heard_at > SILENCE

    def adopt(self, plan: Plan, slots: dict[int, Slot], clock: Clock) -> None:
        self.plan, self.slots, self.clock = plan, slots, clock

    def listen(self, robot: RobotView) -> None:
        self.clock = self.clock.after(robot.period)
        if robot.parent != self._parent or robot.parent is None:
            self._parent, self._parent_heard_at = robot.parent, robot.time
        self.hops = 0 if robot.is_leader else self.hops
        with suppress(*DAMAGED):
            self._hear_parent(robot)
        children = robot.children
        self._pages = {child: self._pages.get(child, {}) for child in children}
        for sender, _, value in robot.inbox(RECORDS):
            with suppress(*DAMAGED):
                number, count, packed = value
                if sender in children:
                    pages = self._pages[sender] | {int(number): messages.unpack_records(packed)}
                    self._pages[sender] = {n: page for n, page in pages.items() if n < count}

    def gather(self, own: Iterable[Record]) -> list[Record]:
        """The latest records of this robot and all below it."""
        below = (page for pages in self._pages.values() for page in pages.values())
        latest: dict[tuple[int, int], Record] = {}
        for record in chain(own, *below):
            key = record.id, max(record.kind, RecordKind.BEHIND)
            if key not in latest or record.stamp > latest[key].stamp:
                latest[key] = record
        return [latest[key] for key in sorted(latest)]

    def speak(self, robot: RobotView, records: list[Record]) -> None:
        self._ticks += 1
        plan = self._shared_plan
        if robot.children:
            robot.send(CLOCK, messages.pack_clock(plan.id if plan else 0, self.hops, self.clock))
        if plan:
            self._hand_down(robot, plan, records)
        if robot.parent is not None:
            count = -(-len(records) // PAGE)
            for number in self._turns(count):
                page = messages.pack_records(records[number * PAGE : (number + 1) * PAGE])
                robot.send(RECORDS, [number, count, page], to=robot.parent)

    def _hear_parent(self, robot: RobotView) -> None:
        """A robot that shares no plan takes one from anyone, since it may come to lead."""
        for sender, _, (packed, clock) in robot.inbox(PLAN):
            if sender == robot.parent or not self._shared_plan:
                plan = messages.unpack_plan(packed)
                if plan.id != self.plan_id:
                    self.adopt(plan, {}, messages.unpack_clock(clock)[2])
        for _, _, (plan_id, packed) in robot.inbox(SLOTS):
            if plan_id == self.plan_id:
                self.slots |= messages.unpack_slots(packed)
        for sender, _, packed in robot.inbox(CLOCK):
            if sender == robot.parent:
                plan_id, hops, clock = messages.unpack_clock(packed)
                self.hops, self._parent_heard_at = min(hops + 1, MOST_HOPS), robot.time
                self._parent_lacks_plan = not plan_id
                if plan_id == self.plan_id:
                    self.clock = clock.after(robot.period)

    def _hand_down(self, robot: RobotView, plan: Plan, records: list[Record]) -> None:
        lacking = [r.id for r in records if r.plan != plan.id and r.is_member and r.id != robot.id]
        if lacking or (self._parent_lacks_plan and robot.parent is not None):
            clock = messages.pack_clock(plan.id, self.hops, self.clock)
            robot.send(PLAN, [messages.pack_plan(plan), clock])
        if not self.is_at_top(robot):
            self.slots = {one: self.slots[one] for one in (robot.id, *lacking) if one in self.slots}
        known = [member for member in lacking if member in self.slots]
        for number in self._turns(-(-len(known) // SLOT_PAGE)):
            page = {one: self.slots[one] for one in known[number * SLOT_PAGE :][:SLOT_PAGE]}
            robot.send(SLOTS, [plan.id, messages.pack_slots(page)])

    def _turns(self, pages: int) -> list[int]:
        """The numbers of the pages to send on this tick."""
        first = self._ticks * PAGES_PER_TICK
        return [(first + number) % pages for number in range(min(pages, PAGES_PER_TICK))]
