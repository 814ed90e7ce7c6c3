"""Users' own messages between neighbours: one hop, best effort, and delivered at most once."""

import operator
from collections import deque
from dataclasses import dataclass
from typing import Any, NamedTuple

from swarm_spi.comms.beacon import LARGEST_ID
from swarm_spi.comms.encoding import pack_value, unpack_value
from swarm_spi.comms.packet import batches
from swarm_spi.comms.service import Service

LONGEST_CHANNEL = 32
#: What a robot may send in one tick. Further messages of that tick are dropped.
PACKETS_PER_TICK = 4
#: How many messages wait to be sent or read, and how many packets are known again if repeated.
QUEUE_LENGTH = 4096
#: Ticks for which a packet is known again. No repeat is later than this.
REMEMBERED_TICKS = 128


class Message(NamedTuple):
    """A message as its receiver reads it."""

    sender: int
    channel: str
    value: Any


@dataclass(frozen=True, slots=True)
class Envelope:
    """A message as it travels. It is for every neighbour if ``to`` is 0."""

    channel: str
    to: int
    value: bytes

    @property
    def size(self) -> int:
        return len(self.channel.encode()) + len(self.value) + 11


@dataclass(frozen=True, slots=True)
class MessageBatch:
    boot: int
    serial: int
    envelopes: tuple[Envelope, ...]


class Messages(Service[MessageBatch]):
    name = "messages"
    message_type = MessageBatch

    def __init__(self, robot_id: int, boot: int) -> None:
        self._id, self._boot, self._serial = robot_id, boot, 0
        self._outgoing: deque[Envelope] = deque()
        #: The packets that have come lately, and those of the period before.
        self._seen: set[int] = set()
        self._seen_before: set[int] = set()
        self._ticks_seen = 0
        self._queues: list[deque[Message]] = []
        self._unsent = self._damaged = 0

    def subscribe(self) -> deque[Message]:
        """A queue that gets its own copy of each message from now on, and keeps the latest."""
        self._queues.append(deque(maxlen=QUEUE_LENGTH))
        return self._queues[-1]

    def send(self, channel: str, value: object, to: int | None = None) -> None:
        """Raises ``TypeError`` or ``ValueError`` if the message cannot travel."""
        if not isinstance(channel, str):
            raise TypeError(f"a channel's name is text, not {type(channel).__name__}")
        if not 0 < len(channel.encode()) <= LONGEST_CHANNEL:
            raise ValueError(f"a channel's name takes 1 to {LONGEST_CHANNEL} bytes")
        if to is not None and not (hasattr(to, "__index__") and 0 < to <= LARGEST_ID):
            raise ValueError(f"a message goes to a robot's id, or to None for all, not to {to!r}")
        envelope = Envelope(channel, operator.index(to or 0), pack_value(value))
        if len(self._outgoing) < QUEUE_LENGTH:
            self._outgoing.append(envelope)
        else:
            self._unsent += 1

    def receive(self, sender: int, message: MessageBatch) -> None:
        identity = sender << 64 | message.boot << 32 | message.serial
        if identity in self._seen or identity in self._seen_before:
            return
        self._seen.add(identity)
        if len(self._seen) == QUEUE_LENGTH:
            self._forget_older()
        for envelope in message.envelopes:
            if envelope.to in (0, self._id):
                try:
                    for queue in self._queues:
                        queue.append(
                            Message(sender, envelope.channel, unpack_value(envelope.value))
                        )
                except ValueError:
                    self._damaged += 1

    def tick(self) -> list[MessageBatch] | None:
        if self._seen:
            self._ticks_seen += 1
            if self._ticks_seen == REMEMBERED_TICKS:
                self._forget_older()
        if not self._outgoing:
            return None
        envelopes = [self._outgoing.popleft() for _ in range(len(self._outgoing))]
        sent = []
        for batch in batches(envelopes, PACKETS_PER_TICK):
            self._serial = (self._serial + 1) % 2**32
            sent.append(MessageBatch(self._boot, self._serial, batch))
        self._unsent += len(envelopes) - sum(len(batch.envelopes) for batch in sent)
        return sent

    def status(self) -> dict[str, Any]:
        counts = {"damaged": self._damaged, "more than one tick can carry": self._unsent}
        return {"problems": [f"dropped {n} messages: {cause}" for cause, n in counts.items() if n]}

    def _forget_older(self) -> None:
        self._seen_before, self._seen, self._ticks_seen = self._seen, set(), 0
