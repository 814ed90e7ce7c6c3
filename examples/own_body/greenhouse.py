"""Your own node as the body: it publishes percepts and rewards, and receives actions.

Each robot tends one bed. Replace ``Bed`` with your sensors and actuators.
"""

import random
from contextlib import suppress
from dataclasses import dataclass

import rclpy
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data

from swarm_spi.msg import Action, Percept, Pose
from swarm_spi.tasks import Task

DRY, MOIST, WET = range(3)
WATER = 1


@dataclass(frozen=True)
class Greenhouse(Task):
    """All that the robots are told."""

    sensors = {"soil": ("dry", "moist", "wet")}  # noqa: RUF012 (never changed)
    actions = ("wait", "water")


class Bed:
    def __init__(self, robot):
        # A new `run` tells the robot that this body has started again.
        self.percept = Percept(robot=robot, run=random.randrange(1, 2**32), observation=[DRY])
        self.percept.pose = Pose(x=float(robot), y=0.0)

    def carry_out(self, action):
        (soil,) = self.percept.observation
        self.percept.reward = float(action == WATER and soil == DRY)
        soil = min(soil + 1, WET) if action == WATER else max(soil - random.randrange(2), DRY)
        self.percept.observation = [soil]
        self.percept.step += 1


class Bodies(Node):
    def __init__(self):
        super().__init__("beds", namespace="/swarm/sim/greenhouse")
        self.beds = {robot: Bed(robot) for robot in (1, 2)}
        self.percepts = self.create_publisher(Percept, "percepts", qos_profile_sensor_data)
        self.create_subscription(Action, "actions", self.answer, qos_profile_sensor_data)

    def answer(self, action):
        bed = self.beds[action.robot]
        # A robot repeats its action until it hears from us. Carry out only the one that is due.
        if (action.run, action.step) == (bed.percept.run, bed.percept.step):
            bed.carry_out(action.action)
        self.percepts.publish(bed.percept)


if __name__ == "__main__":
    rclpy.init()
    with suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(Bodies())
