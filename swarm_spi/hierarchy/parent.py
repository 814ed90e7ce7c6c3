"""Which leader a robot follows, and through which parent.

A link brings *news* when its beacon has a new epoch or sequence, which shows a live leader.
"""

from swarm_spi.comms.beacon import LARGEST_GROUP, Beacon
from swarm_spi.comms.label import Epoch, Label
from swarm_spi.comms.link import Link
from swarm_spi.comms.neighbours import NeighbourTable
from swarm_spi.hierarchy.size import SizeEstimator, outnumbers

#: A new parent's link must be this good, as a share of the best on offer; a present parent's may
#: be somewhat worse, so that noise in the estimates does not swap them.
GOOD_TO_TAKE = 0.5
GOOD_TO_KEEP = 0.3
#: After joining a group, a robot keeps its parent for this many timeouts before it looks for a
#: better one. On a bad radio, that lets a large swarm complete its tree first.
TIMEOUTS_TO_SETTLE = 3


def _nearest_of_the_good(links: list[Link], present: Link | None) -> Link | None:
    best, nearest, rank = 0.0, None, (-LARGEST_GROUP, 0)
    for link in links:
        if link.quality > best:
            best = link.quality
    for link in links:
        good = link.quality >= best * (GOOD_TO_KEEP if link is present else GOOD_TO_TAKE)
        if good and (-link.beacon.hops, link.id) > rank:
            nearest, rank = link, (-link.beacon.hops, link.id)
    return nearest


def _is_unrivalled(present: Link, links: list[Link]) -> bool:
    """Whether it is the nearest of the good among any of these links, as it is on most ticks."""
    hops, robot = present.beacon.hops, present.id
    for link in links:
        if link.beacon.hops < hops + (link.id > robot):
            return False
    return present.quality >= GOOD_TO_KEEP


class ParentSelector:
    """A robot's label and parent. The label never falls, and the parent's is always higher."""

    def __init__(self, table: NeighbourTable, epoch: Epoch, limited: bool) -> None:
        self._table = table
        self._id = epoch.leader
        self._limited = limited
        self._joined_at = 0
        self.ticks_without_news = 0
        self.rival = 0  # the term that our leader needs, to absorb a group that we turn down
        self.lead(epoch)

    def lead(self, epoch: Epoch) -> None:
        """Start an epoch higher than the present one."""
        self.epoch, self.sequence, self.hops = epoch, 0, 0
        self.group = self._table.tag  # the leader's tag
        self.parent: Link | None = None
        self.leading = True

    def announce(self) -> None:
        """As the leader, issue the next sequence: the proof of life that flows down the tree."""
        self.sequence += 1

    def follow(self, estimator: SizeEstimator) -> None:
        """Choose a parent, if any neighbour is eligible."""
        self.ticks_without_news += 1
        self.rival = 0
        label: Label = (self.epoch, self.sequence, -self.hops)
        offers, contested, group = [], self.leading, self.group
        for link in self._table.mutual:
            if link.beacon.label > label:
                offers.append(link)
                if link.group != group:
                    contested = True
        if offers and contested:
            offers = self._of_best_group(offers, estimator)
        if not offers:
            self.parent = None
            return
        present = self.parent if self.parent in offers else None
        wanted = self._preferred(offers[0].group, present) or present
        if wanted and wanted.beacon.label > label:
            self._take(wanted)
        elif not present:
            self._take(max(offers, key=lambda link: (link.beacon.label, link.id)))
        # Otherwise a better parent's news lags behind ours. Our label waits for it to catch up.

    def is_admitted_by(self, link: Link) -> bool:
        beacon = link.beacon
        return not self._limited or self._table.tag in beacon.heard[: beacon.admitted]

    def _take(self, parent: Link) -> None:
        beacon = parent.beacon
        if parent.group != self.group:
            self._joined_at = self._table.now
        if beacon.sequence != self.sequence or parent.epoch != self.epoch:
            self.ticks_without_news = 0
        self.epoch, self.sequence, self.hops = parent.epoch, beacon.sequence, beacon.hops + 1
        self.group, self.parent, self.leading = parent.group, parent, False

    def _of_best_group(self, offers: list[Link], estimator: SizeEstimator) -> list[Link]:
        """The offers of the highest epoch whose group no other within our reach outnumbers."""
        tag = self._table.tag
        # After a reboot, a robot may still hear of its former self as the leader.
        offers = [link for link in offers if link.epoch.leader != self._id or link.group == tag]
        groups: list[Beacon | SizeEstimator] = [estimator] if self.leading else []
        groups += [link.beacon for link in offers]
        for best in sorted(offers, key=lambda link: link.beacon.label, reverse=True):
            # Only a corrupt beacon names us as the leader with a label above our own.
            if best.group != tag and (
                best.group == self.group or not any(outnumbers(g, best.beacon) for g in groups)
            ):
                return [link for link in offers if link.group == best.group]
            self.rival = max(self.rival, best.epoch.term + 1)
        return []

    def _preferred(self, group: int, present: Link | None) -> Link | None:
        """The best healthy link into this group: the fewest hops, then the larger id."""
        table = self._table
        now, tag, suspect_timeout = table.now, table.tag, table.suspect_timeout
        admitting = present if present and self.is_admitted_by(present) else None
        is_settling = now - self._joined_at < TIMEOUTS_TO_SETTLE * table.timeout
        if admitting and group == self.group and is_settling:
            return admitting
        healthy = [present] if present and self._is_healthy(present) else []
        if healthy and not self._limited and _is_unrivalled(healthy[0], table.mutual):
            return present
        # Another parent must have just brought news, unless the present one has not admitted us.
        recently = suspect_timeout if present and not admitting else 1
        for link in table.mutual:
            has_news = link.group == group and now - link.news_at <= recently
            if has_news and link is not present and link.beacon.parent != tag:
                healthy.append(link)
        if self._limited:
            healthy = self._with_room(healthy, admitting)
        return _nearest_of_the_good(healthy, present)

    def _is_healthy(self, parent: Link) -> bool:
        """Whether it is heard and brings news. With each lossy hop, news comes in larger bursts."""
        now, limit = self._table.now, self._table.suspect_timeout
        burst_gap = parent.beacon.hops * (1 / parent.quality - 1)
        return now - parent.heard_at <= limit and now - parent.news_at <= limit + burst_gap

    def _with_room(self, healthy: list[Link], admitting: Link | None) -> list[Link]:
        """Those that would admit us. We leave a parent that is turning others away, if we can."""
        with_room = [link for link in healthy if link.beacon.room > 0]
        if admitting is None:
            return with_room or healthy
        # A robot no deeper than we are is not our descendant.
        elsewhere = [link for link in with_room if link.beacon.hops <= self.hops]
        if admitting not in healthy or (elsewhere and admitting.beacon.room < 0):
            return elsewhere
        return [admitting, *elsewhere]
