"""A picture of a swarm: its floor, its roles and its tree, under a summary and over a legend."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from PIL import Image

from swarm_spi.common import colours
from swarm_spi.common.text import plain
from swarm_spi.core.status import CONTACTS, Snapshot
from swarm_spi.inspector import words
from swarm_spi.inspector.frame import Frame
from swarm_spi.inspector.symbols import floor_bounds, item_symbols
from swarm_spi.inspector.tracks import SLOT
from swarm_spi.pictures import canvas as paints
from swarm_spi.pictures.canvas import Box, Canvas, elided, width_of
from swarm_spi.pictures.floor import OBSTACLE, SLOT_RING, FloorView
from swarm_spi.pictures.robots import RELAY_COLOUR
from swarm_spi.pictures.roles import draw_roles, height_of_roles
from swarm_spi.pictures.tree import TreeView
from swarm_spi.roles.conduct import RELAY

#: All in pixels.
WIDTH, MARGIN, NARROWEST_TREE = 900, 14, 290
LOWEST_PANE, HIGHEST_PANE = 240, 480
LINE_HEIGHT = 20
#: A longer legend is cut off.
LEGEND_LINES = 3

#: A symbol's shape, fill and outline, and what it stands for.
Entry = tuple[str, str | None, str | None, str]


def picture_of(snapshot: Snapshot) -> Image.Image:
    frame = frame_of(snapshot)
    return Illustrator([frame.snapshot]).draw(frame)


def frame_of(snapshot: Snapshot) -> Frame:
    """Robots stand where they truly are if a simulator knows that, or else where they believe."""
    arena = snapshot.arena
    if arena and CONTACTS[0] in arena.measure_names:
        poses = dict(zip(arena.robots, arena.poses, strict=False))
        robots = (replace(robot, pose=poses.get(robot.id, robot.pose)) for robot in snapshot.robots)
        snapshot = replace(snapshot, robots=tuple(robots))
    return Frame.of(snapshot)


class Illustrator:
    """Draws the moments of one run, all with the same view, colours and legend."""

    def __init__(self, run: Sequence[Snapshot]) -> None:
        robots = [robot for snapshot in run for robot in snapshot.robots]
        arena = next((snapshot.arena for snapshot in reversed(run) if snapshot.arena), None)
        held = {plain(role.name) for robot in robots for role in robot.roles}
        roles = sorted(held.union(robot.role_name for robot in robots) - {""})
        self._roles = dict(zip(roles, colours.assigned(roles), strict=True))
        outline = height_of_roles(run)
        has_tree = bool(outline) or any(robot.parent for robot in robots)

        left, bottom, right, top = bounds = floor_bounds(arena, (robot.pose for robot in robots))
        room = WIDTH - 2 * MARGIN - (NARROWEST_TREE + MARGIN) * has_tree
        scale = min(room / (right - left), HIGHEST_PANE / (top - bottom))
        width, height = scale * (right - left), scale * (top - bottom)
        pane, heading = max(LOWEST_PANE + outline, round(height)), MARGIN + LINE_HEIGHT + 10
        indent = MARGIN if has_tree else (WIDTH - width) / 2
        box = Box(indent, heading + (pane - height) / 2, width, height)
        self._floor = FloorView(box, bounds, arena.map if arena else None)
        beside = Box(width + 2 * MARGIN, heading, WIDTH - width - 3 * MARGIN, pane)
        self._outline = beside._replace(height=outline)
        below = beside._replace(top=heading + outline, height=pane - outline)
        self._tree = TreeView(below) if has_tree else None
        if arena and arena.map:
            left, bottom, right, top = arena.map.bounds
        self._extent = f"{right - left:.3g} × {top - bottom:.3g} m"

        self._legend = _lines(list(self._entries(run)))
        self._footing = heading + pane + MARGIN
        self._height = self._footing + LINE_HEIGHT * (len(self._legend) + 1)

    def draw(self, frame: Frame, before: Sequence[Snapshot] = (), news: str = "") -> Image.Image:
        """The snapshots ``before`` the frame make the trails. ``news`` is its caption."""
        canvas, arena = Canvas(WIDTH, self._height), frame.snapshot.arena
        title = [elided(arena.swarm, 200, 13)] if arena else []
        line = "  ·  ".join([*title, words.clock(frame.time), words.summary(frame)])
        canvas.text(elided(line, WIDTH - 2 * MARGIN, 13), (MARGIN, MARGIN + 6), pixels=13)
        self._floor.draw(canvas, frame, self._roles, before)
        draw_roles(canvas, self._outline, frame, self._roles)
        if self._tree:
            self._tree.draw(canvas, frame, self._roles)
        for number, entries in enumerate(self._legend):
            y = self._footing + number * LINE_HEIGHT
            for x, (shape, fill, outline, text) in entries:
                canvas.symbol(shape, (x + 5, y), 5, fill, outline)
                canvas.text(text, (x + 15, y), paints.MUTED)
        canvas.text(elided(news, WIDTH - 2 * MARGIN), (MARGIN, self._height - LINE_HEIGHT + 2))
        return canvas.finished()

    def _entries(self, run: Sequence[Snapshot]) -> Iterator[Entry]:
        arenas = [snapshot.arena for snapshot in run if snapshot.arena]
        yield "square", None, paints.LINE, self._extent
        yield "arrow", paints.ROBOT, None, "robot"
        if any(robot.leader for snapshot in run for robot in snapshot.robots):
            yield "star", paints.STAR, paints.LEADER, "leader"
        if any(snapshot.silent for snapshot in run):
            yield "cross", paints.FAULT, None, "silent"
        if any(robot.failure for snapshot in run for robot in snapshot.robots):
            yield "ring", None, paints.FAULT, "controller failed"
        if any(each.name == SLOT for s in run for robot in s.robots for each in robot.reports):
            yield "ring", None, SLOT_RING, "slot"
        if arenas and arenas[-1].obstacles:
            yield "square", OBSTACLE, None, "obstacle"
        if any(robot.role == RELAY for snapshot in run for robot in snapshot.robots):
            yield "circle", RELAY_COLOUR, None, RELAY
        for role, colour in () if self._outline.height else self._roles.items():
            yield "arrow", colour, None, f"role {role}"
        for items, shape, colour in item_symbols(arenas[-1]) if arenas else ():
            yield shape, colour, None, items.name


def _lines(entries: list[Entry]) -> list[list[tuple[float, Entry]]]:
    """The legend's entries, wrapped into lines, each with its distance from the left."""
    lines: list[list[tuple[float, Entry]]] = [[]]
    x = float(MARGIN)
    for shape, fill, outline, text in entries:
        width = 15 + width_of(text := elided(text, 200))
        if x + width > WIDTH - MARGIN:
            lines.append([])
            x = MARGIN
        lines[-1].append((x, (shape, fill, outline, text)))
        x += width + MARGIN
    return lines[:LEGEND_LINES]
