"""The geometry that the inspector's views and the pictures of a movie have in common."""

import math
from collections.abc import Iterable
from itertools import cycle

from swarm_spi.common import colours
from swarm_spi.core.status import ArenaState, Items
from swarm_spi.geometry import Pose

#: Pixels from the left and from the top.
Point = tuple[float, float]
#: The least x and y, then the greatest x and y, in metres.
Bounds = tuple[float, float, float, float]

_STAR = [
    (math.sin(i * math.pi / 5) * reach, -math.cos(i * math.pi / 5) * reach)
    for i, reach in enumerate([1.0, 0.45] * 5)
]
SHAPES: dict[str, list[Point]] = {
    "star": _STAR,
    "arrow": [(1.0, 0.0), (-0.75, 0.72), (-0.35, 0.0), (-0.75, -0.72)],
    "square": [(-0.8, -0.8), (0.8, -0.8), (0.8, 0.8), (-0.8, 0.8)],
    "diamond": [(0.0, -1.15), (1.15, 0.0), (0.0, 1.15), (-1.15, 0.0)],
    "triangle": [(0.0, -1.0), (1.05, 0.85), (-1.05, 0.85)],
    "wedge": [(0.0, 1.0), (1.05, -0.85), (-1.05, -0.85)],
    "hourglass": [(-0.9, -0.9), (0.9, -0.9), (0.25, 0), (0.9, 0.9), (-0.9, 0.9), (-0.25, 0)],
}
ITEM_SHAPES = ("circle", "diamond", "square", "triangle", "wedge", "hourglass")
#: A kind of item is drawn in at most this many cells, evenly sampled.
MOST_ITEMS = 1500
#: A kind with no more items than this, such as stations, is drawn large.
FEW_ITEMS = 12
#: The share of a map's longer side that is shown beyond its free floor.
BORDER = 0.02


def corners_of(shape: str, at: Point, radius: float, turn: float = 0.0) -> list[Point]:
    """One of ``SHAPES``, turned anticlockwise."""
    cos, sin = radius * math.cos(turn), radius * math.sin(turn)
    return [(at[0] + x * cos + y * sin, at[1] - x * sin + y * cos) for x, y in SHAPES[shape]]


def item_symbols(arena: ArenaState) -> list[tuple[Items, str, str]]:
    """Each kind of item, with its shape and colour."""
    shades = colours.assigned([items.name for items in arena.items])
    return list(zip(arena.items, cycle(ITEM_SHAPES), shades))


def item_places(arena: ArenaState, items: Items, scale: float) -> tuple[list[Point], float]:
    """Where to draw them in metres, and their radius in pixels at ``scale`` pixels per metre."""
    cells = list(dict.fromkeys(zip(items.columns, items.rows, strict=False)))
    radius = max(1.2, min(6.5, arena.cell * scale * (0.4 if len(cells) <= FEW_ITEMS else 0.19)))
    return [arena.centre(*cell) for cell in cells[:: len(cells) // MOST_ITEMS + 1]], radius


def floor_bounds(arena: ArenaState | None, poses: Iterable[Pose]) -> Bounds:
    """The part of the world to show: the arena's floor or, if it has none, all these poses."""
    if arena and arena.map:
        left, bottom, right, top = arena.map.bounds
        border = BORDER * max(right - left, top - bottom)
        return left - border, bottom - border, right + border, top + border
    if arena and arena.cell * arena.columns * arena.rows > 1e-3:
        x, y, cell = arena.corner.x, arena.corner.y, arena.cell
        return x, y, x + arena.columns * cell, y + arena.rows * cell
    # Whole metres, so that the view does not shift at every move.
    xs, ys = zip(*((pose.x, pose.y) for pose in poses), strict=True)
    left, bottom = math.floor(min(xs)) - 1, math.floor(min(ys)) - 1
    return left, bottom, math.ceil(max(xs)) + 1, math.ceil(max(ys)) + 1
