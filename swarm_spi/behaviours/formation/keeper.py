"""Keeping one robot in its slot, and judging whether the others should wait for it."""

from swarm_spi.behaviours.formation.plan import Clock, Plan, Slot
from swarm_spi.behaviours.formation.records import RecordKind
from swarm_spi.behaviours.formation.tracker import PRECISION, Tracker
from swarm_spi.control import GoTo, RobotView, Velocity

#: Metres from its slot beyond which a robot asks the others to wait: to set off, and on the way.
IN_PLACE, LAGGING = 0.1, 0.5
#: Seconds of waiting that a robot may ask for. It earns them back at a quarter of that rate.
WAITING_BUDGET = 20.0
#: A slot is blocked if its robot has been within these metres of it for these seconds, in vain.
BLOCKED_WITHIN, BLOCKED_AFTER = 1.5, 5.0


class SlotKeeper:
    """For one slot of one plan."""

    def __init__(self, robot: RobotView, plan: Plan, slot: Slot, time: float) -> None:
        self.plan, self._tracker = plan, Tracker(robot, plan, slot, time)
        #: Where the slot is now.
        self.place = self._tracker.slot_at(0.0)
        self.kind, self.is_blocked = RecordKind.BEHIND, False
        self._waiting_left, self._in_vain = WAITING_BUDGET, 0.0
        # Of two groups that cannot hear each other and want the same floor, one gives way first.
        self._blocked_after = BLOCKED_AFTER * (1 + robot.random.random())

    def step(self, robot: RobotView, clock: Clock) -> GoTo | Velocity | None:
        time, before = clock.time, self.place
        self.place, target = self._tracker.slot_at(time), self._tracker.target_at(time)
        error = abs(self.place - robot.position)
        if time <= self.plan.formed_at and not self.plan.gate:
            self._ask_to_wait(robot, error > IN_PLACE, is_delaying=time == self.plan.formed_at)
        else:
            self._ask_to_wait(robot, abs(target - robot.position) > LAGGING, is_delaying=True)
        is_near = before == self.place == target and PRECISION < error < BLOCKED_WITHIN
        self._in_vain = self._in_vain + robot.period if is_near else 0.0
        if self._in_vain > self._blocked_after and robot.navigation in ("no way", "arrived"):
            self.is_blocked = True
        return self._tracker.step(robot, clock)

    def _ask_to_wait(self, robot: RobotView, is_behind: bool, *, is_delaying: bool) -> None:
        if not is_behind:
            self._waiting_left = min(WAITING_BUDGET, self._waiting_left + robot.period / 4)
        elif is_delaying:
            self._waiting_left = max(0.0, self._waiting_left - robot.period)
        self.kind = RecordKind.BEHIND if is_behind and self._waiting_left else RecordKind.READY
