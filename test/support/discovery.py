"""Tasks on which the discovery of roles is tested and measured."""

import random
from dataclasses import dataclass

from swarm_spi.learning import Range
from swarm_spi.tasks.grid import FIRST_ITEM, GridTask, GridWorld
from swarm_spi.tasks.team import Team, TeamWorld


@dataclass(frozen=True)
class ChangingTeam(Team):
    """Its world can be told to take another order, which needs the former decoy."""

    def second_order(self, seed):
        orders = (self.order(f"{seed} {attempt}") for attempt in range(100))
        return next(order for order in orders if set(order) != set(self.order(seed)))

    def world(self, starts, seed):
        return ChangingTeamWorld(self, starts, seed)


class ChangingTeamWorld(TeamWorld):
    def change_order(self, seed):
        self._order = [self.task.things.index(colour) for colour in self.task.second_order(seed)]
        self._lit.clear()


class Fixtures(GridWorld):
    """Three fixtures of each kind lie on the floor. One is hidden while a robot stands on it."""

    def __init__(self, task, starts, seed):
        super().__init__(task, starts, seed)
        free = [(x, y) for x in task.extent[0][::2] for y in task.extent[1][::2]]
        free = [cell for cell in free if cell not in self.cells]
        kinds = list(self.stacks) * 3
        self.fixtures = dict(zip(self.random.sample(free, len(kinds)), kinds, strict=True))
        for cell, kind in self.fixtures.items():
            self.put(kind, cell)

    def move(self, robot, cell):
        left = self.cells[robot]
        if kind := self.fixtures.get(cell):
            self.take(kind, cell)
        super().move(robot, cell)
        if left in self.fixtures:
            self.put(self.fixtures[left], left)

    def underfoot(self, robot):
        """0 for the bare floor, and otherwise the kind of fixture, from 1."""
        return self.fixtures.get(self.cells[robot], FIRST_ITEM - 1) - FIRST_ITEM + 1

    def pay_all(self):
        for robot in range(len(self.cells)):
            self.pay(robot, 1)


@dataclass(frozen=True)
class Switches(GridTask):
    """Every robot earns 1 when the lever and the plate are held at once. Mats do nothing.

    Each must then be stepped on anew. No robot can sense what another holds.
    """

    items = ("mat", "lever", "plate")
    size: int = 13
    exclusive: bool = True

    @property
    def sensors(self):
        return {**super().sensors, "held": ("nothing", *self.items)}

    def world(self, starts, seed):
        return SwitchesWorld(self, starts, seed)


class SwitchesWorld(Fixtures):
    def __init__(self, task, starts, seed):
        super().__init__(task, starts, seed)
        self._held = [0] * len(starts)
        #: The robots whose switches have paid. Each lets go with its next action.
        self._spent = set()

    def observe(self, robot):
        return (*super().observe(robot), self._held[robot])

    def act(self, robot, action):
        if robot in self._spent:
            self._spent.remove(robot)
            self._held[robot] = 0
        super().act(robot, action)

    def entered(self, robot, cell):
        self._held[robot] = self.underfoot(robot)
        live = {kind for other, kind in enumerate(self._held) if other not in self._spent}
        if {2, 3} <= live:
            self._spent |= {other for other, kind in enumerate(self._held) if kind > 1}
            self.pay_all()


@dataclass(frozen=True)
class Chimes(GridTask):
    """Every robot earns 1 when one strikes the gong within five steps after another's bell.

    Nothing shows that the bell has rung. The drum does nothing, the sensors come in a shuffled
    order, and one of them is a number that means nothing.
    """

    items = ("gong", "drum", "bell")
    size: int = 13
    exclusive: bool = True

    @property
    def shuffle(self):
        return random.Random(0).sample(range(10), 10)

    @property
    def sensors(self):
        sensors = [*super().sensors.items(), ("sounded", ("nothing", *self.items))]
        sensors.append(("warmth", Range(0, 1)))
        return dict(sensors[place] for place in self.shuffle)

    def world(self, starts, seed):
        return ChimesWorld(self, starts, seed)


class ChimesWorld(Fixtures):
    def __init__(self, task, starts, seed):
        super().__init__(task, starts, seed)
        self._sounded, self._shuffle = [0] * len(starts), task.shuffle
        #: The steps left for each robot's ringing of the bell.
        self._ringing = [0] * len(starts)

    def observe(self, robot):
        warmth = self.cells[robot][0] / self.task.shape[0]
        sensed = (*super().observe(robot), self._sounded[robot], warmth)
        return tuple(sensed[place] for place in self._shuffle)

    def collect(self, robot):
        self._ringing[robot] = max(self._ringing[robot] - 1, 0)
        return super().collect(robot)

    def act(self, robot, action):
        self._sounded[robot] = 0
        super().act(robot, action)

    def entered(self, robot, cell):
        sound = self._sounded[robot] = self.underfoot(robot)
        if sound == 3:
            self._ringing[robot] = 6
        elif sound == 1 and any(self._ringing[:robot] + self._ringing[robot + 1 :]):
            self._ringing = [0] * len(self.cells)
            self.pay_all()
