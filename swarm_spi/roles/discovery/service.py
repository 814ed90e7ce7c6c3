"""One robot's part in discovering roles: it passes on steps and decisions, and reviews if it leads.

The robots agree on a clock by taking the highest that they hear, and on the sub-goals by taking the
``Decision`` of highest rank. Every message has both, so any message may be lost.
"""

import math
from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from typing import Any

from swarm_spi.comms.encoding import UInt64
from swarm_spi.comms.service import Service
from swarm_spi.hierarchy import Member
from swarm_spi.learning import Spaces
from swarm_spi.learning.learner import Observation
from swarm_spi.roles.discovery.events import Events
from swarm_spi.roles.discovery.history import (
    SEGMENT_BYTES,
    SEGMENT_STEPS,
    History,
    Outcome,
    Segment,
)
from swarm_spi.roles.discovery.review import MOST_TRIALS, Decision, Planning, Reviewer
from swarm_spi.roles.plans import Plans
from swarm_spi.roles.tree import (
    DISCOVERY,
    MOST_SUBORDINATES,
    ROOT,
    Role,
    RoleTree,
    roles_under_reward,
)
from swarm_spi.settings.schema import build

#: A robot broadcasts once in this many ticks, and on the tick after its sub-goals have changed.
INTERVAL_TICKS = 5
#: A segment is broadcast this many times if there is room, and this many wait for each time.
REPEATS, MOST_WAITING = 3, 64
#: No clock comes near this, so a message with more is damaged.
LATEST_TIME = 2**48


@dataclass(frozen=True, slots=True)
class Findings:
    #: A checksum of the sender's predicates and actions. A message with another is ignored.
    signature: int
    clock: UInt64
    decision: Decision
    segments: tuple[Segment, ...]


@dataclass(frozen=True)
class _Saved:
    signature: int
    clock: int
    decision: Decision
    #: The decision's goals in words, for those who read the file.
    roles: tuple[Role, ...]


class Discovery(Service[Findings]):
    name = DISCOVERY
    message_type = Findings

    def __init__(
        self, spaces: Spaces, member: Member, ticks_per_step: int, adopt: Callable[[Plans], None]
    ) -> None:
        """``adopt`` is called with the new plans whenever the roles change."""
        self._spaces, self._member, self._adopt = spaces, member, adopt
        self._events = Events(spaces)
        self._history = History(self._events, member.id)
        self._reviewer = Reviewer(self._events, self._history, ticks_per_step)
        self._review_ticks = SEGMENT_STEPS * ticks_per_step
        self.decision = Decision()
        self.plans = Plans(RoleTree(self._roles(), spaces))
        #: The plans of the last trial, which the next one goes on from.
        self._tallies = self.plans.state()
        self._clock = self._next_review = self._ticks_to_wait = 0
        #: A slow learner adds to this from another thread.
        self._outcomes: deque[Outcome] = deque()
        #: The segments to broadcast, by how often they have been.
        self._waiting = [deque[Segment](maxlen=MOST_WAITING) for _ in range(REPEATS)]

    def observe(self, action: int, observation: Observation, reward: float, last: bool) -> None:
        """Note what followed an action of this robot. ``last`` says that its episode is over."""
        free = not self.decision.goals
        self._outcomes.append(Outcome(self._clock, action, free, reward, observation, last))

    def receive(self, sender: int, message: Findings) -> None:
        if not self._is_sound(message.signature, message.clock, message.decision):
            return
        self._clock = max(self._clock, message.clock)
        if message.decision.rank > self.decision.rank:
            self._take(message.decision)
        # A leaf's neighbours in the tree have what it hears from them. It passes on all else.
        member = self._member
        relays = bool(member.children) or sender != member.parent
        for segment in message.segments:
            if segment.end <= message.clock and self._history.add(segment) and relays:
                self._waiting[0].append(segment)

    def tick(self) -> Findings | None:
        while self._outcomes:
            segment = self._history.record(self._outcomes.popleft())
            if segment and self._history.add(segment):
                self._waiting[0].appendleft(segment)
        self._clock += 1
        member = self._member
        if self._clock >= self._next_review:
            self._next_review = self._clock + self._review_ticks
            if member.leader == member.id and member.children:
                self._take(self._reviewer.review(self.decision, self._clock, self._planning()))
        self._ticks_to_wait -= 1
        if self._ticks_to_wait > 0:
            return None
        self._ticks_to_wait = INTERVAL_TICKS
        # A robot that is out of reach keeps its segments until it is back.
        segments = self._batch() if member.neighbour_table.mutual else ()
        return Findings(self._events.signature, self._clock, self.decision, segments)

    def status(self) -> dict[str, Any]:
        left_out = self._events.left_out
        problem = f"looks for no roles among its last {left_out} sensor values: there are too many"
        return {"problems": [problem] * bool(left_out)}

    def state(self) -> dict[str, Any]:
        roles = tuple(self._roles()) if self.decision.goals else ()
        return asdict(_Saved(self._events.signature, self._clock, self.decision, roles))

    def restore(self, state: Mapping[str, Any]) -> None:
        saved = build(_Saved, state)
        if not self._is_sound(saved.signature, saved.clock, saved.decision):
            raise ValueError("the discovered roles do not fit these sensors")
        self._clock = saved.clock
        self._take(saved.decision)

    def _take(self, decision: Decision) -> None:
        before, self.decision = self.decision, decision
        if decision.goals != before.goals:
            plans = Plans(RoleTree(self._roles(), self._spaces))
            self._tallies = self.plans.state() if before.goals else self._tallies
            plans.restore(self._tallies)
            self.plans, self._ticks_to_wait = plans, 0
            self._adopt(plans)

    def _roles(self) -> list[Role]:
        return roles_under_reward([self._events.goals[goal] for goal in self.decision.goals])

    def _planning(self) -> Planning:
        goals = dict(zip(self.plans.tree.branches[ROOT], self.decision.goals, strict=True))
        proven = [tally for tally in self.plans.best(ROOT) if tally.hits]
        orders = sum(math.perm(len(goals), steps) for steps in range(len(goals) + 1))
        tried = sum(not (t.plan.together or t.plan.doers) for t in self.plans.tried(ROOT))
        return Planning(
            frozenset(goals[role] for tally in proven for role in tally.plan),
            max((tally.hits / tally.trials for tally in proven), default=0.0),
            tried < orders,
        )

    def _batch(self) -> tuple[Segment, ...]:
        """As many segments as fit, those least often sent first."""
        batch: list[tuple[int, Segment]] = []
        room = SEGMENT_BYTES + 20
        for sent, waiting in enumerate(self._waiting, 1):
            while waiting and waiting[0].size <= room:
                room -= waiting[0].size
                batch.append((sent, waiting.popleft()))
        for sent, segment in batch:
            if sent < REPEATS:
                self._waiting[sent].append(segment)
        return tuple(segment for _, segment in batch)

    def _is_sound(self, signature: int, clock: int, decision: Decision) -> bool:
        goals = decision.goals + decision.dropped
        times = decision.paid_at, decision.changed_at
        return (
            signature == self._events.signature
            and 0 <= min(times) <= max(times) <= clock < LATEST_TIME
            and len(set(goals)) == len(goals) <= MOST_SUBORDINATES
            and all(0 <= goal < len(self._events) for goal in goals)
            and set(decision.needed) <= set(goals)
            and 0 <= decision.trials <= MOST_TRIALS
            and 0 <= decision.version < 2**32
        )
