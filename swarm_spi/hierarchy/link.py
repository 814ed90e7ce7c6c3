"""What a robot knows of one neighbour."""

from functools import lru_cache

from swarm_spi.hierarchy.beacon import Beacon, tag
from swarm_spi.hierarchy.label import Label, Reign

#: A link's quality is its share of ticks with a beacon, over about the last 30.
QUALITY_KEPT = 1 - 1 / 30


#: One object for each reign, which all the links in a process compare at a glance.
_shared = lru_cache(maxsize=4096)(Reign._make)


class Link:
    """One boot of one robot within earshot, as of its latest beacon. Times are our own ticks."""

    __slots__ = (
        "beacon", "group", "heard_at", "id", "mutual", "news_at", "quality", "reign", "since",
        "tag",
    )  # fmt: skip

    def __init__(self, beacon: Beacon, now: int, quality: float) -> None:
        self.id = beacon.id
        self.tag = tag(beacon.id, beacon.boot)
        self.beacon = beacon
        self.quality = quality
        self.since = self.heard_at = now
        self.news_at = now  # when it last brought a new sequence or reign
        self.mutual = False  # whether it hears us
        self.reign = Reign(0, 0, 0, 0)
        self.group = 0  # its leader's tag

    @property
    def label(self) -> Label:
        return self.reign, self.beacon.sequence, -self.beacon.hops

    def update(self, beacon: Beacon, now: int, our_tag: int) -> None:
        if silent := now - self.heard_at:
            self.quality = self.quality * QUALITY_KEPT**silent + (1 - QUALITY_KEPT)
            self.heard_at = now
        reign = beacon.term, beacon.rank, beacon.leader, beacon.leader_boot
        if reign != self.reign:
            self.reign = _shared(reign)
            self.group = tag(beacon.leader, beacon.leader_boot)
            self.news_at = now
        elif beacon.sequence != self.beacon.sequence:
            self.news_at = now
        self.beacon = beacon
        self.mutual = our_tag in beacon.heard
