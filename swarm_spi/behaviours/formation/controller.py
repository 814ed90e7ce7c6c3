"""One robot of a formation: it keeps its slot, relays for the others, and may lead."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module

from swarm_spi.behaviours.formation.failure_detector import FailureDetector
from swarm_spi.behaviours.formation.keeper import SlotKeeper
from swarm_spi.behaviours.formation.leader import Leader
from swarm_spi.behaviours.formation.orders import Orders
from swarm_spi.behaviours.formation.plan import Clock
from swarm_spi.behaviours.formation.records import Record, RecordKind
from swarm_spi.behaviours.formation.relay import Relay
from swarm_spi.control import Controller, GoTo, RobotView, Velocity


@dataclass
class Formation(Orders, Controller):
    """Take up a shape with the other robots, and carry it along a route."""

    needs_tree = True

    def __post_init__(self) -> None:
        super().__post_init__()
        import_module("scipy.optimize")  # Otherwise a new leader would stall on its first plan.
        self._relay, self._failure_detector = Relay(), FailureDetector()
        self._leader: Leader | None = None
        #: Its slot, and the clock of the plan that the slot is in.
        self._keeper: SlotKeeper | None = None
        self._clock = Clock()

    def step(self, robot: RobotView) -> GoTo | Velocity | None:
        relay = self._relay
        relay.listen(robot)
        command = self._keep_slot(robot)
        records = relay.gather(
            [*self._own_records(robot), *self._failure_detector.step(robot, relay.plan_id)]
        )
        if relay.is_at_top(robot):
            self._leader = self._leader or Leader(self, robot.time)
            self._leader.step(robot, relay, records)
        elif self._leader:
            self._leader = None
            robot.withdraw("formation")
            robot.withdraw("path")
        relay.speak(robot, records)
        return command

    def list_goals(self) -> Sequence[GoTo]:
        return [GoTo(x, y) for x, y in self.route]

    def _keep_slot(self, robot: RobotView) -> GoTo | Velocity | None:
        """Until it has a slot in a new plan, it keeps to the last one."""
        plan, slot = self._relay.plan, self._relay.slots.get(robot.id)
        if plan and slot and not (self._keeper and self._keeper.plan.id == plan.id):
            self._keeper = SlotKeeper(robot, plan, slot, self._relay.clock.time)
        if not self._keeper:
            return None
        is_current = self._keeper.plan.id == self._relay.plan_id
        self._clock = self._relay.clock if is_current else self._clock.after(robot.period)
        command, place = self._keeper.step(robot, self._clock), self._keeper.place
        robot.report("error", round(abs(place - robot.position), 3))
        robot.report("slot", [round(place.real, 3), round(place.imag, 3)])
        return command

    def _own_records(self, robot: RobotView) -> list[Record]:
        keeper, pose = self._keeper, robot.pose
        kind, plan = (keeper.kind, keeper.plan.id) if keeper else (RecordKind.BEHIND, 0)
        facts = plan, robot.radius, robot.max_speed, self._relay.hops
        records = [Record(robot.id, kind, robot.time, pose.x, pose.y, *facts)]
        if keeper and keeper.is_blocked:
            place = keeper.place
            records.append(
                Record(robot.id, RecordKind.BLOCKED, robot.time, place.real, place.imag, plan)
            )
        return records
