"""What a robot knows of one neighbour."""

from typing import Any

from swarm_spi.comms.beacon import LARGEST_ID, Beacon, tag
from swarm_spi.comms.label import Epoch
from swarm_spi.comms.packet import Packet


def pair_number(one_tag: int, other_tag: int) -> int:
    """An arbitrary number that both ends of a link compute alike."""
    return one_tag * other_tag % LARGEST_ID


class Link:
    """One boot of one robot within range, as of its latest beacon. Times are our own ticks."""

    __slots__ = (
        "beacon", "epoch", "group", "heard_at", "id", "latest", "mutual", "news_at", "packet",
        "pair", "quality", "since", "tag",
    )  # fmt: skip

    def __init__(
        self, beacon: Beacon, packet: Packet | None, now: int, quality: float, our_tag: int
    ) -> None:
        self.id = beacon.id
        self.tag = tag(beacon.id, beacon.boot)
        self.pair = pair_number(self.tag, our_tag)
        self.beacon = beacon
        #: The packet that brought the beacon, which has the neighbour's pose.
        self.packet = packet
        #: Of each type of message that a service keeps: the latest, and when it came.
        self.latest: dict[type, tuple[Any, int]] = {}
        #: Its recent share of ticks with a beacon.
        self.quality = quality
        self.since = self.heard_at = now
        self.news_at = now  # when it last brought a new sequence or epoch
        self.mutual = beacon.lists(our_tag)  # whether it hears us
        self.take_epoch(beacon)

    def take_epoch(self, beacon: Beacon) -> None:
        self.epoch: Epoch = beacon.label[0]
        self.group = tag(beacon.leader, beacon.leader_boot)  # its leader's tag
