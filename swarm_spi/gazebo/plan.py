"""From a scenario to the processes that run it in Gazebo."""

import socket
from dataclasses import replace

from swarm_spi.errors import SettingError, SwarmError
from swarm_spi.gazebo import programs
from swarm_spi.ros import plan as ros
from swarm_spi.ros.isolation import reserve
from swarm_spi.ros.parameters import Parameters
from swarm_spi.sim.placement import floor_of, placements

#: Beyond these, Gazebo takes minutes to start and then crawls.
MOST_ROBOTS, MOST_CELLS = 50, 100 * 100


def plan(parameters: Parameters) -> list[ros.Process]:
    """Gazebo, the arena and the robots. Whatever cannot work is refused before anything starts."""
    parameters = replace(parameters, body="base")
    scenario = parameters.read_scenario()
    floor = floor_of(scenario)
    if len(scenario.roster) > MOST_ROBOTS:
        raise SettingError(("robots",), f"must be at most {MOST_ROBOTS} in Gazebo")
    if floor.columns * floor.rows > MOST_CELLS:
        raise SettingError(("task", "size"), f"must give at most {MOST_CELLS} cells in Gazebo")
    if scenario.body.items != "arena":
        raise SettingError(
            ("body", "items"), "must be arena in Gazebo, whose robots have no camera"
        )
    placements(scenario)
    swarm = ros.plan(parameters)
    reserve_clock().close()
    programs.check()
    reach = ["--network"] if scenario.ros.network else []
    return [ros.node("gazebo", ["gazebo", *reach], parameters, ends_run=True), *swarm]


def reserve_clock() -> socket.socket:
    """Two simulations in one ROS domain would share ``/clock``, whatever their swarms' names."""
    try:
        return reserve("/clock")
    except SwarmError:
        raise SwarmError(
            "a Gazebo run is already going on this machine; end it, or set another ROS_DOMAIN_ID"
        ) from None
