"""Neighbours, the election of a leader, and the tree."""

from swarm_spi.hierarchy.beacon import Beacon
from swarm_spi.hierarchy.member import Member, State
from swarm_spi.hierarchy.settings import HierarchySettings, Lead

__all__ = ["Beacon", "HierarchySettings", "Lead", "Member", "State"]
