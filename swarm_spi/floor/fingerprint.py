"""Checksums by which machines find out whether they read the same scenario."""

import json
import zlib

from swarm_spi.scenario import Scenario, as_data

#: What robots must agree on to keep apart: the cells, and who may claim them.
LAYOUT = "layout"
#: Sections that mean nothing on hardware.
_UNUSED = ("ros", "gazebo")
#: Sections that may change within a trial. A trial has a seed of its own.
_FREE = ("floor", "seed")


def checksum(value: object) -> int:
    return zlib.crc32(json.dumps(value, sort_keys=True, default=repr).encode())


def fingerprint(scenario: Scenario) -> dict[str, int]:
    """A checksum of the layout, and then one of each section."""
    cells = [getattr(scenario.task, key, None) for key in ("shape", "cell")]
    layout = cells, sorted(robot.id for robot in scenario.roster)
    sections = {key: value for key, value in as_data(scenario).items() if key not in _UNUSED}
    # The rest of this section may differ from machine to machine.
    sections["floor"] = scenario.floor.dead_man, scenario.floor.low_battery
    return {key: checksum(value) for key, value in {LAYOUT: layout, **sections}.items()}


def experiment(scenario: Scenario) -> int:
    """One checksum of all that must stay the same throughout a trial."""
    return checksum({k: v for k, v in fingerprint(scenario).items() if k not in _FREE})
