"""Robots on the grid that visit stations of limited capacity."""

from swarm_spi.tasks.depots.intentions import Intention

__all__ = ["Intention"]
