"""The task ``rescue``: two robots keep a building's lights on, while the others fetch victims."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from random import Random
from typing import ClassVar

import numpy as np

from swarm_spi.behaviour_tasks.actions import Approach, Behaviour, Explore, Visit
from swarm_spi.behaviour_tasks.task import NO_YES, BehaviourTask, BehaviourWorld, RobotSensor
from swarm_spi.common.errors import SettingError
from swarm_spi.geometry import Cell, Pose
from swarm_spi.learning import Range
from swarm_spi.learning.learner import Observation
from swarm_spi.settings import setting
from swarm_spi.tasks import FIRST_ITEM, STAY, Policy

VICTIM, HIDDEN_VICTIM, CARRIED_VICTIM = range(FIRST_ITEM, FIRST_ITEM + 3)
PLACES = ("base", "generator", "switch")
#: The lights are on while there is a robot at each of these.
CONTROLS = PLACES[1:]
#: Metres within which a robot is at a place, or can lift a victim. Two robots fit within it.
REACH = 0.6
#: Metres from its goal at which a behaviour ends, which is well within reach.
NEAR = 0.35
#: The least metres from a victim to each place.
VICTIM_DISTANCE = 3.0


@dataclass(frozen=True)
class Rescue(BehaviourTask):
    """Victims can be seen and lifted only in the light. Bringing one to the base earns 1."""

    items = ("victim", "victim in the dark", "carried victim", *PLACES)
    visible = ("victim",)
    world_sensors: ClassVar[Mapping[str, Sequence[str] | Range]] = {
        "lights_on": NO_YES,
        "carrying": NO_YES,
    }

    base: tuple[float, float] = setting((5.25, 1.25), "The x and y to which victims are brought.")
    generator: tuple[float, float] = setting((1.75, 1.25), "The x and y of the generator.")
    switch: tuple[float, float] = setting((9.25, 1.25), "The x and y of the light switch.")
    victims: int = setting(
        6, "How many lie waiting. Each that is lifted is replaced.", minimum=1, maximum=1000
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        for name, place in self.places.items():
            pose = Pose(place.real, place.imag)
            if problem := self.grid.map.obstruction(pose, NEAR):
                raise SettingError((name,), problem)
            column, row = self.cell_at(pose)
            if not self.reachable[row, column]:
                raise SettingError((name,), "cannot be reached from the robots' starts")
        if not self.victim_cells:
            problem = f"no floor is {VICTIM_DISTANCE:g} m from the base, generator and switch"
            raise SettingError(("victims",), f"{problem}; give a larger map")

    @cached_property
    def places(self) -> dict[str, complex]:
        return {name: complex(*getattr(self, name)) for name in PLACES}

    @cached_property
    def victim_cells(self) -> list[Cell]:
        rows, columns = np.nonzero(self.reachable)
        centres = self.grid.corner + (columns + 0.5 + 1j * (rows + 0.5)) * self.cell
        distances = np.abs(centres[:, None] - np.array(list(self.places.values())))
        far = distances.min(1) >= VICTIM_DISTANCE
        return list(zip(columns[far].tolist(), rows[far].tolist(), strict=True))

    def place_at(self, position: complex) -> str:
        """The name of the place that is within reach, or ``nothing``."""
        return next((n for n, at in self.places.items() if abs(at - position) <= REACH), "nothing")

    def behaviours(self) -> Mapping[str, Behaviour]:
        return {
            "explore": Explore(until_seen="victim"),
            "go to victim": Approach("victim", NEAR),
            **{f"go to {name}": Visit(at.real, at.imag, NEAR) for name, at in self.places.items()},
        }

    def robot_sensors(self) -> Mapping[str, RobotSensor]:
        return {
            "victim_seen": RobotSensor(lambda robot: "victim" in robot.seen),
            "here": RobotSensor(lambda robot: self.place_at(robot.position), ("nothing", *PLACES)),
        }

    def world(self, starts: Sequence[Pose | None], seed: int) -> "RescueWorld":
        return RescueWorld(self, starts, seed)

    def script_for(self, robot: int, rng: Random) -> Policy:
        """The first two robots keep the lights on, and the others fetch. None needs the radio."""
        number_of = self.actions.index

        def hold(observation: Observation) -> int:
            *_, here = observation
            is_there = here and PLACES[here - 1] == CONTROLS[robot]
            return STAY if is_there else number_of(f"go to {CONTROLS[robot]}")

        def fetch(observation: Observation) -> int:
            _, is_carrying, sees_victim, _ = observation
            if is_carrying:
                return number_of("go to base")
            return number_of("go to victim" if sees_victim else "explore")

        return hold if robot < len(CONTROLS) else fetch


class RescueWorld(BehaviourWorld):
    task: Rescue

    def __init__(self, task: Rescue, starts: Sequence[Pose | None], seed: int) -> None:
        super().__init__(task, starts, seed)
        self._is_lit = False
        self._carriers: set[int] = set()
        self._rescued = 0
        for name, place in task.places.items():
            self.put(task.things.index(name), task.cell_at(Pose(place.real, place.imag)))
        for _ in range(task.victims):
            self.put(HIDDEN_VICTIM, self.random.choice(task.victim_cells))

    def readings(self, robot: int) -> tuple[int, int]:
        return int(self._is_lit), int(robot in self._carriers)

    def ended(self, robot: int, action: str) -> None:
        if robot in self._carriers:
            if action == "go to base" and self.task.place_at(self.position(robot)) == "base":
                self._carriers.remove(robot)
                self.take(CARRIED_VICTIM, self.cells[robot])
                self._rescued += 1
                self.pay(robot, 1)
        elif action == "go to victim" and (cell := self.nearest(robot, "victim", REACH)):
            self._carriers.add(robot)
            self.take(VICTIM, cell)
            self.put(CARRIED_VICTIM, self.cells[robot])
            self.put(VICTIM, self.random.choice(self.task.victim_cells))

    def move(self, robot: int, cell: Cell) -> None:
        if robot in self._carriers:
            self.take(CARRIED_VICTIM, self.cells[robot])
            self.put(CARRIED_VICTIM, cell)
        super().move(robot, cell)

    def place(self, robot: int, pose: Pose) -> None:
        super().place(robot, pose)
        held = {self.task.place_at(self.position(one)) for one in range(len(self.cells))}
        if self._is_lit != held.issuperset(CONTROLS):
            self._is_lit = not self._is_lit
            before, now = (HIDDEN_VICTIM, VICTIM) if self._is_lit else (VICTIM, HIDDEN_VICTIM)
            for cell in list(self.stacks[before].elements()):
                self.take(before, cell)
                self.put(now, cell)

    def measures(self) -> Mapping[str, float]:
        return {"rescued": self._rescued, "lights_on": int(self._is_lit)}
