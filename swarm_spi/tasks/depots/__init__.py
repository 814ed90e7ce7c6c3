"""Robots on the grid that visit stations of limited capacity."""

from swarm_spi.tasks.depots.intentions import Hearsay, Intention, Prospect
from swarm_spi.tasks.depots.route import Route
from swarm_spi.tasks.depots.task import KINDS, Depot, Depots, Readings

__all__ = ["KINDS", "Depot", "Depots", "Hearsay", "Intention", "Prospect", "Readings", "Route"]
