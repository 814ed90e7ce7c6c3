"""What our launch files share: the arguments, and a plan as actions of ROS's ``launch``."""

import shlex
from collections.abc import Callable, Sequence
from dataclasses import replace

from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, ExecuteProcess, OpaqueFunction, Shutdown

from swarm_spi.ros.parameters import Parameters
from swarm_spi.ros.plan import Process

ARGUMENTS = {
    "robots": "How many robots; the scenario's own if empty.",
    "set": "Changes to the scenario, as in: set:='steps=300 radio.loss=0.3'.",
    "load": "A folder of learned rules to start from.",
    "save": "A folder in which to keep what is learned.",
}


def describe(plan: Callable[[Parameters], Sequence[Process]], scenario: str) -> LaunchDescription:
    """Launch what ``plan`` makes of the arguments. ``scenario`` is the default one."""

    def start(context: LaunchContext) -> list[ExecuteProcess]:
        given = context.launch_configurations
        parameters = Parameters(given["scenario"], load=given["load"], save=given["save"])
        robots = [f"robots={given['robots']}"] if given["robots"] else []
        changes = (*shlex.split(given["set"]), *robots)
        return list(map(execute, plan(replace(parameters, set=changes))))

    about = "A scenario file, or the name of a bundled one."
    return LaunchDescription(
        [
            DeclareLaunchArgument("scenario", default_value=scenario, description=about),
            *(
                DeclareLaunchArgument(name, default_value="", description=description)
                for name, description in ARGUMENTS.items()
            ),
            OpaqueFunction(function=start),
        ]
    )


def execute(process: Process) -> ExecuteProcess:
    return ExecuteProcess(
        cmd=process.tethered,
        name=process.name,
        additional_env=dict(process.environment),
        output="screen",
        on_exit=lambda ended, _: Shutdown() if process.is_fatal(ended.returncode) else None,
    )
