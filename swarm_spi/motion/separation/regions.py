"""The shape in which floor is claimed. Points are complex numbers, x + iy."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from swarm_spi.geometry.segments import distance_from, nearest_point

#: Metres within which two lengths count as equal, so that rounding decides nothing.
EPSILON = 1e-9
#: How many numbers a region takes in a message, and the most that any of them may be.
NUMBERS, _LARGEST = 5, 1e8


class Region(NamedTuple):
    """A capsule: all points within ``radius`` of the segment from ``start`` to ``end``."""

    start: complex
    end: complex
    radius: float

    @classmethod
    def disc(cls, centre: complex, radius: float) -> "Region":
        return cls(centre, centre, radius)

    def nearest(self, point: complex) -> complex:
        """The point of the segment that is nearest to this one."""
        return nearest_point(self.start, self.end, point)

    def distance(self, point: complex) -> float:
        """Metres from the point to the segment."""
        return distance_from(self.start, self.end, point)

    def covers(self, centre: complex, radius: float) -> bool:
        """Whether that disc lies wholly inside."""
        return distance_from(self.start, self.end, centre) + radius <= self.radius + EPSILON

    def contains(self, other: "Region") -> bool:
        return self.covers(other.end, other.radius) and self.covers(other.start, other.radius)

    def gap(self, other: "Region") -> float:
        """Metres between the two regions; negative if they overlap."""
        start, end, first, last = self.start, self.end, other.start, other.end
        radii = self.radius + other.radius
        if start == end:
            return distance_from(first, last, start) - radii
        if first == last:
            return distance_from(start, end, first) - radii
        # In this frame the segment runs from 0 to 1.
        a, b = (first - start) / (end - start), (last - start) / (end - start)
        if a.imag * b.imag < 0 and 0 <= (a + (b - a) * a.imag / (a.imag - b.imag)).real <= 1:
            return -radii
        apart = min(
            distance_from(start, end, first),
            distance_from(start, end, last),
            distance_from(first, last, start),
            distance_from(first, last, end),
        )
        return apart - radii

    def free_way(self, point: complex, direction: complex, radius: float) -> float:
        """How far a disc can go along a unit vector before it touches, or overlaps more deeply."""
        away = (point - nearest_point(self.start, self.end, point)) / direction
        if away.real >= -EPSILON:
            return math.inf
        reach = self.radius + radius
        if abs(away) <= reach:
            return 0.0
        way = math.inf
        for end in self.start, self.end:
            ahead = (end - point) / direction
            if abs(ahead.imag) < reach and ahead.real > 0:
                way = min(way, ahead.real - math.sqrt(reach * reach - ahead.imag * ahead.imag))
        if length := abs(self.end - self.start):
            axis = (self.end - self.start) / length
            place, heading = (point - self.start) / axis, direction / axis
            if place.imag * heading.imag < 0 and abs(place.imag) > reach:
                to_side = (abs(place.imag) - reach) / abs(heading.imag)
                if 0 <= place.real + to_side * heading.real <= length:
                    way = min(way, to_side)
        return way

    def dilated(self, shift: complex) -> "Region":
        """A region that contains this one when that is moved from ``-shift`` to ``shift``."""
        if not shift:
            return self
        start, end, radius = self
        turned = (end - start) * shift.conjugate()
        if turned.real < 0:
            shift = -shift
        # The segment sweeps a parallelogram. Its longer diagonal becomes the axis.
        start, end = start - shift, end + shift
        return Region(start, end, radius + 2 * abs(turned.imag) / abs(end - start))

    def eroded(self, shift: complex) -> "Region":
        """A region that stays inside this one when it is moved from ``-shift`` to ``shift``."""
        if not shift:
            return self
        start, end, radius = self
        axis = end - start or shift
        axis /= abs(axis)
        along, across = abs((shift / axis).real), abs((shift / axis).imag)
        cut = min(along, abs(end - start) / 2)
        return Region(start + axis * cut, end - axis * cut, radius - across - (along - cut))

    def trimmed(self, points: Sequence[complex]) -> "Region":
        """Without the part that lies behind all these points. They stay as deep inside."""
        start, run, least = self.start, self.end - self.start, 1.0
        if not (run and points):
            return self
        for point in points:
            if (share := ((point - start) / run).real) <= EPSILON:
                return self
            if share < least:
                least = share
        return Region(self.end if least == 1.0 else start + least * run, self.end, self.radius)


def flatten(regions: Iterable[Region]) -> tuple[float, ...]:
    """As messages and files hold them: the x and y of each end, and the radius."""
    return tuple(n for a, b, radius in regions for n in (a.real, a.imag, b.real, b.imag, radius))


def unflatten(numbers: Sequence[float]) -> tuple[Region, ...]:
    """The inverse of ``flatten``. Raises ``ValueError`` for what that cannot have made."""
    if not all(abs(number) < _LARGEST for number in numbers):
        raise ValueError("a region is not a number")
    rows = zip(*[iter(numbers)] * NUMBERS, strict=True)
    return tuple(Region(complex(a, b), complex(c, d), abs(radius)) for a, b, c, d, radius in rows)
