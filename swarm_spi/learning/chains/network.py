"""The agents' epistemic state in readable form: Apeldoorn (2015), section 2.3."""

from collections.abc import Mapping
from dataclasses import dataclass

from swarm_spi.learning.chains.rules import ChainRule, RuleChain
from swarm_spi.learning.chains.subjects import Subject


@dataclass(frozen=True, slots=True)
class Network:
    """The Bayesian logic network. Its two logical constraints are in ``ChainRule.select``."""

    #: P(subject).
    selected_value: Mapping[Subject, float]
    #: P(strategy | subject).
    apply_rule: Mapping[ChainRule, float]
    #: The chain that is inferred from it.
    chain: RuleChain
