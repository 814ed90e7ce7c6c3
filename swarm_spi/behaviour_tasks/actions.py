"""The interface of a behaviour that serves as one of a task's actions, and the bundled ones."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from swarm_spi.control import Controller, DriveCommand, GoTo, RobotView, Twist, places_near
from swarm_spi.control.controller import checked_drive

#: Seconds for which a robot drives on towards an item that it has lost from sight.
SIGHT_MEMORY = 3.0
#: How many of its latest destinations an exploring robot keeps away from.
REMEMBERED_PLACES = 4


@dataclass
class Behaviour(ABC):
    """An action that runs until it ends. Each robot keeps one instance for all its runs."""

    #: Seconds after which it is cut off. The world is then not told of the action.
    time_limit: float = field(default=90.0, kw_only=True)

    def start(self, robot: RobotView) -> None:  # noqa: B027
        """The action has been chosen. ``step`` follows on the same tick."""

    @abstractmethod
    def step(self, robot: RobotView) -> DriveCommand | None:
        """Called on every tick. None ends the action."""

    def list_items(self) -> Sequence[str]:
        """Kinds of item that it looks for. The task is refused unless robots can see them."""
        return ()


@dataclass
class Run(Behaviour):
    """Run any controller that drives, for so many seconds or until the condition holds."""

    controller: Controller
    seconds: float
    until: Callable[[RobotView], object] = lambda _: False

    def start(self, robot: RobotView) -> None:
        self._ends_at = robot.time + self.seconds

    def step(self, robot: RobotView) -> DriveCommand | None:
        if robot.time >= self._ends_at or self.until(robot):
            return None
        return checked_drive(self.controller.step(robot), self.controller.step) or Twist(0.0, 0.0)


@dataclass
class Visit(Behaviour):
    """Drive to a place on the map, such as a base. It ends within ``near`` metres of it."""

    x: float
    y: float
    near: float = 0.3

    def step(self, robot: RobotView) -> GoTo | None:
        return _towards(robot, complex(self.x, self.y), self.near)


@dataclass
class Approach(Behaviour):
    """Drive to the nearest item of that kind that is in sight. It ends at once if none is."""

    item: str
    near: float = 0.3

    def start(self, robot: RobotView) -> None:
        self._sighting: tuple[complex, float] | None = None

    def step(self, robot: RobotView) -> GoTo | None:
        if self.item in robot.seen:
            self._sighting = robot.seen[self.item], robot.time
        if not self._sighting or robot.time - self._sighting[1] > SIGHT_MEMORY:
            return None
        return _towards(robot, self._sighting[0], self.near)

    def list_items(self) -> Sequence[str]:
        return [self.item]


@dataclass
class Explore(Behaviour):
    """Drive to a place away from the neighbours and from the robot's last destinations.

    It ends there, or as soon as an item of the kind ``until_seen`` is in sight.
    """

    until_seen: str | None = None
    #: The most metres, in a straight line, to that place.
    stride: float = 5.0

    def __post_init__(self) -> None:
        self._places: deque[complex] = deque(maxlen=REMEMBERED_PLACES)

    def start(self, robot: RobotView) -> None:
        if self.until_seen in robot.seen:
            return
        known = [robot.position, *self._places, *(one.position for one in robot.neighbours)]
        places = places_near(robot, self.stride, tries=20) or [robot.position]
        self._places.append(max(places, key=lambda place: min(abs(place - k) for k in known)))

    def step(self, robot: RobotView) -> GoTo | None:
        if self.until_seen in robot.seen:
            return None
        return _towards(robot, self._places[-1], 2 * robot.radius)

    def list_items(self) -> Sequence[str]:
        return [self.until_seen] if self.until_seen else []


def _towards(robot: RobotView, place: complex, near: float) -> GoTo | None:
    """None once the robot is near the place, or can get no nearer."""
    if abs(place - robot.position) <= near or robot.navigation in ("arrived", "no way"):
        return None
    return GoTo(place.real, place.imag)
