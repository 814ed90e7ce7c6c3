"""Central-place foraging: food counts only once it is carried to a nest that is out of sight."""

import math
import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

from swarm_spi.geometry import Cell, Pose
from swarm_spi.learning import Range
from swarm_spi.settings import setting
from swarm_spi.tasks.grid import (
    FIRST_ITEM,
    FORWARD,
    HEADINGS,
    LEFT,
    RIGHT,
    GridTask,
    GridWorld,
    size_setting,
)
from swarm_spi.tasks.seeking import Seeker
from swarm_spi.tasks.task import Policy

NEST, FOOD = FIRST_ITEM, FIRST_ITEM + 1
#: The script's chance of a turn while it searches.
WANDER = 0.1


@dataclass(frozen=True)
class Nest(GridTask):
    """A robot with empty hands picks up the food that it enters, and earns 1 for it at the nest.

    Food lies in the far half of the floor. ``home`` tells in which quadrant the nest lies.
    """

    items = ("nest", "food")

    size: int | tuple[int, int] = size_setting((21, 13))
    food: int = setting(30, "Units of food on the floor at any time.", minimum=0, maximum=10**6)

    @cached_property
    def nest(self) -> Cell:
        """In the middle row and the third column of the floor, or as near as robots can get."""
        columns, rows = self.extent
        wanted = columns.start + 2, rows[len(rows) // 2]
        return min(self._cells, key=partial(math.dist, wanted))

    @cached_property
    def field(self) -> list[Cell]:
        """The cells where food appears."""
        columns, _ = self.extent
        first = min(columns[len(columns) // 2] + 1, columns[-1])
        return [cell for cell in self._cells if cell[0] >= first]

    @property
    def _cells(self) -> list[Cell]:
        rows, columns = self.reachable.nonzero()
        return list(zip(columns.tolist(), rows.tolist(), strict=True))

    @property
    def sensors(self) -> Mapping[str, Sequence[str] | Range]:
        home = ("ahead", "left", "behind", "right")
        return {**super().sensors, "carrying": ("no", "yes"), "home": home}

    def world(self, starts: Sequence[Pose | None], seed: int) -> GridWorld:
        return NestWorld(self, starts, seed)

    def script(self, rng: random.Random) -> Policy:
        seeker = Seeker(self, rng, WANDER)

        def policy(observation: Sequence[int]) -> int:
            *view, carrying, home = observation
            if carrying and NEST not in view:
                return (FORWARD, LEFT, LEFT, RIGHT)[home]
            return seeker.seek(view, NEST if carrying else FOOD)

        return policy


class NestWorld(GridWorld):
    def __init__(self, task: Nest, starts: Sequence[Pose | None], seed: int) -> None:
        super().__init__(task, starts, seed)
        self._nest = task.nest
        self._field = task.field
        self._carrying = [0] * len(starts)
        self.put(NEST, self._nest)
        for _ in range(task.food):
            self.put(FOOD, self.random.choice(self._field))

    def observe(self, robot: int) -> tuple[int, ...]:
        (column, row), heading = self.cells[robot], self.headings[robot]
        x, y = self._nest[0] - column, self._nest[1] - row
        along = [dx * x + dy * y for dx, dy in HEADINGS[heading:] + HEADINGS[:heading]]
        return (*super().observe(robot), self._carrying[robot], along.index(max(along)))

    def entered(self, robot: int, cell: Cell) -> None:
        if not self._carrying[robot] and self.take(FOOD, cell):
            self._carrying[robot] = 1
            self.put(FOOD, self.random.choice(self._field))
        elif self._carrying[robot] and cell == self._nest:
            self._carrying[robot] = 0
            self.pay(robot, 1)
