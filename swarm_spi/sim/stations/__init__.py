"""Station scenarios: the experiment of Apeldoorn (2015), and its charts."""

from swarm_spi.sim.stations.experiment import REPETITIONS, Experiment, Repetition, play, repeat

__all__ = ["REPETITIONS", "Experiment", "Repetition", "play", "repeat"]
