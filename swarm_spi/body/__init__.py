"""A differential-drive robot with a lidar, with no ROS and no clock: time is passed in.

``Driver`` turns a learner's steps into velocities. ``Guard`` has the last word on any velocity.
"""

from swarm_spi.body.driver import Driver, Move, Outcome
from swarm_spi.body.floor import Floor
from swarm_spi.body.guard import Guard
from swarm_spi.body.localiser import Reference
from swarm_spi.body.profile import PROFILES, Lidar, Profile
from swarm_spi.body.senses import Scan
from swarm_spi.body.velocity import STILL, Velocity

__all__ = [
    "PROFILES",
    "STILL",
    "Driver",
    "Floor",
    "Guard",
    "Lidar",
    "Move",
    "Outcome",
    "Profile",
    "Reference",
    "Scan",
    "Velocity",
]
