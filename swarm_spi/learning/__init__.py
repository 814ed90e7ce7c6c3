"""Learners: percepts and rewards go in; actions and readable rules come out."""

from swarm_spi.learning.catalogue import make_learner
from swarm_spi.learning.learner import Learner, Rule, SharesExperience, Spaces

__all__ = ["Learner", "Rule", "SharesExperience", "Spaces", "make_learner"]
