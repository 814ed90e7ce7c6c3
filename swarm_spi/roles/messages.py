"""What robots tell each other about their roles. Roles are numbered from 0, superiors first."""

from collections.abc import Iterator
from dataclasses import dataclass

from swarm_spi.comms.encoding import UInt64

#: Tallies in one message. One result changes about this many.
MOST_TALLIES = 4
#: Records in one message. With the tallies, they fill a datagram.
MOST_RECORDS = 5


@dataclass(frozen=True, slots=True, order=True)
class Plan:
    """The subordinates to ask, in order. The empty plan is to go for the goal without them."""

    subgoals: tuple[int, ...] = ()
    #: For each step, the first step that the same robot does. It is empty if no robot does two.
    doers: tuple[int, ...] = ()
    #: All are asked at once, and keep their goals while the free robots work for the superior's.
    together: bool = False

    def __len__(self) -> int:
        return len(self.subgoals)

    def __iter__(self) -> Iterator[int]:
        return iter(self.subgoals)

    def doer(self, step: int) -> int:
        """The role whose holder does that step."""
        return self.subgoals[self.doers[step] if self.doers else step]


@dataclass(frozen=True, slots=True)
class Tally:
    """What a role has learned about one plan."""

    #: How often the role's goal followed, in how many trials; and the trials since the last hit.
    hits: int
    trials: int
    misses: int
    role: int
    plan: Plan


@dataclass(frozen=True, slots=True)
class Attempt:
    """What a superior asks of its subordinates."""

    #: The request for a step has this number plus the step's. No number is used twice.
    number: int
    plan: Plan
    #: How many of the steps have succeeded.
    done: int
    #: False while the superior has not been asked itself. Its subordinates then only get ready.
    active: bool
    #: Goals are to be kept once they are reached.
    keep: bool
    #: The superior is still looking for a plan, so subordinates outside this one get ready too.
    searching: bool

    @property
    def lasts(self) -> bool:
        """Whether its requests stand for long, and are not steps to be taken in turn."""
        return self.keep or self.plan.together or not self.plan

    @property
    def is_open(self) -> bool:
        """Whether every free robot is to work for the superior's goal."""
        plan = self.plan
        return self.active and self.done == len(plan) and (plan.together or not plan)


@dataclass(frozen=True, slots=True)
class RoleRecord:
    """What a role's holder tells the whole swarm. Each is complete, so any may be lost."""

    role: int
    robot: int
    boot: int
    serial: int
    #: These three settle which of two robots holds the role. See ``rank``.
    load: int
    term: int
    bid: int
    x: float
    y: float
    forecast: float
    #: The request that it answers, and whether that has succeeded; None while it is too early.
    request: int
    result: bool | None
    #: The holder's latest percept meets the superior's goal.
    achieved: bool
    attempt: Attempt | None
    #: The x and y at which a holder last met the role's goal, if one has.
    site: tuple[float, ...] = ()

    @property
    def rank(self) -> tuple[int, ...]:
        """The robot with less else to do wins, then the earlier holder, then the higher bid."""
        return -self.load, -self.term, self.bid, self.robot, self.boot

    @property
    def place(self) -> complex:
        return complex(self.x, self.y)


@dataclass(frozen=True, slots=True)
class Appointments:
    """The part of a message that only ``strict_roles`` uses."""

    #: The role that the sender holds or last held, or 0.
    held: int
    #: One bit for each role whose whole branch the sender's subtree has room for.
    fits: UInt64
    #: For each branch of the sender's role, the child that is to hold it, or 0.
    children: tuple[int, ...]
    role: int


@dataclass(frozen=True, slots=True)
class RoleState:
    """One robot's broadcast: what it is doing, and the records that it passes on."""

    #: A checksum of the roles. A message with another is ignored.
    signature: int
    boot: int
    serial: int
    x: float
    y: float
    #: Whether its body is free to be a relay.
    spare: bool
    #: The ticks that an action takes, or 0 if it does not know.
    pace: float
    #: The open attempt that it works for, and the successes of all robots in it.
    attempt: int
    successes: int
    records: tuple[RoleRecord, ...]
    #: For each record, the radio hops from its holder to the sender.
    hops: tuple[int, ...]
    tallies: tuple[Tally, ...]
    appointments: Appointments | None
