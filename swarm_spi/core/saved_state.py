"""A robot's saved file: what its controller and each of its services have to keep."""

import json
from dataclasses import asdict
from pathlib import Path

from swarm_spi.common.errors import SwarmError
from swarm_spi.common.outputs import tell
from swarm_spi.common.text import plain
from swarm_spi.comms.json_values import from_json, to_json
from swarm_spi.control.failure import ControllerError
from swarm_spi.core.robot import Robot
from swarm_spi.learning import storage

#: The controller's part of the file. Each service's part has the service's name.
CONTROLLER = "learner"
#: Each part is a dict. A user's state that is none is kept under this key.
WRAPPED = "$value"


def capture(robot: Robot) -> storage.Learned:
    """A copy of all that the robot has learned."""
    scenario = robot.scenario
    name, settings = scenario.decider_of(robot.spec)
    state = {CONTROLLER: robot.call(robot.controller.save_state)}
    if scenario.runs_own_code(robot.spec):
        try:
            data = json.loads(to_json(state[CONTROLLER]))
        except (TypeError, ValueError) as error:
            raise SwarmError(plain(f"{name}: its state cannot be saved as JSON: {error}")) from None
        state[CONTROLLER] = data if isinstance(data, dict) else {WRAPPED: data}
        state[storage.RULES] = {"rules": _printed_rules(robot)}
    state |= {name: part for name, s in robot.services.items() if (part := s.state())}
    sensors = {sensor.name: sensor.values for sensor in scenario.spaces.sensors}
    return storage.Learned(
        name, settings, sensors, scenario.spaces.actions, {**robot.unused_state, **state}
    )


def load(robot: Robot, folder: Path) -> None:
    """Continue from the robot's own file or, if it has none, from another robot's."""
    path = storage.file_for(folder, robot.name, robot.id)
    learned = storage.read_by(path, robot.scenario.decider_of(robot.spec)[0])
    if difference := learned.spaces.difference(robot.scenario.spaces):
        raise SwarmError(plain(f"{path}: is for other sensors or actions: {difference}"))
    with storage.loading(path):
        state = learned.state[CONTROLLER]
        if robot.scenario.runs_own_code(robot.spec):
            state = from_json(json.dumps(state.get(WRAPPED, state)))
        try:
            robot.call(robot.controller.load_state, state)
        except ControllerError as error:
            raise ValueError(error) from None
        for name, service in robot.services.items():
            if name in learned.state:
                service.restore(learned.state[name])
    used = CONTROLLER, storage.RULES, *robot.services
    robot.unused_state = {name: part for name, part in learned.state.items() if name not in used}


def _printed_rules(robot: Robot) -> list[dict[str, object]]:
    """A saved file never imports code, so it holds a user's rules as they are to be printed."""
    try:
        return list(map(asdict, robot.rules()))
    except SwarmError as error:
        tell(f"Warning: {robot.name} is saved without its rules: {error}")
        return []
