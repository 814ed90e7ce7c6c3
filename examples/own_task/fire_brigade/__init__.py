"""A task of your own: fighting a fire pays only if another robot has just opened a valve."""

from dataclasses import dataclass

from swarm_spi.settings import setting
from swarm_spi.tasks import FIRST_ITEM, GridTask, GridWorld
from swarm_spi.tasks.grid import HEADINGS

FIRE, VALVE = FIRST_ITEM, FIRST_ITEM + 1
WORK = 3


@dataclass(frozen=True)
class FireBrigade(GridTask):
    items = ("fire", "valve")

    count: int = setting(6, "Valves, and fires, on the floor.", minimum=1, maximum=1000)

    @property
    def sensors(self):
        return {**super().sensors, "worked": ("nothing", *self.items)}

    @property
    def actions(self):
        return (*super().actions, "work")

    def world(self, starts, seed):
        return BurningFloor(self, starts, seed)


class BurningFloor(GridWorld):
    def __init__(self, task, starts, seed):
        super().__init__(task, starts, seed)
        self.worked = [0] * len(starts)
        self.at_the_valve = None
        for item in [VALVE, FIRE] * task.count:
            self.put(item, self.random_cell())

    def observe(self, robot):
        return (*super().observe(robot), self.worked[robot])

    def act(self, robot, action):
        self.worked[robot] = 0
        if action != WORK:
            super().act(robot, action)
            return
        (column, row), (dx, dy) = self.cells[robot], HEADINGS[self.headings[robot]]
        ahead = column + dx, row + dy
        if self.take(FIRE, ahead):
            self.put(FIRE, self.random_cell())
            if self.at_the_valve not in (None, robot):
                for everyone in range(len(self.cells)):
                    self.pay(everyone, 1)
            self.worked[robot], self.at_the_valve = 1, None
        elif ahead in self.stacks[VALVE]:
            self.worked[robot], self.at_the_valve = 2, robot
