"""What a task with behaviours declares, and the world that it builds on."""

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import inf
from random import Random
from typing import Any, ClassVar

from swarm_spi.behaviour_tasks.actions import Behaviour
from swarm_spi.common.errors import SettingError
from swarm_spi.control import RobotView
from swarm_spi.geometry import Cell, Pose
from swarm_spi.learning import Range, Spaces
from swarm_spi.settings import setting
from swarm_spi.tasks import GridTask, GridWorld, Policy

#: The values of a sensor that says whether something holds.
NO_YES = ("no", "yes")
#: The world reports each sighting as these three readings.
_SIGHTING: dict[str, Sequence[str] | Range] = {
    "seen": NO_YES,
    "x": Range(-inf, inf),
    "y": Range(-inf, inf),
}


@dataclass(frozen=True)
class RobotSensor:
    """A sensor that the robot works out for itself, from its map, lidar, battery or neighbours."""

    #: Gives the name or the number of one of the values, or the reading of a ``Range``.
    read: Callable[[RobotView], Any]
    values: Sequence[str] | Range = NO_YES


@dataclass(frozen=True)
class BehaviourTask(GridTask):
    """A task whose actions are behaviours. Robots drive freely, and cells only hold the items."""

    drives_freely = True

    #: The sensors that ``BehaviourWorld.readings`` gives.
    world_sensors: ClassVar[Mapping[str, Sequence[str] | Range]] = {}
    #: The kinds of item that robots can see; None for all.
    visible: ClassVar[tuple[str, ...] | None] = None

    sight: float = setting(
        2.0, "Metres within which a robot sees an item that no wall hides.", exclusiveMinimum=0
    )

    def __post_init__(self) -> None:
        behaviours = self.behaviours()
        if not behaviours:
            raise SettingError((), "needs at least one behaviour")
        if unknown := set(self.visible_items).difference(self.items):
            raise SettingError((), f"{min(unknown)!r} is visible, but is not one of its items")
        if both := self.world_sensors.keys() & self.robot_sensors().keys():
            raise SettingError((), f"{min(both)!r} is both a world's sensor and a robot's")
        for name, behaviour in behaviours.items():
            if not isinstance(behaviour, Behaviour):
                advice = "wrap a controller in Run"
                raise SettingError((), f"the action {name!r} is not a Behaviour; {advice}")
            if unseen := set(behaviour.list_items()).difference(self.visible_items):
                problem = f"looks for {min(unseen)!r}, which is not a visible item"
                raise SettingError((), f"the action {name!r} {problem}")

    @abstractmethod
    def behaviours(self) -> Mapping[str, Behaviour]:
        """New instances for one robot, by the name of each action."""

    def robot_sensors(self) -> Mapping[str, RobotSensor]:
        """The sensors that each robot works out for itself, by name."""
        return {}

    def world(self, starts: Sequence[Pose | None], seed: int) -> "BehaviourWorld":
        return BehaviourWorld(self, starts, seed)

    def script_for(self, robot: int, rng: Random) -> Policy:
        """The script of the robot with that number, if not all robots have the same."""
        return self.script(rng)

    @property
    def sensors(self) -> Mapping[str, Sequence[str] | Range]:
        own = {name: sensor.values for name, sensor in self.robot_sensors().items()}
        return {**self.world_sensors, **own}

    @cached_property
    def actions(self) -> Sequence[str]:
        return tuple(self.behaviours())

    @property
    def visible_items(self) -> tuple[str, ...]:
        return self.items if self.visible is None else self.visible

    @property
    def world_spaces(self) -> Spaces:
        """The world's sensors, and then a sighting for each kind of visible item."""
        sightings = {
            f"{item}.{part}": values
            for item in self.visible_items
            for part, values in _SIGHTING.items()
        }
        return Spaces.of({**self.world_sensors, **sightings}, self.actions)

    def split(self, observation: Sequence[Any]) -> tuple[tuple[Any, ...], dict[str, complex]]:
        """What the world observed, as its sensors' values and the place of each item in sight."""
        count, size = len(self.world_sensors), len(_SIGHTING)
        sightings = (observation[at : at + size] for at in range(count, len(observation), size))
        pairs = zip(self.visible_items, sightings, strict=True)
        seen = {item: complex(x, y) for item, (is_seen, x, y) in pairs if is_seen}
        return tuple(observation[:count]), seen


class BehaviourWorld(GridWorld):
    """A world that hears once a second where each robot is, and when its behaviour has ended."""

    task: BehaviourTask

    def __init__(self, task: BehaviourTask, starts: Sequence[Pose | None], seed: int) -> None:
        super().__init__(task, starts, seed)
        self._poses = [start or GridWorld.pose(self, robot) for robot, start in enumerate(starts)]

    def readings(self, robot: int) -> tuple[Any, ...]:
        """For each of the task's ``world_sensors``, the number of its value or its reading."""
        return ()

    def ended(self, robot: int, action: str) -> None:
        """The robot's behaviour has ended, whether or not it got anywhere."""

    def position(self, robot: int) -> complex:
        """Where the robot last said that it was, as x + iy."""
        return complex(self._poses[robot].x, self._poses[robot].y)

    def nearest(self, robot: int, item: str, within: float) -> Cell | None:
        """The nearest cell with such an item, within those metres and not behind a wall."""
        here, task = self.position(robot), self.task
        places = {cell: self._place_of(cell) for cell in self.stacks[task.things.index(item)]}
        for cell in sorted(places, key=lambda cell: abs(places[cell] - here)):
            if abs(places[cell] - here) > within:
                break
            if task.grid.map.is_clear(here, places[cell], 0.0):
                return cell
        return None

    def observe(self, robot: int) -> tuple[Any, ...]:
        sightings: list[float] = []
        for item in self.task.visible_items:
            cell = self.nearest(robot, item, self.task.sight)
            place = self._place_of(cell) if cell else 0j
            sightings += int(cell is not None), place.real, place.imag
        return (*self.readings(robot), *sightings)

    def act(self, robot: int, action: int) -> None:
        self.ended(robot, self.task.actions[action])

    def pose(self, robot: int) -> Pose:
        return self._poses[robot]

    def place(self, robot: int, pose: Pose) -> None:
        self._poses[robot] = pose
        super().place(robot, pose)

    def _place_of(self, cell: Cell) -> complex:
        centre = self.task.centre(cell)
        return complex(centre.x, centre.y)
