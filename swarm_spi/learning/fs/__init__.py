"""The ``fs`` learner: a hierarchy of functional systems with rules that a person can read."""

from swarm_spi.learning.fs.agent import FS, FSSettings

__all__ = ["FS", "FSSettings"]
