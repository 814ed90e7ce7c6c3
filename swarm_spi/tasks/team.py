"""A job that no robot can do alone: a lock that opens to pads pressed in a secret order."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from swarm_spi.common.errors import SettingError
from swarm_spi.geometry import Cell, Pose
from swarm_spi.learning import Range
from swarm_spi.maps.connected import bypassable
from swarm_spi.settings import setting
from swarm_spi.tasks.grid import (
    FIRST_ITEM,
    FORWARD,
    LEFT,
    RIGHT,
    WALL,
    GridTask,
    GridWorld,
    size_setting,
)
from swarm_spi.tasks.seeking import Seeker

COLOURS = ("red", "green", "blue", "yellow")
#: The order takes all the colours but one, which is the decoy.
STAGES = len(COLOURS) - 1


@dataclass(frozen=True)
class Team(GridTask):
    """Entering a pad's cell presses it. A pad is hidden while a robot stands on it.

    Three colours in the right order, each pressed by a different robot, earn every robot 1. Any
    other colour loses the progress. Every robot sees how far the lock has come, as lamps.
    """

    items = COLOURS

    size: int | tuple[int, int] = size_setting(11)
    pads: int = setting(3, "Pads of each colour.", minimum=1, maximum=10**5)

    def __post_init__(self) -> None:
        if len(COLOURS) * self.pads > len(self.pad_cells):
            most = len(self.pad_cells) // len(COLOURS)
            remedy = f"at most {most} fit" if most else "none fits"
            advice = "lower task.cell" if self.floor_map else "raise task.size"
            raise SettingError(("pads",), f"{remedy} in this arena; {advice}")

    @property
    def pad_cells(self) -> list[Cell]:
        """Where pads may lie. The lanes between them are free, so no robot is ever shut in."""
        columns, rows = (span[1:-1:2] for span in self.extent)
        allowed = bypassable(self.reachable)
        return [(column, row) for column in columns for row in rows if allowed[row, column]]

    @property
    def sensors(self) -> Mapping[str, Sequence[str] | Range]:
        return {
            **super().sensors,
            "pressed": ("nothing", *COLOURS),
            "lamps": tuple(map(str, range(STAGES))),
            "lit_a_lamp": ("no", "yes"),
        }

    def order(self, seed: int) -> list[str]:
        return random.Random(f"{seed} order").sample(COLOURS, STAGES)

    def world(self, starts: Sequence[Pose | None], seed: int) -> GridWorld:
        return TeamWorld(self, starts, seed)

    def coordinator(self, seed: int, rng: random.Random) -> "TeamScript":
        return TeamScript(self, seed, rng)


class TeamWorld(GridWorld):
    def __init__(self, task: Team, starts: Sequence[Pose | None], seed: int) -> None:
        super().__init__(task, starts, seed)
        self._order = [task.things.index(colour) for colour in task.order(seed)]
        #: The robots that have lit a lamp, in order.
        self._lit: list[int] = []
        self._pressed = [0] * len(starts)
        items = list(self.stacks) * task.pads
        self._pads = dict(zip(self.random.sample(task.pad_cells, len(items)), items, strict=True))
        for cell in self._pads:
            self._uncover(cell)

    def observe(self, robot: int) -> tuple[int, ...]:
        own = self._pressed[robot], len(self._lit), int(robot in self._lit)
        return (*super().observe(robot), *own)

    def act(self, robot: int, action: int) -> None:
        self._pressed[robot] = 0
        super().act(robot, action)

    def move(self, robot: int, cell: Cell) -> None:
        left = self.cells[robot]
        super().move(robot, cell)
        self._uncover(left)

    def entered(self, robot: int, cell: Cell) -> None:
        if item := self._pads.get(cell):
            self.take(item, cell)
            self._pressed[robot] = 1 + item - FIRST_ITEM
            self._press(robot, item)

    def _press(self, robot: int, item: int) -> None:
        lit, order = self._lit, self._order
        # Pressing the latest colour again does no harm.
        if item not in order[max(len(lit) - 1, 0) : len(lit) + 1]:
            lit.clear()
        if item == order[len(lit)] and robot not in lit:
            lit.append(robot)
        if len(lit) == STAGES:
            lit.clear()
            for everyone in range(len(self.cells)):
                self.pay(everyone, 1)

    def _uncover(self, cell: Cell) -> None:
        if cell in self._pads and cell not in self.cells:
            self.put(self._pads[cell], cell)


class TeamScript:
    """The baseline for roles: it is told the order, and steers as the scripted forager does."""

    def __init__(self, task: Team, seed: int, rng: random.Random) -> None:
        self.plan = [f"{colour} pressed" for colour in task.order(seed)]
        self._pads = {f"{colour} pressed": task.things.index(colour) for colour in COLOURS}
        self._seeker = Seeker(task, rng)
        self._ahead = task.view.index((1, 0))
        self._view: list[int] = [WALL] * len(task.view)
        self._lamps, self._reward = 0, 0.0

    def sense(self, observation: Sequence[int], reward: float, ended: bool) -> bool:
        """The lock has opened if its lamps go out and the reward rises."""
        *self._view, _, lamps, _ = observation
        opened = lamps < self._lamps and reward > self._reward
        self._lamps, self._reward = lamps, reward
        return opened

    def forecast(self, goal: str) -> float:
        pad = self._pads.get(goal)
        return 0.5 if self._view[self._ahead] == pad else 0.2 if pad in self._view else 0.01

    def chance(self, goal: str, action: int) -> float:
        return float(action == FORWARD and self._view[self._ahead] == self._pads.get(goal))

    def act(self, goal: str, barred: frozenset[int]) -> int:
        view, pad = self._view.copy(), self._pads.get(goal, -1)
        if view[self._ahead] == pad and FORWARD not in barred:
            return FORWARD
        if view[self._ahead] or FORWARD in barred:
            # Anything else ahead is in the way, also of what lies to either side of it.
            view[self._ahead - 1 : self._ahead + 2] = [WALL] * 3
        action = self._seeker.seek(view, pad)
        return min({FORWARD, LEFT, RIGHT} - barred) if action in barred else action
