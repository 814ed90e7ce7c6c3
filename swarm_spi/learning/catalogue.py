"""The learners by name."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from swarm_spi.errors import SettingError
from swarm_spi.learning.baselines import NoSettings, Random
from swarm_spi.learning.fs import FS, FSSettings
from swarm_spi.learning.learner import Learner, Spaces
from swarm_spi.learning.q import Q, QSettings
from swarm_spi.learning.spi import SPI, SPISettings
from swarm_spi.schema import build, suggest

#: Each learner's constructor and the class of its settings.
LEARNERS: dict[str, tuple[Callable[[Spaces, Any, int], Learner], type]] = {
    "fs": (FS, FSSettings),
    "spi": (SPI, SPISettings),
    "q": (Q, QSettings),
    "random": (Random, NoSettings),
}


def make_learner(
    name: str,
    sensors: Sequence[int] | Mapping[str, Sequence[str]],
    actions: int | Sequence[str],
    seed: int = 0,
    **settings: object,
) -> Learner:
    """A fresh learner. Sensors and actions are counts or, for readable rules, names."""
    if name == "chains":
        raise SettingError(
            (), "chains chooses among stations; use swarm_spi.learning.chains.make_chains"
        )
    if name not in LEARNERS:
        raise SettingError((), f"no learner is called {name!r}; {suggest(name, LEARNERS)}")
    construct, settings_class = LEARNERS[name]
    return construct(Spaces.of(sensors, actions), build(settings_class, settings), seed)
