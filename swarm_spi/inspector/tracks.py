"""Where robots have been and where they are going, in metres, for drawing on the map."""

from collections.abc import Iterable, Sequence

from swarm_spi.core.status import Status
from swarm_spi.inspector.frame import Frame
from swarm_spi.inspector.symbols import Point

#: The reports that are drawn: an x and y, and a list of those.
SLOT, PATH = "slot", "path"
#: Metres from the origin beyond which a point is nonsense from the network.
FURTHEST = 1e6


def slots_of(frame: Frame) -> dict[int, Point]:
    """The place that each live robot has reported as its slot."""
    live = [robot for robot in frame.snapshot.live if robot.reports]
    return {robot.id: slot for robot in live for slot in _points([_reported(robot, SLOT)])}


def paths_of(frame: Frame) -> list[list[Point]]:
    """Those that robots are driving along, and those that their controllers have reported."""
    paths = []
    for robot in (robot for robot in frame.snapshot.live if robot.path or robot.reports):
        corners = map(list, zip(robot.path[::2], robot.path[1::2], strict=False))
        paths.append([(robot.pose.x, robot.pose.y), *_points(corners)])
        if isinstance(reported := _reported(robot, PATH), list):
            paths.append(_points(reported))
    return [path for path in paths if len(path) > 1]


def trails_of(frames: Sequence[Frame], robots: Iterable[int]) -> dict[int, list[Point]]:
    """The places of each robot in those frames, if it has moved."""
    poses = {i: [frame.robots[i].pose for frame in frames if i in frame.robots] for i in robots}
    trails = {robot: [(pose.x, pose.y) for pose in own] for robot, own in poses.items()}
    return {robot: trail for robot, trail in trails.items() if len(set(trail)) > 1}


def _reported(robot: Status, name: str) -> object:
    return next((report.value for report in robot.reports if report.name == name), None)


def _points(values: Iterable[object]) -> list[Point]:
    """Any value that is not two numbers is left out, since a controller may report anything."""
    points = []
    for value in values:
        match value:
            case [float() | int() as x, float() | int() as y] if abs(x) < FURTHEST > abs(y):
                points.append((x, y))
    return points
