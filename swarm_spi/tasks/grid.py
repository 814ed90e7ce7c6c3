"""Tasks on a grid, in a map or a rim of walls, for robots that go forward or turn a quarter.

A robot sees the square of cells around it, turned so that it faces up, with one thing shown per
cell: an item before a robot. A task adds kinds of item and says what entering a cell earns.
"""

import math
import random
from abc import abstractmethod
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from swarm_spi.common.errors import SettingError
from swarm_spi.geometry import Cell, Pose
from swarm_spi.learning import Range
from swarm_spi.maps import Grid, Map
from swarm_spi.maps.connected import Mask, box_of, reachable
from swarm_spi.settings import setting, supplied
from swarm_spi.tasks.task import Task, World

FORWARD, LEFT, RIGHT = range(3)
#: The numbers of what a cell can show. A task's own items count up from ``FIRST_ITEM``.
NOTHING, WALL, ROBOT, FIRST_ITEM = range(4)
#: The step in (column, row) for each heading, anticlockwise from the x axis.
HEADINGS = ((1, 0), (0, 1), (-1, 0), (0, -1))


def size_setting(default: int | tuple[int, int]) -> Any:
    about = "Cells along a side, or [columns, rows], counting the rim of walls. A map replaces it."
    return setting(default, about, minimum=3, maximum=2000)


@dataclass(frozen=True)
class GridTask(Task):
    """A ``Task`` on a grid, whose robots see the cells around them, go forward and turn. A subclass
    sets ``items``, and its ``world`` returns a ``GridWorld``.
    """

    #: The kinds of item, numbered from ``FIRST_ITEM``. In a shared cell the earlier one shows.
    items: ClassVar[tuple[str, ...]] = ()

    size: int | tuple[int, int] = size_setting(25)
    cell: float = setting(0.5, "Side of a cell in metres.", minimum=0.05, maximum=100)
    vision: int = setting(1, "How many cells a robot sees in each direction.", minimum=1, maximum=7)
    exclusive: bool = setting(False, "Robots block each other, as real ones do.")

    #: The scenario's map, which takes the place of ``size``, and the starts that it gives.
    floor_map: Map | None = supplied(None)
    given_starts: tuple[Pose, ...] | None = supplied(None)

    @cached_property
    def grid(self) -> Grid:
        if self.floor_map:
            return Grid.over(self.floor_map, self.cell)
        columns, rows = (self.size, self.size) if isinstance(self.size, int) else self.size
        return Grid.rimmed(columns, rows, self.cell)

    @cached_property
    def reachable(self) -> Mask:
        """By [row, column], where items may lie. Until the starts are known, it is all floor."""
        if self.given_starts is None:
            return self.grid.floor
        return reachable(self.grid.floor, list(map(self.cell_at, self.given_starts)))

    @cached_property
    def extent(self) -> tuple[range, range]:
        """The columns and the rows that the reachable floor spans."""
        rows, columns = box_of(self.reachable)
        return range(columns.start, columns.stop), range(rows.start, rows.stop)

    @property
    def shape(self) -> tuple[int, int]:
        """Columns and rows, counting the rim."""
        return self.grid.shape

    @cached_property
    def floor(self) -> int:
        """The number of cells that robots can reach."""
        return int(self.reachable.sum())

    @property
    def view(self) -> list[tuple[int, int]]:
        """The cells in view as (ahead, to the left), in reading order: the sensors' order."""
        span = range(self.vision, -self.vision - 1, -1)
        return [(ahead, left) for ahead in span for left in span if ahead or left]

    @property
    def things(self) -> tuple[str, ...]:
        return ("nothing", "wall", "robot", *self.items)

    @property
    def sensors(self) -> Mapping[str, Sequence[str] | Range]:
        return {_name_of_place(*place): self.things for place in self.view}

    @property
    def actions(self) -> Sequence[str]:
        return ("forward", "turn left", "turn right")

    @abstractmethod
    def world(self, starts: Sequence[Pose | None], seed: int) -> "GridWorld": ...

    def cell_at(self, pose: Pose) -> Cell:
        return self.grid.cell_at(pose)

    def centre(self, cell: Cell, heading: int = 0) -> Pose:
        return self.grid.centre(cell, heading)

    def is_floor(self, cell: Cell) -> bool:
        return cell in self.grid

    def random_cell(self, rng: random.Random) -> Cell:
        """Any cell that robots can reach."""
        if not self.floor:
            raise SettingError(("task", "cell"), "no cell of this size fits on the map's floor")
        columns, rows = self.extent
        while True:
            column, row = rng.choice(columns), rng.choice(rows)
            if self.reachable[row, column]:
                return column, row

    def check_starts(self, starts: Sequence[Pose | None]) -> None:
        if len(starts) > self.floor and (self.exclusive or not self.floor):
            raise SettingError((), f"{len(starts)} robots do not fit on {self.floor} cells")
        taken = set()
        for robot, start in enumerate(starts):
            if start is None:
                continue
            if not self.is_floor(cell := self.cell_at(start)):
                partly = f"is in a cell of {self.cell:g} m that is partly wall; move it"
                raise SettingError((robot, "start"), self.grid.map.obstruction(start) or partly)
            if self.exclusive and cell in taken:
                raise SettingError((robot, "start"), "is in another robot's cell; move one of them")
            taken.add(cell)


def heading_of(pose: Pose) -> int:
    """The nearest of the four headings."""
    return round(pose.yaw / (math.pi / 2)) % 4


def _name_of_place(ahead: int, left: int) -> str:
    def word(cells: int, positive: str, negative: str) -> str:
        return (positive if cells > 0 else negative) + (str(abs(cells)) if abs(cells) > 1 else "")

    parts = [(ahead, "ahead", "behind"), (left, "left", "right")]
    return "-".join(word(*part) for part in parts if part[0])


class GridWorld(World):
    """Robots and stacks of items on the grid. A task's world overrides ``entered``.

    What each cell shows is kept in one flat array, with walls all round as far as a robot sees,
    so that observing is a few look-ups with no bounds to check. A robot on wheels may stand in a
    cell that is partly wall.
    """

    def __init__(self, task: GridTask, starts: Sequence[Pose | None], seed: int) -> None:
        if None in starts:
            task.check_starts(starts)
        #: The task that made this world.
        self.task = task
        #: Draw all chance from this, so that runs repeat.
        self.random = random.Random(seed)
        #: For each kind of item, how many lie in each cell that has any.
        self.stacks: dict[int, Counter[Cell]] = {
            FIRST_ITEM + kind: Counter() for kind in range(len(task.items))
        }
        self._margin = task.vision
        self._stride = task.shape[0] + 2 * self._margin
        walls = np.pad(~task.grid.floor, self._margin, constant_values=True)
        self._bare = np.where(walls, WALL, NOTHING).astype(np.uint8).tobytes()
        self._shown = bytearray(self._bare)
        self._views = [
            [(a * dy + b * dx) * self._stride + a * dx - b * dy for a, b in task.view]
            for dx, dy in HEADINGS
        ]
        self._rewards = [0.0] * len(starts)
        self._occupancy = Counter(task.cell_at(start) for start in starts if start)
        #: Each robot's cell, as (column, row).
        self.cells = [task.cell_at(start) if start else self._random_start() for start in starts]
        #: Each robot's heading, as an index into ``HEADINGS``.
        self.headings = [heading_of(s) if s else self.random.randrange(4) for s in starts]
        for cell in self.cells:
            self._show(cell)

    def entered(self, robot: int, cell: Cell) -> None:
        """Override it to say what happens when a robot has moved into a cell."""

    def observe(self, robot: int) -> tuple[int, ...]:
        shown, here = self._shown, self._index(self.cells[robot])
        return tuple([shown[here + offset] for offset in self._views[self.headings[robot]]])

    def act(self, robot: int, action: int) -> None:
        heading = self.headings[robot]
        if action == FORWARD:
            (column, row), (dx, dy) = self.cells[robot], HEADINGS[heading]
            ahead = (column + dx, row + dy)
            taken = self.task.exclusive and ahead in self._occupancy
            if not taken and self._shown[self._index(ahead)] != WALL:
                self.move(robot, ahead)
        else:
            self.headings[robot] = (heading + (1 if action == LEFT else -1)) % 4

    def collect(self, robot: int) -> float:
        reward, self._rewards[robot] = self._rewards[robot], 0.0
        return reward

    def pose(self, robot: int) -> Pose:
        return self.task.centre(self.cells[robot], self.headings[robot])

    def place(self, robot: int, pose: Pose) -> None:
        cell = self.task.cell_at(pose)
        if cell != self.cells[robot] and self.task.grid.covers(cell):
            self.move(robot, cell)
        self.headings[robot] = heading_of(pose)

    def move(self, robot: int, cell: Cell) -> None:
        """Bring a robot to another cell."""
        left, self.cells[robot] = self.cells[robot], cell
        _count_down(self._occupancy, left)
        self._occupancy[cell] = self._occupancy.get(cell, 0) + 1
        self._show(left)
        self._show(cell)
        self.entered(robot, cell)

    def pay(self, robot: int, reward: float) -> None:
        """Give the robot a reward."""
        self._rewards[robot] += reward

    def random_cell(self) -> Cell:
        """Any cell that robots can reach, as (column, row)."""
        return self.task.random_cell(self.random)

    def put(self, item: int, cell: Cell) -> None:
        """Add one such item to the cell."""
        self.stacks[item][cell] += 1
        self._show(cell)

    def take(self, item: int, cell: Cell) -> bool:
        """Remove one such item from the cell, if there is one."""
        if cell not in self.stacks[item]:
            return False
        _count_down(self.stacks[item], cell)
        self._show(cell)
        return True

    def _random_start(self) -> Cell:
        cell = self.random_cell()
        while self.task.exclusive and cell in self._occupancy:
            cell = self.random_cell()
        self._occupancy[cell] += 1
        return cell

    def _index(self, cell: Cell) -> int:
        return (cell[1] + self._margin) * self._stride + cell[0] + self._margin

    def _show(self, cell: Cell) -> None:
        index = self._index(cell)
        thing = self._bare[index] or (ROBOT if cell in self._occupancy else NOTHING)
        for item, stacks in self.stacks.items():
            if cell in stacks:
                thing = item
                break
        self._shown[index] = thing


def _count_down(counts: Counter[Cell], cell: Cell) -> None:
    if left := counts.pop(cell) - 1:
        counts[cell] = left
