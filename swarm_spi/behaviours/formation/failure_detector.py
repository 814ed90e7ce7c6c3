"""Noticing where neighbours have died, so that no slot is put there."""

from swarm_spi.behaviours.formation.records import Record, RecordKind
from swarm_spi.control import Neighbour, RobotView

#: Ticks between two looks. A silent neighbour stays listed for longer, at its last pose.
LOOK_TICKS = 3
#: A neighbour that falls silent within this share of the radio's range has not just driven off.
WELL_WITHIN = 0.75


class FailureDetector:
    def __init__(self) -> None:
        self._listed: dict[int, Neighbour] = {}
        self._lost: dict[int, tuple[Neighbour, float, int]] = {}
        self._ticks = 0

    def step(self, robot: RobotView, plan: int) -> list[Record]:
        """A record of each lost robot. Only the leader can tell whether it is heard elsewhere."""
        self._ticks += 1
        if self._ticks % LOOK_TICKS == 0:
            before, fresh = self._listed, LOOK_TICKS * robot.period
            # A silent neighbour keeps the distance that it had when it was last heard.
            self._listed = {
                one.id: one if one.age < fresh else before.get(one.id, one)
                for one in robot.neighbours
            }
            for gone in (before[i] for i in before.keys() - self._listed.keys()):
                if gone.distance < WELL_WITHIN * robot.radio_range:
                    self._lost[gone.id] = gone, robot.time, plan
            self._lost = {i: lost for i, lost in self._lost.items() if i not in self._listed}
        return [
            Record(gone.id, RecordKind.LOST, then - robot.time, gone.pose.x, gone.pose.y, lost_in)
            for gone, then, lost_in in self._lost.values()
        ]
