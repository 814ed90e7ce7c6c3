"""What goes up the tree: a record of each robot, and of what is in the formation's way."""

from enum import IntEnum
from typing import NamedTuple


class RecordKind(IntEnum):
    #: A robot that keeps up with its slot, or is no longer waited for.
    READY = 0
    #: A robot that asks the others to wait.
    BEHIND = 1
    #: A robot whose slot is taken by something else. The position is the slot's.
    BLOCKED = 2
    #: A robot that has fallen silent well within range of another, which reports where it was.
    LOST = 3


class Record(NamedTuple):
    id: int
    kind: int
    #: Of two records of one robot, the one with the higher stamp is the later. That of a lost
    #: robot is minus the seconds since it was lost.
    stamp: float
    x: float
    y: float
    #: The plan in which the robot has a slot, or 0. For a lost robot, the plan that it was lost in.
    plan: int = 0
    radius: float = 0.0
    max_speed: float = 0.0
    hops: int = 0

    @property
    def position(self) -> complex:
        return complex(self.x, self.y)

    @property
    def is_member(self) -> bool:
        return self.kind < RecordKind.BLOCKED
