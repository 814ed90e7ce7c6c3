"""Between plain data, shaped as the YAML is, and a checked scenario."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, fields, is_dataclass, replace
from pathlib import Path
from typing import Any, cast

from swarm_spi.common.errors import SettingError
from swarm_spi.learning import Learner
from swarm_spi.learning.catalogue import LEARNERS, LearnerChoice
from swarm_spi.learning.chains import ChainSettings
from swarm_spi.learning.learner import NoSettings
from swarm_spi.roles.tree import AUTO
from swarm_spi.scenario.classes import file_of, import_class, is_own, name_of
from swarm_spi.scenario.controllers import LEARNER, ControllerChoice, choose_controller
from swarm_spi.scenario.goals import check_goals
from swarm_spi.scenario.map import MapSettings, choose_map
from swarm_spi.scenario.model import RobotSpec, Scenario
from swarm_spi.scenario.sources import source_digest
from swarm_spi.scenario.tasks import BUNDLED_TASKS
from swarm_spi.settings.schema import Unquoted, build, checked_fields, suggest
from swarm_spi.stations import Stations
from swarm_spi.stations.scenario import StationScenario
from swarm_spi.tasks import Depots, GridTask, Task

DEFAULT_TASK = "foraging"
DEFAULT_LEARNER = "fs"
SHARE_HELP = "Pool experience along the tree, if the learner can."
#: The settings class of every learner that a scenario may name.
LEARNER_SETTINGS: dict[str, type[object]] = {
    **{name: cls.Settings for name, cls in LEARNERS.items()},
    "chains": ChainSettings,
    "scripted": NoSettings,
    "none": NoSettings,
}


def parse(data: object, folders: Sequence[Path] = (Path(),)) -> Scenario | StationScenario:
    """A class that is named as ``file.py:Class`` is looked for in those folders."""
    if not isinstance(data, Mapping):
        raise SettingError((), "a scenario is a mapping of keys, such as 'robots: 10'")
    chosen = _with_controller(data, folders)
    if _switch(roles := chosen.get("roles")):
        raise SettingError(("roles",), f"must be a list, auto, a saved file or false, not {roles}")
    if roles is None or _switch(roles) is False:
        chosen.pop("roles", None)
    robots = chosen.get("robots")
    if isinstance(robots, list | tuple):
        robots = chosen["robots"] = [
            _with_controller(robot, folders, "robots", number)
            if isinstance(robot, Mapping)
            else robot
            for number, robot in enumerate(robots)
        ]
    learns = LEARNER in _controllers(chosen.get("controller", LEARNER), robots)
    if (floor := data.get("map")) is not None:
        floor = choose_map(floor, folders)
        cell = floor.cell or (None if floor.size else _cell_of(spelled_out(data.get("task"))))
        floor = chosen["map"] = replace(floor, cell=cell)
    usual = DEFAULT_TASK if learns else "empty"
    task = chosen["task"] = _task(data.get("task"), usual, floor, folders)
    usual = "chains" if isinstance(task, Stations | Depots) else DEFAULT_LEARNER
    chosen["learner"] = _learner(data.get("learner"), usual if learns else "none", folders)
    if isinstance(task, Stations):
        return build(StationScenario, chosen)
    scenario = build(Scenario, chosen)
    if "steps" in data and build(int, data["steps"]) != scenario.steps:
        raise SettingError(("duration",), "takes the place of steps; give only one of them")
    check_goals(scenario)
    return scenario


def as_data(scenario: Scenario) -> dict[str, Any]:
    """Every key with its value: what ``parse`` makes the same scenario of."""
    data, kind = asdict(scenario), type(scenario.task)
    supplied = {field.name for field in fields(kind) if "supplied" in field.metadata}
    names = {task: name for name, task in BUNDLED_TASKS.items()}
    keys = {key: value for key, value in data["task"].items() if key not in supplied}
    data["task"] = {"name": names.get(kind) or name_of(kind), **keys}
    data["learner"] |= data["learner"].pop("settings")
    del data["learner"]["cls"]
    data["controller"] = _controller_data(scenario.controller)
    if isinstance(scenario.robots, tuple):
        data["robots"] = tuple(map(robot_data, scenario.robots))
    return data


def robot_data(robot: RobotSpec) -> dict[str, Any]:
    return asdict(robot) | {"controller": robot.controller and _controller_data(robot.controller)}


def own_files(scenario: Scenario) -> list[Path]:
    """The user's Python files that the scenario names."""
    return sorted({file for cls in _own_classes(scenario) if (file := file_of(cls))})


def code_digest(scenario: Scenario) -> str:
    """Text that changes with the source of the user's classes. It is empty if there are none."""
    digests = sorted(set(map(source_digest, _own_classes(scenario))))
    return hashlib.sha256(b"".join(digests)).hexdigest()[:32] if digests else ""


def _own_classes(scenario: Scenario) -> set[type]:
    controllers = (scenario.controller, *map(scenario.controller_of, scenario.roster))
    classes = type(scenario.task), scenario.learner.cls, *(c.controller_class for c in controllers)
    return {cls for cls in classes if cls and not cls.__module__.startswith("swarm_spi.")}


def spelled_out(value: object, key: str = "name") -> dict[str, Any]:
    """A section in which a bare word stands for ``{key: word}``."""
    return dict(value) if isinstance(value, Mapping) else {} if value is None else {key: value}


def names_file(roles: object) -> bool:
    """Whether that value of the key ``roles`` is a path."""
    return isinstance(roles, str | Unquoted) and _switch(roles) is None and str(roles) != AUTO


def _switch(value: object) -> bool | None:
    """True or false, if the value is a word for either."""
    with suppress(SettingError):
        return build(bool, value)
    return None


@contextmanager
def _section(value: object, default: str, *key: str | int) -> Iterator[tuple[str, dict[str, Any]]]:
    """A section's name and its other keys. An error inside is keyed from the section down."""
    keys = spelled_out(value)
    try:
        yield build(str, keys.pop("name", default), "name"), keys
    except SettingError as error:
        raise error.under(*key) from None


def _with_controller(
    data: Mapping[str, Any], folders: Sequence[Path], *key: str | int
) -> dict[str, Any]:
    others = dict(data)
    if (section := others.pop("controller", None)) is None:
        return others
    with _section(section, LEARNER.name, *key, "controller") as (name, keys):
        return others | {"controller": choose_controller(name, keys, folders)}


def _controllers(usual: ControllerChoice, robots: object) -> list[ControllerChoice]:
    listed = [r for r in robots if isinstance(r, dict)] if isinstance(robots, list) else []
    return [robot.get("controller", usual) for robot in listed] or [usual]


def _controller_data(choice: ControllerChoice) -> dict[str, Any]:
    return {"name": choice.name, **asdict(choice)["given_fields"]}


def _cell_of(task: Mapping[str, Any]) -> float | None:
    """The side of a cell, if the task's section gives it."""
    try:
        return checked_fields(GridTask, {k: v for k, v in task.items() if k == "cell"}).get("cell")
    except SettingError as error:
        raise error.under("task") from None


def _task(
    section: object, default: str, floor: MapSettings | None, folders: Sequence[Path]
) -> Task | Stations:
    known: dict[str, type[Task | Stations]] = {**BUNDLED_TASKS, "stations": Stations}
    content = floor and floor.content
    with _section(section, default, "task") as (name, keys):
        if not (is_own(name) or name in known):
            advice = f"{suggest(name, known)} (or file.py:Class, or package.module:Class)"
            raise SettingError(("name",), f"no task {name!r}; {advice}")
        cls: Any = known.get(name) or import_class(name, Task, folders)
        if floor and issubclass(cls, GridTask):
            keys = {"cell": floor.cell} | keys if floor.cell else keys
            return cast(Task, cls(**checked_fields(cls, keys), floor_map=content))
        return cast(Task | Stations, build(cls, keys))


def _learner(section: object, default: str, folders: Sequence[Path]) -> LearnerChoice:
    with _section(section, default, "learner") as (name, keys):
        share = build(bool, keys.pop("share", True), "share")
        if is_own(name):
            cls = import_class(name, Learner, folders)
            if not (isinstance(cls.Settings, type) and is_dataclass(cls.Settings)):
                raise SettingError(("name",), f"the Settings of {name} must be a dataclass")
            return LearnerChoice(name_of(cls), share, build(cls.Settings, keys), cls)
        if name not in LEARNER_SETTINGS:
            raise SettingError(("name",), f"no learner {name!r}; {suggest(name, LEARNER_SETTINGS)}")
        return LearnerChoice(name, share, build(LEARNER_SETTINGS[name], keys), LEARNERS.get(name))
