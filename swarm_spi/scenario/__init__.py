"""The one YAML format that describes a swarm for every body and radio."""

from swarm_spi.scenario.loading import as_data, load, parse
from swarm_spi.scenario.model import Fault, LearnerChoice, RobotSpec, Scenario

__all__ = ["Fault", "LearnerChoice", "RobotSpec", "Scenario", "as_data", "load", "parse"]
