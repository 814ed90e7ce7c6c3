"""What the nodes are told when they start."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from swarm_spi.scenario import Scenario, load
from swarm_spi.settings import setting


@dataclass(frozen=True)
class Parameters:
    """Each field is a read-only ROS parameter of every node."""

    scenario: str = setting("foraging", "A scenario file, or the name of a bundled one.")
    set: str | tuple[str, ...] = setting((), "Changes to the scenario, each as key.path=value.")
    body: Literal["grid", "base"] = setting(
        "grid", "grid exchanges Percept and Action messages; base uses scan, odom and cmd_vel."
    )
    load: str = setting("", "A folder of learned rules to start from.")
    save: str = setting("", "A folder in which to keep what is learned.")

    def read_scenario(self) -> Scenario:
        return load(self.scenario, [self.set] if isinstance(self.set, str) else self.set)

    @property
    def load_folder(self) -> Path | None:
        return Path(self.load).expanduser() if self.load else None

    @property
    def save_folder(self) -> Path | None:
        return Path(self.save).expanduser() if self.save else None

    def arguments(self) -> list[str]:
        """As they follow ``--ros-args``. JSON is YAML in which text stays text."""
        given = {name: json.dumps(v, ensure_ascii=False) for name, v in vars(self).items() if v}
        return [word for name, value in given.items() for word in ("-p", f"{name}:={value}")]
