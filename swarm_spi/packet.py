"""What one robot broadcasts to the others."""

from dataclasses import dataclass

from swarm_spi.hierarchy import Beacon

#: Raised whenever robots of two releases would misunderstand each other.
PROTOCOL = 1


@dataclass(frozen=True, slots=True)
class Packet:
    """One datagram. The sender's position lets a receiver drop what is out of range."""

    protocol: int
    swarm: str
    sender: int
    x: float
    y: float
    beacon: Beacon | None = None
