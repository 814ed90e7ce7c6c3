"""A swarm with grid bodies: ros2 launch swarm_spi swarm.launch.py scenario:=foraging"""

from launch import LaunchDescription

from swarm_spi.ros.launching import describe
from swarm_spi.ros.plan import plan


def generate_launch_description() -> LaunchDescription:
    return describe(plan, scenario="foraging")
