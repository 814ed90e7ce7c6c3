"""What every form of the learner does: choose by a chain, and keep and share its experience."""

import random
import struct
import zlib
from collections import deque
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from swarm_spi.learning.chains.rules import ChainRule, Network, RuleChain, all_rules
from swarm_spi.learning.chains.settings import ChainSettings
from swarm_spi.learning.chains.subjects import Candidate
from swarm_spi.learning.learner import Rule
from swarm_spi.settings.schema import build

#: What one run taught, as numbers that only the form that wrote them can read.
Experience = tuple[float, ...]

GOAL = "choose a station"
#: Bounds the experiences that wait to be shared, since nobody collects them if sharing is off.
MOST_UNSHARED = 64


@dataclass(frozen=True)
class _State:
    form: str
    subjects: tuple[str, ...]
    runs: int
    experiences: tuple[Experience, ...]


class Chains:
    """Chooses for any number of agents. Call ``choose`` during a run and ``learn`` after it.

    This class follows the chain in its settings, and its subclasses learn one.
    """

    def __init__(self, settings: ChainSettings, seed: int, *, lifelong: bool = False) -> None:
        """``lifelong`` says that ``learn`` will still be called after the exploring runs."""
        self.settings = settings
        self.lifelong = lifelong
        self.subjects = settings.all_subjects
        #: Runs learned from, others' included.
        self.runs = 0
        self._rules = all_rules(self.subjects)
        self._random = random.Random(seed)
        self._unshared: deque[bytes] = deque(maxlen=MOST_UNSHARED)
        self._decisive: ChainRule | None = None
        self._network: Network | None = None
        self._reset()

    @property
    def exploring(self) -> bool:
        return self.settings.chain is None and self.runs < self.settings.exploring_runs

    @property
    def network(self) -> Network:
        """What has been learned. Its ``chain`` is the best order of rules."""
        self._network = self._network or self._infer()
        return self._network

    def choose(self, candidates: Sequence[Candidate], agent: str = "") -> int:
        """The index of the station to go to."""
        options = candidates
        if self.settings.form != "literal":
            options = [each for each in candidates if each.enterable] or candidates
        self._decisive = None
        if len(options) > 1:
            options, applied = self._chain_for(options).select(options)
            self._record_applied(agent, applied)
            self._decisive = next((rule for rule in reversed(applied) if applied[rule]), None)
        return candidates.index(self._random.choice(options))

    def learn(self, waiting_time: float | None, rewards: Mapping[str, float]) -> None:
        """End a run. Its waiting time is None if it failed; the rewards are each agent's sum."""
        if experience := self._end_run(waiting_time, rewards):
            self._unshared.append(struct.pack(f"<{len(experience)}f", *experience))
            self.take([self._unshared[-1]])

    def rules(self) -> list[Rule]:
        """The chain's rules, in order."""
        return [self._readable(rule) for rule in self.network.chain]

    def last_rule(self) -> Rule | None:
        """The last rule that struck out a station in the last choice."""
        return self._readable(self._decisive) if self._decisive else None

    def state(self) -> dict[str, Any]:
        return {
            "form": self._form,
            "subjects": [subject.name for subject in self.subjects],
            "runs": self.runs,
            "experiences": [list(each) for each in self._experiences()],
        }

    def restore(self, state: Mapping[str, Any]) -> None:
        """Continue from a ``state``. A damaged one raises ``ValueError`` and changes nothing."""
        saved, names = build(_State, state), tuple(subject.name for subject in self.subjects)
        if saved.form != self._form:
            raise ValueError(f"it is of the {saved.form} form, not the {self._form} form")
        if saved.subjects != names:
            raise ValueError(f"its subjects are {list(saved.subjects)}, not {list(names)}")
        if saved.runs < 0 or not all(map(self._is_valid, saved.experiences)):
            raise ValueError("its experiences are damaged")
        self._reset()
        for experience in saved.experiences:
            self._add(experience)
        self.runs, self._network = saved.runs, None

    @property
    def signature(self) -> int:
        return zlib.crc32(repr((self._form, [each.name for each in self.subjects])).encode())

    def give(self) -> list[bytes]:
        given = list(self._unshared)
        self._unshared.clear()
        return given

    def take(self, experiences: Sequence[bytes]) -> None:
        for packed in experiences:
            with suppress(struct.error):
                if self._is_valid(experience := struct.unpack(f"<{len(packed) // 4}f", packed)):
                    self._add(experience)
                    self.runs, self._network = self.runs + 1, None

    @property
    def _form(self) -> str:
        return self.settings.form if self.settings.chain is None else "fixed"

    def _readable(self, rule: ChainRule) -> Rule:
        return Rule((), (), (str(rule),), GOAL, self.network.apply_rule[rule], self.runs)

    # A form that learns overrides the methods below. These defaults remember nothing.

    def _chain_for(self, candidates: Sequence[Candidate]) -> RuleChain:
        """The chain by which to choose among these."""
        return self.network.chain

    def _infer(self) -> Network:
        chain = self.settings.fixed_chain or RuleChain()
        return Network({}, dict.fromkeys(chain, 1.0), chain)

    def _record_applied(self, agent: str, applied: Mapping[ChainRule, int]) -> None:
        """Record which rules an agent has applied."""

    def _end_run(self, waiting_time: float | None, rewards: Mapping[str, float]) -> Experience:
        """The experience of the run that has just ended."""
        return ()

    def _is_valid(self, experience: Experience) -> bool:
        return False

    def _add(self, experience: Experience) -> None:
        """Add a valid experience to the memory."""

    def _experiences(self) -> list[Experience]:
        """Experiences from which the memory can be rebuilt."""
        return []

    def _reset(self) -> None:
        """Start with an empty memory."""
