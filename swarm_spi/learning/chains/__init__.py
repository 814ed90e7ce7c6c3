"""Rule chains, after Apeldoorn (2015): agents learn together by which rules to choose a station."""

from swarm_spi.learning.chains.chooser import Chains, FixedChain
from swarm_spi.learning.chains.credit import CreditChains
from swarm_spi.learning.chains.literal import LiteralChains
from swarm_spi.learning.chains.network import Network
from swarm_spi.learning.chains.rules import ChainRule, RuleChain, Strategy
from swarm_spi.learning.chains.settings import RANDOM_CHOICE, ChainSettings
from swarm_spi.learning.chains.subjects import Candidate, Subject

__all__ = [
    "RANDOM_CHOICE",
    "Candidate",
    "ChainRule",
    "ChainSettings",
    "Chains",
    "Network",
    "RuleChain",
    "Strategy",
    "Subject",
    "make_chains",
]


def make_chains(
    settings: ChainSettings | None = None, seed: int = 0, *, lifelong: bool = False
) -> Chains:
    """A fresh learner of the form that the settings name."""
    settings = settings or ChainSettings()
    learning = LiteralChains if settings.form == "literal" else CreditChains
    return (learning if settings.chain is None else FixedChain)(settings, seed, lifelong=lifelong)
