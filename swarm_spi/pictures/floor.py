"""The floor from above: walls, items, robots, their trails and the links of their tree."""

import math
from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageColor
from PIL.ImageTransform import AffineTransform

from swarm_spi.core.status import ArenaState, Snapshot
from swarm_spi.geometry import Pose
from swarm_spi.geometry.frames import to_frame
from swarm_spi.inspector.frame import Frame
from swarm_spi.inspector.symbols import FEW_ITEMS, Bounds, Point, item_places, item_symbols
from swarm_spi.inspector.tracks import slots_of
from swarm_spi.inspector.words import reported
from swarm_spi.maps import Map
from swarm_spi.pictures import canvas as paints
from swarm_spi.pictures.canvas import OVERSAMPLING, Box, Canvas, elided, tint, width_of
from swarm_spi.pictures.robots import RoleColours, colour_of, draw_robot
from swarm_spi.pictures.tree import shown_reports

#: Beyond this many robots, only leaders are named.
MOST_NAMED = 30
#: Pixels: a robot that would be smaller is drawn with this radius.
SMALLEST_ROBOT = 3.0
SLOT_RING = tint(paints.ROBOT, 0.45)
OBSTACLE = tint(paints.FAULT, 0.5)


class FloorView:
    def __init__(self, box: Box, bounds: Bounds, floor: Map | None) -> None:
        """``box`` has the shape of ``bounds``."""
        self._box, self._bounds = box, bounds
        self._scale = box.width / (bounds[2] - bounds[0])
        size = max(1, round(box.width * OVERSAMPLING)), max(1, round(box.height * OVERSAMPLING))
        self._walls = _walls(floor, bounds, size) if floor else None

    def draw(
        self, canvas: Canvas, frame: Frame, roles: RoleColours, before: Sequence[Snapshot]
    ) -> None:
        """Each robot's trail leads through its poses in the snapshots ``before`` this frame."""
        if self._walls:
            canvas.paste(self._walls, self._box[:2])
        else:
            left, bottom, right, top = self._bounds
            rim = [(left, top), (right, top), (right, bottom), (left, bottom), (left, top)]
            canvas.line([self._place(Pose(*corner)) for corner in rim], paints.LINE)
        if arena := frame.snapshot.arena:
            self._draw_things(canvas, arena)
        colours = {robot: colour_of(frame, robot, roles) for robot in frame.robots}
        trails: dict[int, list[Point]] = {robot: [] for robot in frame.robots}
        for status in (s for each in (*before, frame.snapshot) for s in each.robots):
            trails.get(status.id, []).append(self._place(status.pose))
        for robot, trail in trails.items() if before else ():
            canvas.line(trail, tint(colours[robot], 0.3), 1.5)
        places = {robot: trail[-1] for robot, trail in trails.items()}
        for robot, parent in frame.parents.items():
            if parent:
                canvas.line([places[robot], places[parent]], paints.LINE)
        radii = self._radii(frame)
        for robot, slot in slots_of(frame).items():
            canvas.symbol("ring", self._place(Pose(*slot)), radii[robot] + 2, None, SLOT_RING)
        for robot in sorted(places, key=frame.leads):
            draw_robot(
                canvas, frame, robot, colours[robot], places[robot], radii[robot], turned=True
            )
        if arena:
            self._uncover(canvas, arena, places, radii)
        # With roles, the tree has no room for reports.
        self._name(canvas, frame, places, radii, with_reports=bool(roles))

    def _place(self, pose: Pose) -> Point:
        """What has left the floor is shown at its edge."""
        left, bottom, right, top = self._bounds
        x, y = min(right, max(left, pose.x)) - left, top - min(top, max(bottom, pose.y))
        return self._box.left + x * self._scale, self._box.top + y * self._scale

    def _radii(self, frame: Frame) -> dict[int, float]:
        """A robot that drives has its true size."""
        arena, box = frame.snapshot.arena, self._box
        usual = min(9.0, math.sqrt(box.width * box.height / len(frame.robots)) / 6)
        known = zip(arena.robots, arena.radii, strict=False) if arena else ()
        true = {robot: min(radius * self._scale, box.width) for robot, radius in known}
        return {robot: max(SMALLEST_ROBOT, true.get(robot, usual)) for robot in frame.robots}

    def _draw_things(self, canvas: Canvas, arena: ArenaState) -> None:
        corners = list(map(self._place, arena.obstacles))
        for first in range(0, len(corners) - 3, 4):
            canvas.polygon(corners[first : first + 4], OBSTACLE)
        for items, shape, colour in item_symbols(arena):
            places, radius = item_places(arena, items, self._scale)
            for place in places:
                canvas.symbol(shape, self._place(Pose(*place)), radius, colour)

    def _uncover(
        self, canvas: Canvas, arena: ArenaState, places: dict[int, Point], radii: dict[int, float]
    ) -> None:
        """One of a few items that a robot hides is drawn again, at that robot's edge."""
        for items, shape, colour in item_symbols(arena):
            points, radius = item_places(arena, items, self._scale)
            for point in points if len(points) <= FEW_ITEMS else ():
                at = self._place(Pose(*point))
                nearest = min(places, key=lambda robot: math.dist(places[robot], at))
                if math.dist(places[nearest], at) < radii[nearest]:
                    (x, y), reach = places[nearest], radii[nearest]
                    canvas.symbol(shape, (x + reach, y), 0.8 * radius, colour, paints.PAPER)

    def _name(
        self,
        canvas: Canvas,
        frame: Frame,
        places: dict[int, Point],
        radii: dict[int, float],
        *,
        with_reports: bool,
    ) -> None:
        """Each name goes above its robot, and a report below it, unless that covers other text."""
        named = [robot for robot in places if len(places) <= MOST_NAMED or frame.leads(robot)]
        taken: list[Box] = []
        texts = [(robot, frame.name(robot), -1, paints.INK, 11) for robot in named[:MOST_NAMED]]
        texts += [
            (robot, reported(report), 1, paints.MUTED, 10)
            for robot in named[: MOST_NAMED * with_reports]
            if robot in frame.parents
            for report in shown_reports(frame.robots[robot])
        ]
        for robot, whole, side, colour, pixels in texts:
            text, (x, y) = elided(whole, 80, pixels), places[robot]
            width, y = width_of(text, pixels), y + side * (radii[robot] + 8)
            label = Box(x - width / 2, y - 6, width, 12)
            if not any(map(label.overlaps, taken)):
                canvas.text(text, (x, y), colour, pixels, anchor=0.5)
                taken.append(label)


def _walls(floor: Map, bounds: Bounds, size: tuple[int, int]) -> Image.Image:
    """The part of the map within ``bounds``. Shrinking blends cells, so that thin walls remain."""
    paper, unknown, wall = (
        np.uint8(ImageColor.getrgb(grey)[0]) for grey in (paints.PAPER, paints.UNKNOWN, paints.WALL)
    )
    cells = Image.fromarray(np.where(floor.free, paper, np.where(floor.unknown, unknown, wall)))
    left, _, right, top = bounds
    pixel = (right - left) / size[0]
    blended = max(1, math.ceil(pixel / floor.resolution))
    # Where the picture's first pixel, the one beside it and the one below it fall in the map.
    points = complex(left, top) + np.array([0, pixel, -1j * pixel])
    first, beside, below = to_frame(floor.origin, points) / (floor.resolution * blended)
    steps = np.array([beside - first, below - first, first])
    method, data = AffineTransform([*steps.real, *steps.imag]).getdata()
    return cells.reduce(blended).transform(size, method, data, fillcolor=int(wall))
