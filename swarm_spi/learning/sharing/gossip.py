"""Shared evidence: every robot learns from the experience of the others.

A robot broadcasts its own experiences and takes in any that it hears. The inner robots of the tree
relay what is new to them, and any robot replays old experiences to a newcomer: a parent or child
that knows much less. Each experience has a unique id, and each robot remembers the ids that it has
seen, so a change in the tree never counts one twice.
"""

import math
import zlib
from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from swarm_spi.comms.beacon import tag
from swarm_spi.comms.service import Service
from swarm_spi.hierarchy import Member
from swarm_spi.learning.learner import SharesExperience
from swarm_spi.learning.sharing.seen import SeenRecords
from swarm_spi.settings.schema import build

#: Experiences in a packet, and bytes in one of them.
MOST_EXPERIENCES, LONGEST_RECORD = 64, 800
#: Bytes of experiences in a packet. With its other fields and the network's headers, it stays
#: under 1,000, and two packets a second make 2 kB/s.
PACKET_BYTES, PACKETS_PER_SECOND = 812, 2
#: Others' experiences taken in per step: all of them, in a swarm of ten.
INTAKE_PER_STEP = 10
#: Unused intake builds up to ``BACKLOG`` experiences, and can be spent at this many per step.
CATCH_UP_PER_STEP, BACKLOG = 50, 1000
#: After this many packets with no newcomer heard, the next replay begins at the start.
REPLAY_RESET_PACKETS = 4


@dataclass(frozen=True, slots=True)
class Experience:
    #: The origin names one boot of one robot, and the serial counts its experiences.
    origin: int
    serial: int
    record: bytes


@dataclass(frozen=True, slots=True)
class Evidence:
    """Experiences for any neighbour with the same kind of learner."""

    signature: int
    #: How many experiences the sender could pass on, which is few if it is new.
    known: int
    experiences: tuple[Experience, ...]


class ExperienceGossip(Service[Evidence]):
    """One robot's side. Call ``feed`` before each step of the learner, and ``collect`` after."""

    name = "pool"  # Saved files have this key.
    message_type = Evidence

    def __init__(self, learner: SharesExperience, member: Member, rate: float) -> None:
        """``rate`` is in ticks per second."""
        self._learner = learner
        self._signature = learner.signature
        self._member = member
        self._interval_ticks = math.ceil(rate / PACKETS_PER_SECOND)
        self._ticks_to_wait = 0
        self._origin, self._serial = tag(member.id, member.boot), 0
        self._seen_records = SeenRecords()
        self._credit = BACKLOG
        self._inbox: list[bytes] = []
        #: What each step has given. A slow learner adds to this from another thread.
        self._given: deque[list[bytes]] = deque()
        self._own: deque[Experience] = deque(maxlen=MOST_EXPERIENCES)
        self._relay: deque[Experience] = deque(maxlen=MOST_EXPERIENCES)
        self._known = self._packets_without_newcomer = 0
        #: Experiences from early in their robots' lives, and the last serial that counts as early.
        self._replay_buffer: list[Experience] = []
        self._last_early_serial = 2**32
        self._replay_queue: deque[Experience] = deque()
        self._stepped = self._newcomer = False
        #: Why some evidence was not shared, by cause.
        self.problems: dict[str, str] = {}

    def feed(self) -> None:
        """Give the learner what has arrived since its last step."""
        if inbox := self._inbox:
            self._inbox = []
            self._learner.take(inbox)
        self._credit = min(self._credit - len(inbox) + INTAKE_PER_STEP, BACKLOG)

    def collect(self) -> None:
        """Take the learner's own new experiences, to send."""
        given = self._learner.give()
        try:
            self._given.append([bytes(memoryview(record)) for record in given])
        except TypeError:
            raise TypeError(f"give() must return a list of bytes, not {given!r:.40}") from None

    def _queue_own(self, records: list[bytes]) -> None:
        self._stepped = True
        for record in records:
            if len(record) > LONGEST_RECORD:
                self.problems["size"] = f"cannot share experiences of over {LONGEST_RECORD} bytes"
                continue
            self._serial += 1
            experience = Experience(self._origin, self._serial % 2**32, record)
            self._own.append(experience)
            self._remember(experience)

    def receive(self, sender: int, message: Evidence) -> None:
        if message.signature != self._signature:
            self.problems["kind"] = f"shares nothing with robot {sender}: its learner differs"
            return
        # Neighbours in step differ by what is on its way, which is less than a packet.
        if 2 * message.known + MOST_EXPERIENCES < self._known:
            self._newcomer |= self._member.is_adjacent(sender)
        inbox, add = self._inbox, self._seen_records.add
        room = min(self._credit, CATCH_UP_PER_STEP) - len(inbox)
        for experience in message.experiences if room > 0 else ():
            if len(experience.record) > LONGEST_RECORD:
                continue
            if experience.origin != self._origin and add(experience.origin, experience.serial):
                inbox.append(experience.record)
                self._relay.append(experience)
                self._remember(experience)
                if not (room := room - 1):
                    return

    def tick(self) -> Evidence | None:
        while self._given:
            self._queue_own(self._given.popleft())
        self._ticks_to_wait -= 1
        has_news = self._stepped or self._relay or self._own or self._newcomer
        if self._ticks_to_wait > 0 or not has_news:
            return None
        if len(self._member.children) + (self._member.parent is not None) < 2:
            self._relay.clear()
        self._packets_without_newcomer = 0 if self._newcomer else self._packets_without_newcomer + 1
        if self._packets_without_newcomer == REPLAY_RESET_PACKETS:
            self._replay_queue.clear()
        batch = self._batch()
        # A robot that has nothing to tell still says, once a step, how little it knows.
        if not (batch or self._stepped):
            return None
        self._ticks_to_wait, self._stepped, self._newcomer = self._interval_ticks, False, False
        return Evidence(self._signature, self._known, batch)

    def status(self) -> dict[str, Any]:
        return {"sharing": True, "problems": list(self.problems.values())}

    def state(self) -> dict[str, Any]:
        serial = self._serial + sum(map(len, self._given.copy()))
        return {"counted": [*self._seen_records.latest, (self._origin, serial % 2**32)]}

    def restore(self, state: Mapping[str, Any]) -> None:
        """What the saved learner had counted, this one must not count again."""
        counted = build(_Saved, state).counted
        self._seen_records = SeenRecords(counted)
        # A simulation repeats its boots, but what happens after loading is new.
        self._origin = zlib.crc32(repr(counted).encode(), self._origin)

    def _remember(self, experience: Experience) -> None:
        """Keep the experiences from early in robots' lives, for replay.

        A trained robot makes few mistakes, so its later experiences show no newcomer what to avoid.
        """
        if self._known < 2 * BACKLOG:
            self._known += 1
        if experience.serial <= self._last_early_serial:
            self._replay_buffer.append(experience)
            if len(self._replay_buffer) == 2 * BACKLOG:
                self._last_early_serial = self._earliest()[-1].serial

    def _earliest(self) -> list[Experience]:
        """Cut the replay buffer down to the earliest ``BACKLOG`` experiences, in order."""
        self._replay_buffer.sort(key=lambda experience: (experience.serial, -experience.origin))
        del self._replay_buffer[BACKLOG:]
        return self._replay_buffer

    def _batch(self) -> tuple[Experience, ...]:
        """As much as fits: first our own, then what we relay, then a replay for a newcomer."""
        queues = [self._own, self._relay]
        if self._newcomer:
            if not self._replay_queue:
                self._replay_queue.extend(self._earliest())
            queues.append(self._replay_queue)
        batch: list[Experience] = []
        room = PACKET_BYTES
        for queue in queues:
            while queue and len(batch) < MOST_EXPERIENCES:
                # Three words, then the record, padded to a word.
                room -= 12 + (len(queue[0].record) + 3) // 4 * 4
                if room < 0:
                    return tuple(batch)
                batch.append(queue.popleft())
        return tuple(batch)


@dataclass(frozen=True)
class _Saved:
    counted: tuple[tuple[int, int], ...]
