"""Rule chains, after Apeldoorn (2015): agents learn together by which rules to choose a station."""

from swarm_spi.learning.chains.chooser import Chains, Fixed
from swarm_spi.learning.chains.credit import Credit
from swarm_spi.learning.chains.literal import Literal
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
    learning = Literal if settings.form == "literal" else Credit
    return (learning if settings.chain is None else Fixed)(settings, seed, lifelong=lifelong)
