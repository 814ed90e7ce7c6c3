"""How a robot looks, on the floor and in the tree."""

from collections.abc import Mapping

from swarm_spi.inspector.frame import Frame
from swarm_spi.inspector.symbols import Point
from swarm_spi.pictures.canvas import FAULT, LEADER, LINE, PAPER, ROBOT, STAR, Canvas, tint
from swarm_spi.roles.conduct import RELAY

#: Each role's colour, by its name.
RoleColours = Mapping[str, str]
RELAY_COLOUR = "#303030"


def colour_of(frame: Frame, robot: int, roles: RoleColours) -> str:
    status = frame.robots[robot]
    if status.role == RELAY:
        return RELAY_COLOUR
    return roles.get(status.role_name, LINE if roles else ROBOT)


def draw_robot(
    canvas: Canvas, frame: Frame, robot: int, colour: str, at: Point, radius: float, *, turned: bool
) -> None:
    """A disc, with its heading if it is ``turned``. A leader's disc is dark."""
    status, leads = frame.robots[robot], frame.leads(robot)
    if robot in frame.snapshot.silent:
        canvas.symbol("circle", at, radius, PAPER, LINE)
        canvas.symbol("cross", at, max(3.0, 0.7 * radius), FAULT)
        return
    if status.failure:
        canvas.symbol("ring", at, radius + 4, None, FAULT)
    if leads:
        canvas.symbol("circle", at, radius + 1, LEADER)
    else:
        canvas.symbol("circle", at, radius, tint(colour, 0.3) if turned else colour, colour)
    if turned:
        canvas.symbol("arrow", at, 0.85 * radius, STAR if leads else colour, turn=status.pose.yaw)
    elif leads:
        canvas.symbol("star", at, 0.9 * radius, STAR)
