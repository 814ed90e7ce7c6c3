"""The floor from above: walls, items, robots and their tracks, tree links and radio range."""

import math
from collections import defaultdict
from functools import partial
from typing import NamedTuple

from qtpy.QtCore import QPointF, QRectF, Signal
from qtpy.QtGui import QColor, QContextMenuEvent, QPen
from qtpy.QtWidgets import QMenu

from swarm_spi.core.status import ArenaState
from swarm_spi.inspector import words
from swarm_spi.inspector.frame import Frame
from swarm_spi.inspector.map_actions import MapAction, actions_at
from swarm_spi.inspector.qt import cards
from swarm_spi.inspector.qt.drawing import DASHED, DOTTED, Painter, Point, pen, width_of
from swarm_spi.inspector.qt.legend import Entry
from swarm_spi.inspector.qt.scene import Canvas, Scene
from swarm_spi.inspector.qt.theme import Theme, faded
from swarm_spi.inspector.qt.walls import draw_walls
from swarm_spi.inspector.symbols import floor_bounds, item_places, item_symbols
from swarm_spi.inspector.tracks import paths_of, slots_of, trails_of
from swarm_spi.roles.conduct import RELAY

MARGIN = 8
#: Pixels: a robot that would be smaller is drawn with this radius.
SMALLEST_ROBOT = 3.0
#: Beyond this many robots, only the leaders and the selected one are named.
#: Only the selected one then has a trail.
MOST_NAMED = 30
#: Seconds of the past that a trail shows, and the most points of all trails together.
TRAIL_TIME, TRAIL_POINTS = 10.0, 600
#: The colour of slots and paths. It shows on light and dark paper, and no link has it.
AHEAD = QColor("#009e73")


class MapView(Canvas):
    #: The ``MapAction`` that the user has chosen from the menu.
    acted = Signal(object)

    def __init__(self, live: bool = False) -> None:
        """Only the map of a ``live`` swarm has a menu."""
        super().__init__()
        self.setMinimumSize(140, 120)
        self._live, self.menu = live, QMenu(self)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if not (self._live and self.scene):
            return
        _, scale, (x, y) = self._fit(frame := self.scene.frame)
        east, north = (event.pos().x() - x) / scale, (y - event.pos().y()) / scale
        self.menu.clear()
        for action in actions_at(frame, round(east, 2), round(north, 2)):
            self.menu.addAction(action.label).triggered.connect(partial(self._act, action))
        if not self.menu.isEmpty():
            self.menu.popup(event.globalPos())

    def _act(self, action: MapAction, _checked: bool = False) -> None:
        self.acted.emit(action)

    def place(self, robot: int) -> Point:
        """Where the robot is in the widget."""
        assert self.scene
        return self._places(self.scene.frame)[robot]

    def robot_at(self, point: QPointF) -> int | None:
        """The nearest one. Of several in one place, each click takes the next."""
        if not self.scene:
            return None
        places = self._places(self.scene.frame)
        reach = {i: math.dist(at, (point.x(), point.y())) for i, at in places.items()}
        least = min(reach.values())
        nearest = [robot for robot, distance in reach.items() if distance < min(16, least + 0.5)]
        return next((i for i in nearest * 2 if i > self.scene.selected), min(nearest, default=None))

    def draw(self, painter: Painter, scene: Scene) -> None:
        theme, frame = painter.theme, scene.frame
        arena, places = frame.snapshot.arena, self._places(frame)
        floor, scale, _ = self._fit(frame)
        painter.box(floor, theme.wash, None, 4)
        if arena:
            painter.qt.save()
            painter.qt.setClipRect(floor)
            reach = min(arena.radio_range * scale, 3 * max(floor.width(), floor.height()))
            fill = faded(theme.accent, 0.08)
            painter.symbol("circle", places[scene.selected], reach, fill, _range_pen(theme))
            painter.qt.restore()
            if arena.cell:
                self._draw_world(painter, arena, frame)
        for link, robots in cards.link_pens(theme, scene):
            if len(places) > MOST_NAMED and link.widthF() < 2:
                link.setWidthF(0.7)
            painter.lines(((places[i], places[frame.parents[i]]) for i in robots), link)
        size = max(4.5, min(11.0, math.sqrt(floor.width() * floor.height() / len(places)) / 6))
        order = sorted(places, key=lambda robot: (robot == scene.selected, frame.leads(robot)))
        sizes = dict.fromkeys(reversed(order), size)
        for robot, radius in zip(arena.robots, arena.radii, strict=False) if arena else ():
            sizes[robot] = max(SMALLEST_ROBOT, min(radius * scale, floor.width()))
        self._draw_tracks(painter, scene, sizes)
        alike = defaultdict(list)
        for robot in order:
            alike[_look(scene, robot, sizes[robot])].append(places[robot])
        for look, points in alike.items():
            painter.repeat(partial(_draw_robot, scene, look), _square(look.size + 7), points)
        self._name(painter, scene, {robot: places[robot] for robot in reversed(order)}, sizes)

    def _fit(self, frame: Frame) -> tuple[QRectF, float, Point]:
        """The floor in the widget, pixels per metre, and where the world's origin falls."""
        poses = (robot.pose for robot in frame.snapshot.robots)
        left, bottom, right, top = floor_bounds(frame.snapshot.arena, poses)
        room = self.width() - 2 * MARGIN, self.height() - 2 * MARGIN
        scale = min(room[0] / (right - left), room[1] / (top - bottom))
        floor = QRectF(0, 0, (right - left) * scale, (top - bottom) * scale)
        floor.moveCenter(QRectF(self.rect()).center())
        return floor, scale, (floor.left() - left * scale, floor.bottom() + bottom * scale)

    def _places(self, frame: Frame) -> dict[int, Point]:
        """A robot that has left the floor is shown at its edge."""
        floor, scale, (x, y) = self._fit(frame)
        left, top, right, bottom = floor.getCoords()
        return {
            robot.id: (
                min(right, max(left, x + robot.pose.x * scale)),
                min(bottom, max(top, y - robot.pose.y * scale)),
            )
            for robot in frame.snapshot.robots
        }

    def _draw_world(self, painter: Painter, arena: ArenaState, frame: Frame) -> None:
        floor, scale, (x, y) = self._fit(frame)
        cell = min(arena.cell * scale, floor.width())
        if arena.map:
            draw_walls(painter, arena.map, floor, scale, (x, y))
        else:  # A recording from before there were maps has a rim of walls.
            walls = floor.adjusted(cell, cell, -cell, -cell)
            painter.box(walls, None, pen(painter.theme.shade(0.4), 1.5), 2)
        corners = [(x + at.x * scale, y - at.y * scale) for at in arena.obstacles]
        for first in range(0, len(corners), 4):
            painter.shape(corners[first : first + 4], _obstacle_colour(painter.theme))
        for items, shape, colour in item_symbols(arena):
            places, radius = item_places(arena, items, scale)
            item = partial(
                Painter.symbol, shape=shape, at=(0, 0), radius=radius, fill=QColor(colour)
            )
            points = [(x + east * scale, y - north * scale) for east, north in places]
            painter.repeat(item, _square(1.2 * radius), points)

    def _draw_tracks(self, painter: Painter, scene: Scene, sizes: dict[int, float]) -> None:
        frame, theme = scene.frame, painter.theme
        floor, scale, (x, y) = self._fit(frame)

        def in_widget(points: list[Point]) -> list[Point]:
            return [(x + east * scale, y - north * scale) for east, north in points]

        painter.qt.save()
        painter.qt.setClipRect(floor)
        trailed = list(frame.robots) if len(frame.robots) <= MOST_NAMED else [scene.selected]
        recent = scene.history.before(frame, TRAIL_TIME, TRAIL_POINTS // len(trailed))
        for trail in trails_of([*recent, frame], trailed).values():
            painter.polyline(in_widget(trail), _trail_pen(theme))
        for path in paths_of(frame):
            painter.polyline(in_widget(path), _path_pen())
        slots = slots_of(frame)
        for robot, slot in zip(slots, in_widget(list(slots.values())), strict=True):
            painter.symbol("circle", slot, sizes[robot] + 2, None, pen(AHEAD, 1.4))
        painter.qt.restore()

    def _name(
        self, painter: Painter, scene: Scene, places: dict[int, Point], sizes: dict[int, float]
    ) -> None:
        """In turn, each name goes beside its robot, or is left out if it would cover something."""
        frame, few = scene.frame, len(places) <= MOST_NAMED
        named = [i for i in places if few or i == scene.selected or frame.leads(i)][:MOST_NAMED]
        taken = [
            QRectF(x - size, y - size, 2 * size, 2 * size)
            for (x, y), size in ((places[i], sizes[i]) for i in named)
        ]
        for robot in named:
            name, (x, y) = frame.name(robot), places[robot]
            label = QRectF(0, 0, width_of(name, bold=True) + 6, 14)
            reach = sizes[robot] + (7 if robot == scene.selected else 3)
            across, down = reach + label.width() / 2, reach + 7
            for dx, dy in (across, 0), (-across, 0), (0, -down), (0, down):
                label.moveCenter(QPointF(x + dx, y + dy))
                if QRectF(self.rect()).contains(label) and not any(map(label.intersects, taken)):
                    silent = robot in frame.snapshot.silent
                    painter.box(label, faded(painter.theme.paper, 0.8), None, 4)
                    ink = painter.theme.muted if silent else painter.theme.ink
                    painter.text(name, (x + dx, y + dy), ink, bold=not silent, anchor=0.5)
                    taken.append(label)
                    break


def legend(theme: Theme, scene: Scene) -> list[Entry]:
    entries: list[Entry] = [(("arrow", theme.accent), "robot")]
    if arena := scene.frame.snapshot.arena:
        entries.append((_range_pen(theme), f"radio range, {words.amount(arena.radio_range)} m"))
        entries += [((shape, QColor(c)), items.name) for items, shape, c in item_symbols(arena)]
        entries += [(("square", _obstacle_colour(theme)), "obstacle")] * bool(arena.obstacles)
    if any(robot.role == RELAY for robot in scene.frame.snapshot.live):
        entries.append((("ring", theme.ink), RELAY))
    if slots_of(scene.frame):
        entries.append((("ring", AHEAD), "slot"))
    if paths_of(scene.frame):
        entries.append((_path_pen(), "path"))
    return [*entries, (_trail_pen(theme), f"last {TRAIL_TIME:g} s")]


class _Look(NamedTuple):
    size: float
    degrees: int
    role: str
    silent: bool
    selected: bool
    leads: bool
    relays: bool


def _look(scene: Scene, robot: int, size: float) -> _Look:
    frame = scene.frame
    status, silent = frame.robots[robot], robot in frame.snapshot.silent
    # In a crowd, headings are rounded, so that many robots look alike and share their painting.
    notch = 1 if len(frame.robots) <= MOST_NAMED else 15
    degrees = round(math.degrees(status.pose.yaw) / notch) * notch % 360
    marks = robot == scene.selected, frame.leads(robot), status.role == RELAY and not silent
    return _Look(size, degrees, status.role_name, silent, *marks)


def _draw_robot(scene: Scene, look: _Look, painter: Painter) -> None:
    theme, arena, size, at = painter.theme, scene.frame.snapshot.arena, look.size, (0, 0)
    fill = scene.role_colours.get(
        look.role, theme.muted if scene.history.has_roles else theme.accent
    )
    outline: QPen | None = pen(theme.ink, 0.9)
    if look.silent:
        fill, outline = theme.paper, pen(theme.line)
    if look.selected:
        painter.symbol("circle", at, size + 5, None, pen(theme.accent, 2))
    if look.leads:
        painter.symbol("circle", at, size + 2, theme.leader)
        fill, outline = theme.star, None
    if look.relays:
        painter.symbol("circle", at, size + 2, None, pen(theme.ink, 1.4))
    if arena and arena.radii:
        # The disc is the floor that the robot sweeps when it turns.
        painter.symbol("circle", at, size, faded(fill, 0.3), outline)
        size, outline = 0.85 * size, outline if look.silent else None
    painter.symbol("arrow", at, size, fill, outline, math.radians(look.degrees))


def _square(reach: float) -> QRectF:
    return QRectF(-reach, -reach, 2 * reach, 2 * reach)


def _path_pen() -> QPen:
    return pen(AHEAD, 1.6, DOTTED)


def _trail_pen(theme: Theme) -> QPen:
    return pen(faded(theme.accent, 0.3), 2)


def _obstacle_colour(theme: Theme) -> QColor:
    return faded(theme.warning, 0.5)


def _range_pen(theme: Theme) -> QPen:
    return pen(faded(theme.accent, 0.7), 1, DASHED)
