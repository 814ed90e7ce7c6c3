"""Each group of robots as a tree, with its leader at the top."""

from swarm_spi.core.status import ReportedValue, Status
from swarm_spi.inspector.frame import Frame
from swarm_spi.inspector.layout import Layout
from swarm_spi.inspector.symbols import Point
from swarm_spi.inspector.words import brief_role, reported
from swarm_spi.pictures.canvas import LINE, MUTED, Box, Canvas, elided
from swarm_spi.pictures.robots import RoleColours, colour_of, draw_robot

#: The pixels of one robot's cell, unless the tree has to be shrunk to fit.
CELL_WIDTH, CELL_HEIGHT = 72, 40
#: The robot's disc lies this far into its cell, so that its name has room on the right.
INSET = 0.14
#: Rows between two trees.
GAP = 0.5
#: A tree that is shrunk further than this has no names.
SMALLEST_NAMED = 0.6
LONGEST_REPORT = 40


def shown_reports(robot: Status) -> list[ReportedValue]:
    """The first of its reports that is a short text, such as its job or its state."""
    return [r for r in robot.reports if r.json[:1] == '"' and len(r.json) < LONGEST_REPORT][:1]


class TreeView:
    """It remembers its layout, so that robots keep their places from one frame to the next."""

    def __init__(self, box: Box) -> None:
        self._box = box
        self._layout: Layout | None = None

    def draw(self, canvas: Canvas, frame: Frame, roles: RoleColours) -> None:
        box, layout = self._box, self._layout
        if not (layout and layout.patch(frame)):
            room = box.width / CELL_WIDTH, box.height / CELL_HEIGHT
            layout = self._layout = Layout(frame, *room, GAP, 0.8, SMALLEST_NAMED)
            layout.in_sight = layout.columns, layout.rows
        scale = min(1.0, layout.fit)
        across, down = CELL_WIDTH * scale, CELL_HEIGHT * scale
        left = box.left + (box.width - layout.columns * across) / 2
        places: dict[int, Point] = {
            robot: (
                left + (block.left + column + INSET) * across,
                box.top + (block.top + row + 0.25) * down,
            )
            for block in layout.blocks
            for robot, (column, row) in block.cells.items()
        }
        stacked = {robot for block in layout.blocks for robot in block.stacked}
        blocks = {robot: block for block in layout.blocks for robot in block.cells}
        for robot, parent in frame.parents.items():
            if parent:
                (x, y), (parent_x, parent_y) = places[robot], places[parent]
                bar, side = parent_y + down / 2, x - 0.19 * across * (robot in stacked)
                way = [(parent_x, parent_y), (parent_x, bar)]
                if parent == blocks[robot].below:
                    gutter = left + (blocks[robot].left - 0.08) * across
                    way += [(gutter, bar), (gutter, bar := y - down / 2)]
                canvas.line([*way, (side, bar), (side, y), (x, y)], LINE)
        radius = max(1.5, 7 * scale)
        for robot, at in places.items():
            colour = colour_of(frame, robot, roles)
            draw_robot(canvas, frame, robot, colour, at, radius, turned=False)
        if scale >= SMALLEST_NAMED:
            self._name(canvas, frame, places, radius + 4)

    def _name(self, canvas: Canvas, frame: Frame, places: dict[int, Point], reach: float) -> None:
        """A robot's name, and its role or report, have the room up to the robot on its right."""
        for robot, (x, y) in places.items():
            beside = (at[0] - reach for at in places.values() if at[0] > x and abs(at[1] - y) < 20)
            room = min(beside, default=self._box.left + self._box.width) - x - reach
            status = frame.robots[robot]
            role = brief_role(status)
            notes = [role] if role else map(reported, shown_reports(status))
            note = ", ".join(notes) if robot in frame.parents else ""
            name = elided(frame.name(robot), room, 11)
            canvas.text(name, (x + reach, y - 5 * bool(note)), pixels=11)
            canvas.text(elided(note, room, 9), (x + reach, y + 6), MUTED, 9)
