"""Each machine's discovery settings and boot services, as the text of its files.

Every robot runs a Fast DDS discovery server of its own, as a TurtleBot 4 does, and the maker's
bring-up knows only that one. So no scan can leave the robot, and robots may share topic names.
The laptop runs one more, and each robot's node knows both. The servers are not joined to each
other, since joined servers pass on all that they know.
"""

import json
import re
from dataclasses import dataclass

import yaml

from swarm_spi.errors import SettingError, SwarmError
from swarm_spi.scenario import RobotSpec, Scenario, as_data

SERVERS = "ROS_DISCOVERY_SERVER"
#: The laptop's folder. No robot's name has a dash.
LAPTOP = "the-laptop"
#: Where each machine's folder is to be copied.
HOME = "/etc/swarm_spi"
PORT = 11811
#: A server's id is one byte, and the laptop's is 0.
MOST_ROBOTS = 255

Files = dict[str, str]


@dataclass(frozen=True)
class Installation:
    """What the scenario does not say about the machines."""

    robot_user: str
    laptop_user: str
    #: The script that puts ROS and swarm_spi into a shell, on every machine.
    workspace: str
    #: A TurtleBot 3's ``LDS_MODEL``.
    lidar: str

    def __post_init__(self) -> None:
        for word in vars(self).values():
            # These go into a shell command inside a unit file, each with its own quoting rules.
            if not re.fullmatch(r"[\w~/.@+-]+", word):
                raise SwarmError(f"{word!r} cannot go into a boot service; avoid spaces and quotes")


def local(servers: str) -> str:
    """Only this machine's own in a list of discovery servers, if it has any. Place is id."""
    entries = [
        e if re.search(r"\b(127\.0\.0\.1|localhost)\b", e) else "" for e in servers.split(";")
    ]
    return ";".join(entries) if any(entries) else servers


def machines(scenario: Scenario, installation: Installation) -> dict[str, Files]:
    """Each machine's files, by the name of its folder."""
    if not scenario.floor.laptop:
        advice = "give the laptop a fixed address, and add --set floor.laptop=ADDRESS"
        raise SettingError(("floor", "laptop"), f"is not set; {advice}")
    if len(scenario.roster) > MOST_ROBOTS:
        raise SettingError(("robots",), f"must be at most {MOST_ROBOTS}: each needs a server id")
    laptop = {
        "swarm.bash": _settings(scenario, f"127.0.0.1:{PORT}", ROS_SUPER_CLIENT="True"),
        "swarm-spi-discovery.service": _server(0, installation.laptop_user, installation),
    }
    text = yaml.safe_dump(json.loads(json.dumps(as_data(scenario))), sort_keys=False)
    robots = {
        spec.name: _robot(scenario, spec, number, installation) | {"scenario.yaml": text}
        for number, spec in enumerate(scenario.roster, 1)
    }
    return {LAPTOP: laptop, **robots}


def by_hand(scenario: Scenario, spec: RobotSpec) -> str:
    """What to enter in a TurtleBot 4's own set-up tool, which also tells its base."""
    if not spec.model.startswith("tb4_"):
        return ""
    return (
        f"in turtlebot4-setup, set the namespace to {scenario.floor.namespace(spec.name) or 'none'}"
        f" and the domain to {scenario.floor.domain}; enable the discovery server with id "
        f"{scenario.roster.index(spec) + 1} on port {PORT}, and no offboard server"
    )


def _robot(scenario: Scenario, spec: RobotSpec, server: int, installation: Installation) -> Files:
    own, user = f"{';' * server}127.0.0.1:{PORT}", installation.robot_user
    run = f"python3 -m swarm_spi robot {HOME}/scenario.yaml {spec.name}"
    files = {
        "swarm.bash": _settings(scenario, f"{scenario.floor.laptop}:{PORT}{own}"),
        "swarm-spi.service": _service(f"Swarm robot {spec.name}", user, installation, "swarm", run),
    }
    if spec.model.startswith("tb4_"):
        return files
    files["swarm-spi-discovery.service"] = _server(server, user, installation)
    maker = {}
    if spec.model.startswith("tb3_"):
        maker = {"TURTLEBOT3_MODEL": spec.model[4:], "LDS_MODEL": installation.lidar}
        launch = "ros2 launch turtlebot3_bringup robot.launch.py"
        if namespace := scenario.floor.namespace(spec.name):
            launch += f" namespace:={namespace[1:]}"
        service = _service("TurtleBot 3 bring-up", user, installation, "bringup", launch)
        files["swarm-spi-bringup.service"] = service
    return files | {"bringup.bash": _settings(scenario, own, **maker)}


def _settings(scenario: Scenario, servers: str, **more: str) -> str:
    values = {
        "RMW_IMPLEMENTATION": "rmw_fastrtps_cpp",
        "ROS_DOMAIN_ID": scenario.floor.domain,
        SERVERS: servers,
        "ROS_SUPER_CLIENT": "False",
        "ROS_AUTOMATIC_DISCOVERY_RANGE": "SUBNET",
        # No shared memory, which systemd deletes when an ssh session ends, and no waiting on
        # a Wi-Fi that has gone.
        "FASTDDS_BUILTIN_TRANSPORTS": "UDPv4?non_blocking=true",
        **more,
    }
    exports = "".join(f"export {name}='{value}'\n" for name, value in values.items())
    heading = f"# Written by swarm-spi configure for the swarm {scenario.name}.\n"
    return f"{heading}unset ROS_LOCALHOST_ONLY ROS_STATIC_PEERS\n{exports}"


def _server(server: int, user: str, installation: Installation) -> str:
    # Whoever joins a robot's server can reach its base, so that one is closed to the network.
    address = "127.0.0.1" if server else "0.0.0.0"
    run = f"env -u {SERVERS} fastdds discovery -i {server} -l {address} -p {PORT}"
    return _service("Fast DDS discovery server", user, installation, None, run)


def _service(
    about: str, user: str, installation: Installation, settings: str | None, command: str
) -> str:
    scripts = [installation.workspace] + [f"{HOME}/{settings}.bash"] * bool(settings)
    sourcing = "".join(f"source {script} && " for script in scripts)
    return f"""\
[Unit]
Description={about}
# Fast DDS uses only the addresses that a machine has when the process starts.
Wants=network-online.target
After=network-online.target
StartLimitIntervalSec=0

[Service]
User={user}
ExecStart=/bin/bash -c '{sourcing}exec {command}'
Restart=always
RestartSec=1

[Install]
WantedBy=multi-user.target
"""
