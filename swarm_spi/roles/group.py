"""Whether the robots in reach are enough to take up the roles, or should first find the others.

Two groups that each ran the roles would spoil each other's work. So only a majority of the swarm
starts them. A smaller group takes turns at searching for the others and at trying without them,
since they may be dead, and goes on for as long as it succeeds.
"""

from swarm_spi.hierarchy import Member
from swarm_spi.roles.worker import StepClock

#: A group that has shrunk goes on as it was for this many steps, since most partings are brief.
GRACE_STEPS = 10
#: A minority searches for this many steps, and then tries alone for as many.
TURN_STEPS = 60


class Group:
    def __init__(self, member: Member, clock: StepClock, swarm_size: int, strict: bool) -> None:
        self.swarm_size, self.strict = swarm_size, strict
        #: The most robots that it has lately had.
        self.size = 1
        self._member, self._clock = member, clock
        self._size_time = self._majority_time = clock.now
        self._success_time = -float(TURN_STEPS)

    @property
    def may_begin(self) -> bool:
        turn = (self._clock.now - self._majority_time) // TURN_STEPS
        return self._is_majority(self._member.size) or turn % 2 == 1

    @property
    def may_go_on(self) -> bool:
        succeeds = self._clock.now - self._success_time < TURN_STEPS
        return succeeds or self.may_begin or self._is_majority(self.size)

    def update(self) -> None:
        now, size = self._clock.now, min(self._member.size, self.swarm_size)
        if size >= self.size or now - self._size_time > GRACE_STEPS:
            self.size, self._size_time = size, now
        if self._is_majority(size):
            self._majority_time = now

    def note_success(self) -> None:
        self._success_time = self._clock.now

    def _is_majority(self, size: int) -> bool:
        return 2 * size > self.swarm_size
