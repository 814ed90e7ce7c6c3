"""The floor that one driver claims ahead, drives in, and gives back.

How long and wide a region is decides only how well robots get on. Safety rests on ``find``, which
says whether a stopping path has room, and on ``release``, which never frees that room.

A robot may find its disc against another's region, as when it is put down there. As no one would
grant it floor that overlaps, it asks for a region that begins a little way ahead, and *crosses* to
it. On that short way it strays from its disc and the region by less than the margin.
"""

import cmath
import math
from collections.abc import Sequence
from operator import itemgetter

from swarm_spi.geometry.segments import distance_from
from swarm_spi.motion.driving.stopping import Cone
from swarm_spi.motion.separation.occupants import Claimant
from swarm_spi.motion.separation.regions import EPSILON, Region
from swarm_spi.motion.velocity import MARGIN

#: Metres short of another robot's region at which a claim ends.
STANDOFF = 0.03
#: A region is wider than the body, to steer in: by this share of the gap to the nearest region of
#: another robot, and at most by these metres. Two robots can take a share below a half at once.
SHARE, MOST_SPARE = 0.4, 0.1
#: The share of that spare width which a robot aims to stay within.
MIDDLE = 0.6
#: Seconds after which a region is claimed afresh, so that it narrows as others come near.
RENEWAL = 1.0


class FloorAhead:
    """Call ``locate`` first in each period, and ``release`` last."""

    def __init__(self, claims: Claimant, period: float) -> None:
        self._claims, self._period = claims, period
        self._here, self._radius, self._elongation = 0j, 0.0, 0j
        #: The region that holds the stopping path, and the seconds since the last claim.
        self._in_use: Region | None = None
        self._claim_age = 0.0

    def locate(self, here: complex, radius: float, elongation: complex) -> None:
        """The disc that stands for the body, and how far it is stretched each way."""
        self._here, self._radius, self._elongation = here, radius, elongation
        self._claim_age += self._period

    def claim(self, region: Region) -> None:
        """Ask for just this region, once it is free."""
        claims = self._claims
        if claims.regions[-1:] == (region,):
            return
        claims.withdraw()
        if any(granted.contains(region) for granted in claims.granted):
            claims.add_granted(region)
        elif not claims.touching(region):
            claims.ask(region)

    def claim_ahead(self, way: complex) -> bool:
        """Ask for as much of this way as is free, and say whether any is."""
        claims, here, radius = self._claims, self._here, self._radius
        if not way:
            claims.withdraw()
            return False
        if self._claim_age < RENEWAL and (regions := claims.regions):
            latest = regions[-1].eroded(self._elongation)
            room = MIDDLE * (latest.radius - radius)
            if latest.distance(here + way) < room and latest.distance(here) < room:
                return True
        length = abs(way)
        direction, widest_gap = way / length, MOST_SPARE / SHARE
        others = self._gaps_within(length + widest_gap)
        first = 0.0
        if others and others[0][0] < STANDOFF / 2:
            first = min(2 * STANDOFF - others[0][0], self._longest_crossing)
            length = max(length, first)
        for beside, other, _ in others:
            if beside > length + STANDOFF:
                break
            length = min(length, other.free_way(here, direction, radius + STANDOFF))
        while length >= MARGIN:
            start, end = here + direction * min(first, length), here + direction * length
            core, gap = Region(start, end, radius).dilated(self._elongation), widest_gap
            for beside, _, other in others:
                if beside - length - (core.radius - radius) > gap:
                    break
                gap = min(gap, core.gap(other))
            if gap > 0:
                claims.ask(Region(core.start, core.end, core.radius + SHARE * gap))
                self._claim_age = 0.0
                return True
            # A way across the elongation makes a region wider, so a shorter one may still fit.
            length = length / 2 if core.radius > radius else 0.0
        return False

    def guide(self, aim: complex) -> complex:
        """The point nearest to ``aim`` that is well inside the region last granted."""
        if not (granted := self._claims.granted):
            return aim
        newest = granted[-1].eroded(self._elongation)
        axis, room = newest.nearest(aim), max(MIDDLE * (newest.radius - self._radius), 0.0)
        off = abs(aim - axis)
        return aim if off <= room else axis + (aim - axis) * room / off

    def find(self, cone: Cone, run_on: Sequence[complex]) -> bool:
        """Whether a granted region has room for the stopping path. If so, it is now in use."""
        here, direction, length, spread = cone.apex, cone.direction, cone.length, cone.spread
        for granted in reversed(self._claims.granted):
            region = granted.eroded(self._elongation)
            room, off = region.radius - self._radius + EPSILON, region.distance(here)
            ways = [length]
            if off > room:
                crossing = min(max(length, off), self._longest_crossing)
                ways = [crossing, max(length, crossing)]
            for way in ways:
                if region.distance(here + direction * way) + way * spread > room:
                    break
            else:
                if run_on and max(map(region.distance, run_on)) > max(room + MARGIN, off):
                    continue
                if self._avoids_intruders(cone):
                    self._in_use = granted
                    return True
        return False

    def release(self, path: Sequence[complex], *, stands: bool) -> None:
        """Keep the region in use and the newest, from where the path begins if one is given."""
        claims, in_use = self._claims, self._in_use
        granted = claims.granted
        if elongation := self._elongation:
            path = [end for point in path for end in (point - elongation, point + elongation)]
        if stands:
            claims.keep(granted[-1:], path)
        elif in_use in granted:
            claims.keep((in_use,) if in_use == granted[-1] else (in_use, granted[-1]), path)
            self._in_use = claims.held[0]
        for region in claims.held:
            if region.eroded(elongation).covers(self._here, self._radius):
                return
        claims.hold((self._body, *claims.held))

    def release_all(self) -> None:
        """Keep only the floor under the body."""
        if self._claims.regions != (body := self._body,):
            self._claims.stand(body)

    @property
    def _body(self) -> Region:
        return Region(self._here - self._elongation, self._here + self._elongation, self._radius)

    @property
    def _longest_crossing(self) -> float:
        """Between two discs this far apart, the body strays from both by the margin."""
        return 2 * math.sqrt(MARGIN * (2 * self._radius - MARGIN))

    def _gaps_within(self, metres: float) -> list[tuple[float, Region, Region]]:
        """The others' regions, nearest first: the gap, and each dilated and as it is."""
        here, radius, elongation = self._here, self._radius, self._elongation
        gaps = []
        for other in self._claims.near(here, metres + radius + abs(elongation)):
            for region in other.regions:
                wide = region.dilated(elongation) if elongation else region
                gap = distance_from(wide.start, wide.end, here) - wide.radius - radius
                gaps.append((gap, wide, region))
        gaps.sort(key=itemgetter(0))
        return gaps

    def _avoids_intruders(self, cone: Cone) -> bool:
        """If another robot holds some of its floor too, the path avoids that or leads away."""
        for _, region in self._claims.intruders():
            here, direction, length, spread = cone.apex, cone.direction, cone.length, cone.spread
            other = region.dilated(self._elongation)
            away = here - other.nearest(here)
            leads_away = away and abs(cmath.phase(direction / away)) + spread <= math.pi / 2
            path = Region(here, cone.tip, self._radius + length * spread)
            if not leads_away and path.gap(other) < 0:
                return False
        return True
