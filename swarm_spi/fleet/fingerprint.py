"""Checksums of a scenario: for machines to compare, and for a trial to remember."""

import json
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import asdict, fields, is_dataclass
from typing import Any

from swarm_spi.fleet.user_code import code_files
from swarm_spi.learning.fs import FSSettings
from swarm_spi.scenario import Scenario, as_data
from swarm_spi.scenario.parsing import robot_data
from swarm_spi.settings.schema import declared

#: What robots must agree on to keep apart: the map, the cells, and who may claim them.
LAYOUT = "layout"
#: The others mean nothing on hardware.
_SECTIONS = [key for key in declared(Scenario) if key not in ("ros", "gazebo")]
#: Sections that may change within a trial. A trial has a seed of its own.
_FREE = ("floor", "seed", "ros", "gazebo")
#: The keys of release 0.2.0, by class. Stored trials hold checksums of these, so never add one.
_FIRST_KEYS = {
    "Scenario": "task learner name seed steps radio hierarchy robots roles strict_roles "
    "faults body",
    "RadioSettings": "range loss burst delay duplicates one_way ticks_per_step rate",
    "HierarchySettings": "links prune",
    "RobotSpec": "name id model start lead",
    "Pose": "x y yaw",
    "Role": "name goal subordinates",
    "Fault": "step do robots duration",
    "BodySettings": "reference pose_topic items models",
    "Profile": "length width wheel_separation wheel_radius shape offset height mass max_speed "
    "max_turn_rate reverses lidar",
    "Lidar": "x yaw height min_range max_range beams rate",
    "LearnerChoice": "name share settings",
    "FSSettings": "discount epsilon patience memory window significance",
    "SPISettings": "epsilon rule_depth plan_length",
    "QSettings": "epsilon alpha gamma",
    "ChainSettings": "form subjects exploring_runs chain",
    "GridTask": "size cell vision exclusive",
    "Foraging": "food",
    "Pills": "food pills",
    "Team": "pads",
    "Depots": "stations round",
    "Depot": "kind at space time",
}
#: The defaults of 0.2.0 that have changed or gone. Today's defaults count as these.
_FIRST_FS = {"discount": 0.5, "epsilon": 0.05, "patience": 40, "window": 1024, "significance": 0.3}


def checksum(value: object) -> int:
    return zlib.crc32(json.dumps(value, sort_keys=True, default=repr).encode())


def fingerprint(scenario: Scenario) -> dict[str, int]:
    """A checksum of the layout, and then one of what each section means for a run on hardware."""
    data, roster, tree = as_data(scenario), scenario.roster, scenario.tree
    data |= {
        LAYOUT: _layout(scenario),
        # It draws the starts that are not given. For all else, a trial has a seed of its own.
        "seed": None if all(robot.start for robot in roster) else scenario.seed,
        "hierarchy": tree and asdict(tree),
        "robots": list(map(robot_data, roster)),
        # Roles that are read from a file count by its content, wherever it is.
        "roles": scenario.role_tree.signature if scenario.role_tree else scenario.roles or None,
        "map": scenario.map_digest,
        # A user's classes count by their code as well as by their names.
        "controller": (data["controller"], _code(scenario)),
        # The rest of these two sections may differ from machine to machine.
        "body": data["body"] | {"pose_topic": None},
        "floor": (scenario.floor.dead_man, scenario.floor.low_battery),
    }
    return {key: checksum(data[key]) for key in (LAYOUT, *_SECTIONS)}


def differences(ours: Sequence[int], theirs: Sequence[int]) -> str:
    """The sections in which two fingerprints' checksums differ, or nothing."""
    pairs = zip(_SECTIONS, ours[1:], theirs[1:], strict=False)
    named = ", ".join(key for key, our, their in pairs if our != their)
    return named or ("" if tuple(ours) == tuple(theirs) else "its sections")


def experiment(scenario: Scenario) -> int:
    """One checksum of all that must stay the same throughout a trial, in any release."""
    data = _without_later_defaults(as_data(scenario), scenario)
    data["learner"] = _without_later_defaults(data["learner"], scenario.learner.settings)
    if isinstance(settings := scenario.learner.settings, FSSettings):
        usual = asdict(FSSettings())
        data["learner"] |= {
            k: v for k, v in _FIRST_FS.items() if vars(settings).get(k) == usual.get(k)
        }
    data |= {LAYOUT: _layout(scenario)} | ({"map": scenario.map_digest} if scenario.map else {})
    return checksum({key: checksum(value) for key, value in data.items() if key not in _FREE})


def _code(scenario: Scenario) -> dict[str, int]:
    """Line endings do not count, since copying may change them."""
    files = code_files(scenario).items()
    return {name: zlib.crc32(b"\n".join(path.read_bytes().splitlines())) for name, path in files}


def _layout(scenario: Scenario) -> object:
    cells = [getattr(scenario.task, key, None) for key in ("shape", "cell")]
    cells += [scenario.map_digest] if scenario.map else []
    return cells, sorted(robot.id for robot in scenario.roster)


def _without_later_defaults(data: Any, settings: Any) -> Any:
    """The data of these settings, less each key that we have added and that is at its default."""
    if isinstance(settings, tuple):
        return list(map(_without_later_defaults, data, settings))
    if isinstance(settings, Mapping):
        return {key: _without_later_defaults(data[key], settings[key]) for key in data}
    if not is_dataclass(settings):
        return data
    ours = [c for c in type(settings).__mro__ if c.__module__.partition(".")[0] == "swarm_spi"]
    first = {key for c in ours for key in _FIRST_KEYS.get(c.__name__, "").split()}
    later = {field.name for c in ours if is_dataclass(c) for field in fields(c)} - first
    kept = dict(data)
    for field in (field for field in fields(settings) if field.name in data):
        value, make = getattr(settings, field.name), field.default_factory
        if field.name in later and value == (make() if callable(make) else field.default):
            del kept[field.name]
        else:
            kept[field.name] = _without_later_defaults(data[field.name], value)
    return kept
