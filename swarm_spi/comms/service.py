"""The interface of everything that uses the radio, apart from the beacon."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, Generic, TypeVar

M = TypeVar("M")


class Service(ABC, Generic[M]):
    """One robot's side of a protocol. It talks to the service of the same name on its neighbours.

    A message is a frozen dataclass that ``encoding`` can pack into about
    ``packet.BATCH_BYTES`` bytes. It needs no file in ``msg/``.
    """

    #: Marks the service's packets, and its part of a saved file.
    name: str
    message_type: type[M]

    @abstractmethod
    def receive(self, sender: int, message: M) -> None:
        """Take a message, which may be late, repeated or out of order."""

    @abstractmethod
    def tick(self) -> M | list[M] | None:
        """Advance by one tick, and return what to broadcast. Each message is one packet."""

    def status(self) -> dict[str, Any]:
        """Its fields of the robot's ``Status``. Its ``problems`` are added to the others."""
        return {}

    def state(self) -> dict[str, Any]:
        """What is worth saving, as JSON values."""
        return {}

    def restore(self, state: Mapping[str, Any]) -> None:
        """Continue from a ``state``. A damaged one raises ``ValueError``."""
