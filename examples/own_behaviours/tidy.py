"""A task whose actions are behaviours: find litter, and drive up to it to collect it."""

from dataclasses import dataclass

from swarm_spi.behaviour_tasks import (
    Approach,
    BehaviourTask,
    BehaviourWorld,
    Explore,
    RobotSensor,
    Run,
)
from swarm_spi.behaviours import Disperse
from swarm_spi.tasks import FIRST_ITEM as LITTER


@dataclass(frozen=True)
class Tidy(BehaviourTask):
    items = ("litter",)

    def behaviours(self):
        return {
            "explore": Explore(until_seen="litter"),
            "collect": Approach("litter"),
            "spread out": Run(Disperse(), seconds=5),
        }

    def robot_sensors(self):
        return {
            "litter_seen": RobotSensor(lambda robot: "litter" in robot.seen),
            "crowded": RobotSensor(lambda robot: any(n.distance < 1 for n in robot.neighbours)),
        }

    def world(self, starts, seed):
        world = TidyWorld(self, starts, seed)
        for _ in range(4):
            world.put(LITTER, world.random_cell())
        return world


class TidyWorld(BehaviourWorld):
    def ended(self, robot, action):
        if action == "collect" and (cell := self.nearest(robot, "litter", within=0.5)):
            self.take(LITTER, cell)
            self.put(LITTER, self.random_cell())
            self.pay(robot, 1)
