"""Which leader a robot follows, and through which parent."""

from swarm_spi.hierarchy.label import Label, Reign
from swarm_spi.hierarchy.links import Link, LinkTable

# A group outnumbers another when it is this many times larger. Counts lag and briefly count a
# moving robot twice, so groups nearer in size than this merge by label, which cannot seesaw.
OUTNUMBER = 1.1
# A new parent's link must be this good, as a share of the best on offer; a present parent's may
# be somewhat worse, so that noise in the estimates does not swap them.
GOOD_ENOUGH_TO_TAKE = 0.5
GOOD_ENOUGH_TO_KEEP = 0.3


class Route:
    """A robot's label and parent. The label never falls, and the parent's is always higher."""

    def __init__(self, links: LinkTable, reign: Reign, limited: bool) -> None:
        self._links = links
        self._limited = limited
        self._own_head = reign[2:]
        self.label: Label = (reign, 0, 0)
        self.parent: Link | None = None
        self._joined_at = 0
        self.leading = True
        self.starved = 0  # ticks without news of the leader
        self.rival = 0  # the term that our leader needs, to absorb a group that we turned down

    def lead(self, reign: Reign) -> None:
        """Start a reign higher than the present one."""
        self.label, self.parent, self.leading = (reign, 0, 0), None, True

    def announce(self) -> None:
        """As the leader, issue the next sequence: the proof of life that flows down the tree."""
        self.label = (self.label[0], self.label[1] + 1, 0)

    def follow(self, own_size: int) -> None:
        """Choose a parent, if any is eligible. ``own_size`` is a leader's settled count, else 0."""
        self.starved += 1
        label = self.label
        offers = [link for link in self._links.mutual if link.label > label]
        head = label[0][2:]
        if self.leading or any(link.head != head for link in offers):
            offers = self._offers_of_best_group(offers, own_size)
        if not offers:
            self.parent = None
            return
        self.leading = False
        present = self.parent if self.parent in offers else None
        if offers[0].head != head:
            self._joined_at = self._links.now
        wanted = self._preferred(offers[0].head, present)
        if wanted and wanted.label > label:
            self._take(wanted)
        elif not present:
            self._take(max(offers, key=lambda link: (link.label, link.id)))
        elif not wanted:
            self._take(present)
        # Otherwise a better parent's news lags behind ours. Our label waits for it to catch up.

    def is_admitted_by(self, link: Link) -> bool:
        beacon = link.beacon
        return not self._limited or self._links.tag in beacon.heard[: beacon.admitted]

    def _take(self, parent: Link) -> None:
        reign, sequence, minus_hops = parent.label
        if sequence != self.label[1] or reign != self.label[0]:
            self.starved = 0
        self.parent, self.label = parent, (reign, sequence, minus_hops - 1)

    def _offers_of_best_group(self, offers: list[Link], own_size: int) -> list[Link]:
        """The offers of the highest reign whose group is not outnumbered by another on offer."""
        largest = max([own_size] + [link.beacon.size for link in offers if link.beacon.counted])
        head = self.label[0][2:]
        best: Link | None = None
        for link in offers:
            outnumbered = link.head != head and link.beacon.size * OUTNUMBER < largest
            if outnumbered or link.head == self._own_head:
                self.rival = max(self.rival, link.beacon.term + 1)
            elif best is None or link.label > best.label:
                best = link
        return [link for link in offers if best and link.head == best.head]

    def _preferred(self, head: tuple[int, int], present: Link | None) -> Link | None:
        """Of the sound links into this leader's group: fewest hops, then the larger id."""
        links = self._links
        now, tag = links.now, links.tag
        if (
            present
            and now - self._joined_at < 2 * links.hold
            and now - present.news_at <= links.patience
        ):
            return present
        sound = [
            link
            for link in links.mutual
            if link.head == head
            and link.beacon.parent != tag
            and now - link.news_at <= (links.patience if link is present else 1)
        ]
        if len(sound) < 2:
            return sound[0] if sound else None
        best = max([link.quality for link in sound])
        sound = [
            link
            for link in sound
            if link.quality
            >= best * (GOOD_ENOUGH_TO_KEEP if link is present else GOOD_ENOUGH_TO_TAKE)
        ]
        if self._limited:
            sound = self._with_room(sound, present) or sound
        return max(sound, key=lambda link: (link.label[2], link.id))

    def _with_room(self, sound: list[Link], present: Link | None) -> list[Link]:
        """Those that would admit us. We leave a parent that is turning others away, if we can."""
        roomy = [link for link in sound if link.beacon.room > 0]
        if present not in sound or not present or not self.is_admitted_by(present):
            return roomy
        # A robot no deeper than we are is not our descendant.
        aside = [link for link in roomy if link.label[2] >= self.label[2]]
        return aside if aside and present.beacon.room < 0 else [present, *roomy]
