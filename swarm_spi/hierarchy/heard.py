"""The latest message from each neighbour, for services whose every message is complete."""

from typing import Generic, Protocol, TypeVar

from swarm_spi.hierarchy.beacon import MOST_NEIGHBOURS
from swarm_spi.hierarchy.member import Member


class Numbered(Protocol):
    @property
    def boot(self) -> int: ...

    @property
    def serial(self) -> int: ...


Message = TypeVar("Message", bound=Numbered)


class Heard(Generic[Message]):
    """Drops what is repeated or overtaken, and forgets a sender that has fallen silent."""

    def __init__(self, member: Member) -> None:
        self._member = member
        self._messages: dict[int, tuple[Message, int]] = {}
        #: Ticks so far, as they travel: the serial for this robot's own messages.
        self.now = 0

    def __bool__(self) -> bool:
        return bool(self._messages)

    @property
    def lifetime(self) -> int:
        """Ticks for which a message stands. Longer than the hold, so the tree is first to act."""
        return 2 * self._member.hold

    def get(self, sender: int | None) -> Message | None:
        known = self._messages.get(sender or 0)
        return known[0] if known else None

    def put(self, sender: int, message: Message) -> None:
        if last := self.get(sender):
            if last.boot == message.boot and last.serial >= message.serial:
                return
        elif len(self._messages) >= MOST_NEIGHBOURS and not self.is_kin(sender):
            return
        self._messages[sender] = message, self.now

    def is_kin(self, sender: int) -> bool:
        """Whether that is this robot's parent or child."""
        return sender == self._member.parent or sender in self._member.children

    def tick(self) -> None:
        self.now = (self.now + 1) % 2**32
        lifetime = self.lifetime
        self._messages = {
            sender: known
            for sender, known in self._messages.items()
            if 0 <= self.now - known[1] <= lifetime
        }
