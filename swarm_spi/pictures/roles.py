"""The hierarchy of roles as an outline, with each role's holder and state."""

from collections.abc import Sequence

from swarm_spi.core.status import Snapshot
from swarm_spi.inspector import role_words
from swarm_spi.inspector.frame import Frame
from swarm_spi.inspector.role_rows import RoleRow, role_groups
from swarm_spi.pictures import canvas as paints
from swarm_spi.pictures.canvas import Box, Canvas, elided, width_of
from swarm_spi.pictures.robots import RoleColours
from swarm_spi.roles.status import FAILED

#: All in pixels.
LINE_HEIGHT, INDENT, STATE_WIDTH = 18, 16, 135
#: Further roles are left out.
MOST_ROWS = 12


def height_of_roles(run: Sequence[Snapshot]) -> int:
    """The room that the outline needs at its longest. It is 0 if the run has no roles."""
    rows = max((len(group.rows) for each in run for group in role_groups(each)[:1]), default=0)
    return rows and LINE_HEIGHT * min(MOST_ROWS, rows) + 8


def draw_roles(canvas: Canvas, box: Box, frame: Frame, colours: RoleColours) -> None:
    """Those of the largest group."""
    rows = frame.role_groups[0].rows[:MOST_ROWS] if frame.role_groups else ()
    places = [
        (box.left + 6 + INDENT * min(row.depth, 6), box.top + LINE_HEIGHT * (number + 0.5))
        for number, row in enumerate(rows)
    ]
    for row, (x, y) in sorted(zip(rows, places, strict=True), key=lambda p: p[0].has_request):
        if row.superior is not None:
            left, top = places[row.superior]
            line = (paints.ROBOT, 2.0) if row.has_request else (paints.LINE, 1.0)
            canvas.line([(left, top), (left, y), (x, y)], *line)
    states = box.left + min(box.width, 380) - STATE_WIDTH
    for row, (x, y) in zip(rows, places, strict=True):
        colour = colours.get(row.name, paints.LINE)
        canvas.symbol("square", (x, y), 5.5, colour if row.holders else paints.PAPER, colour)
        holders = elided(role_words.holders(row, frame.name), (states - x) / 2, 11)
        name = elided(row.name, states - x - 26 - width_of(holders, 11))
        canvas.text(name, (x + 10, y))
        canvas.text(holders, (states - 8, y), paints.MUTED, 11, anchor=1)
        canvas.text(elided(role_words.state(row), STATE_WIDTH, 11), (states, y), _ink(row), 11)


def _ink(row: RoleRow) -> str:
    if row.has_request:
        return paints.ROBOT
    if row.state == FAILED:
        return paints.FAULT
    return paints.SUCCESS if row.has_result else paints.MUTED
