"""A seeded model of a broadcast radio: range, loss, bursts, delay, repeats and one-way links."""

import random
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from swarm_spi.common.errors import SettingError
from swarm_spi.comms.reach import within_reach
from swarm_spi.settings import setting

Message = TypeVar("Message")
#: A sender's id and its position.
Origin = tuple[int, float, float]

#: Senders need not be placed, so what is remembered about them needs a bound of its own.
MOST_REMEMBERED = 100_000


@dataclass(frozen=True, slots=True)
class RadioSettings:
    """How far robots hear each other, how badly, and how often they speak."""

    range: float = setting(5.0, "Metres within which robots hear each other.", exclusiveMinimum=0)
    loss: float = setting(0.0, "Share of messages that a receiver misses.", minimum=0, maximum=1)
    burst: float = setting(
        0.0, "Mean length in ticks of a link's outages; 0 loses each message by itself.", minimum=0
    )
    delay: int = setting(
        0, "A message is late by 0 to this many ticks, which reorders.", minimum=0, maximum=100
    )
    duplicates: float = setting(0.0, "Share of messages that arrive twice.", minimum=0, maximum=1)
    one_way: float = setting(
        0.0, "Share of links that work in one direction only.", minimum=0, maximum=1
    )
    ticks_per_step: int = setting(5, "Protocol ticks in one step of a grid body.", minimum=1)
    rate: float = setting(5.0, "Protocol ticks per second.", minimum=0.001, maximum=10_000)
    lossy_safety: bool = setting(
        False, "The messages that keep robots apart also suffer loss, bursts, delay and faults."
    )

    def __post_init__(self) -> None:
        if self.burst and self.loss < 1:
            # Outages are at least a tick long and at least a tick apart.
            shortest = max(1.0, self.loss / (1 - self.loss))
            if self.burst < shortest - 1e-9:
                raise SettingError(
                    ("burst",), f"must be 0, or at least {shortest:.3g} at a loss of {self.loss:g}"
                )


class Radio(Generic[Message]):
    """Carries each message to the receivers in range of where it was sent, except its sender."""

    def __init__(self, settings: RadioSettings, seed: int) -> None:
        self.settings = settings
        self._seed = seed
        self._random = random.Random(seed)
        self._now = 0
        self._positions: dict[int, tuple[float, float]] = {}
        #: What has been sent since anything changed. Its audiences are then found all at once.
        self._origins: list[Origin] = []
        self._messages: list[Message] = []
        self._audiences: dict[Origin, list[int]] = {}
        self._outages: dict[tuple[int, int], tuple[int, bool]] = {}
        #: By tick of arrival, then by receiver.
        self._due: dict[int, dict[int, list[Message]]] = defaultdict(lambda: defaultdict(list))
        self._side: Callable[[int], object] | None = None

    def place(self, robot_id: int, x: float, y: float) -> None:
        """A receiver is now here."""
        if self._positions.get(robot_id) != (x, y):
            self._dispatch()
            self._positions[robot_id] = x, y
            self._audiences.clear()

    def remove(self, robot_id: int) -> None:
        """A receiver hears nothing more, not even what is on its way."""
        self._dispatch()
        if self._positions.pop(robot_id, None):
            self._audiences.clear()

    def split(self, side: Callable[[int], object] | None) -> None:
        """Only robots whose ids give the same ``side`` hear each other. None heals."""
        self._dispatch()
        self._side = side

    def send(self, sender_id: int, x: float, y: float, message: Message) -> None:
        """Broadcast from a position. With no delay, the next ``deliver`` brings it."""
        self._origins.append((sender_id, x, y))
        self._messages.append(message)

    def deliver(self) -> dict[int, list[Message]]:
        """End a tick: what has arrived, by the id of its receiver."""
        self._dispatch()
        arrived = self._due.pop(self._now, {})
        self._now += 1
        for memory in (self._audiences, self._outages):
            if len(memory) > MOST_REMEMBERED:
                memory.clear()
        return {r: messages for r, messages in arrived.items() if r in self._positions}

    def is_deaf(self, sender: int, receiver: int) -> bool:
        """Whether this is the dead direction of a one-way link. The seed fixes it for good."""
        draw = random.Random(f"{self._seed} {sorted((sender, receiver))}").random()
        half = self.settings.one_way / 2
        return draw < half if sender < receiver else draw >= 1 - half

    def _dispatch(self) -> None:
        """Put what has been sent into the inboxes of those that will get it."""
        if not self._origins:
            return
        origins, messages, self._origins, self._messages = self._origins, self._messages, [], []
        settings, chance, inboxes = self.settings, self._random.random, self._due[self._now]
        is_faulty = self._side or settings.loss or settings.duplicates
        audiences = self._audiences_of(origins)
        for origin, message, receivers in zip(origins, messages, audiences, strict=True):
            if is_faulty:
                receivers = self._after_faults(origin[0], receivers)
            if settings.delay:
                for r in receivers:
                    self._due[self._now + int(chance() * (settings.delay + 1))][r].append(message)
            else:
                for r in receivers:
                    inboxes[r].append(message)

    def _audiences_of(self, origins: list[Origin]) -> list[list[int]]:
        known = self._audiences
        if new := list({origin for origin in origins if origin not in known}):
            audiences = within_reach(new, self._positions, self.settings.range)
            for origin, audience in zip(new, audiences, strict=True):
                if self.settings.one_way:
                    audience = [r for r in audience if not self.is_deaf(origin[0], r)]
                known[origin] = audience
        return [known[origin] for origin in origins]

    def _after_faults(self, sender: int, receivers: list[int]) -> list[int]:
        settings, chance = self.settings, self._random.random
        if side := self._side:
            receivers = [r for r in receivers if side(r) == side(sender)]
        if settings.burst and 0 < settings.loss < 1:
            receivers = [r for r in receivers if not self._in_outage(sender, r)]
        elif settings.loss:
            receivers = [r for r in receivers if chance() >= settings.loss]
        if settings.duplicates:
            receivers = receivers + [r for r in receivers if chance() < settings.duplicates]
        return receivers

    def _in_outage(self, sender: int, receiver: int) -> bool:
        """Gilbert's two-state channel, advanced by the ticks since the link was last used."""
        loss = self.settings.loss
        chance = loss
        if known := self._outages.get((sender, receiver)):
            then, was_out = known
            memory = 1 - 1 / (self.settings.burst * (1 - loss))
            chance += (was_out - loss) * memory ** (self._now - then)
        out = self._random.random() < chance
        self._outages[sender, receiver] = (self._now, out)
        return out
