"""A floor with nothing on it, for controllers that bring their own purpose."""

from collections.abc import Sequence
from dataclasses import dataclass

from swarm_spi.geometry import Pose
from swarm_spi.tasks.grid import GridTask, GridWorld


@dataclass(frozen=True)
class Empty(GridTask):
    """A floor with nothing on it."""

    def world(self, starts: Sequence[Pose | None], seed: int) -> GridWorld:
        return GridWorld(self, starts, seed)
