"""What a robot believes: for any goal and action, the rules that its evidence supports.

Rules are induced again when an action's evidence has grown by a fraction, less often once they
come out the same, and at once when results contradict them.
"""

import statistics
from dataclasses import dataclass

import numpy as np

from swarm_spi.learning.fs.evidence import Cases, Evidence
from swarm_spi.learning.fs.induction import induce
from swarm_spi.learning.fs.predicates import NO_CHANGE, PENALTY, REWARD, Conjunction, Vocabulary
from swarm_spi.learning.fs.records import RecordFormat

#: Less new evidence than this fraction seldom changes a rule.
GROWTH = 0.15
#: Rules that came out the same twice are kept this many times as long.
SETTLED = 4


@dataclass(frozen=True, slots=True)
class Finding:
    """Under the conditions, the action reached a goal in ``hits`` of ``trials`` cases."""

    conditions: Conjunction
    action: int
    hits: int
    trials: int
    #: For a reward, how far it was above the usual one. For a penalty, the mean loss per trial.
    stake: float

    @property
    def chance(self) -> float:
        """Half a failure is added, so that of two perfect rules the better tried one wins."""
        return self.hits / (self.trials + 0.5)


@dataclass(slots=True)
class _Entry:
    findings: list[Finding]
    #: The action's total of records at which these are out of date.
    expires: float


class Theory:
    def __init__(self, vocabulary: Vocabulary, window: int, significance: float) -> None:
        self.vocabulary = vocabulary
        self.format = RecordFormat(vocabulary)
        self.evidence = [
            Evidence(vocabulary, self.format, window) for _ in vocabulary.spaces.actions
        ]
        #: What a step pays when nothing special happens: more is a reward, less a penalty.
        self.usual = 0.0
        #: Whether it is time to ``update``.
        self.due = False
        self._significance = significance
        self._checkpoints = [1.0] * len(self.evidence)
        self._entries: list[dict[Conjunction, _Entry]] = [{} for _ in self.evidence]

    def add(self, action: int, record: bytes) -> None:
        evidence = self.evidence[action]
        evidence.records.append(record)
        evidence.total += 1
        if evidence.total >= self._checkpoints[action]:
            self.due = True

    def doubt(self, goal: Conjunction, action: int) -> None:
        """Have the rules for this goal and action induced again."""
        self._entries[action].pop(goal, None)
        self._checkpoints[action] = 1
        self.due = True

    def forget(self, action: int, keep: int) -> None:
        """The action no longer does what it did: trust only its latest records."""
        self.evidence[action].keep_latest(keep)
        self._entries[action].clear()
        self.doubt(REWARD, action)

    def update(self) -> None:
        """Take in the records of every action that has enough new ones."""
        self.due = False
        for action, evidence in enumerate(self.evidence):
            if evidence.total >= self._checkpoints[action]:
                evidence.digest()
                self._checkpoints[action] = evidence.total + 1 + GROWTH * len(evidence.records)
        paid = [evidence.rewards for evidence in self.evidence if evidence.everything]
        if paid:
            self.usual = statistics.median_low(float(np.sort(r)[len(r) // 2]) for r in paid)

    def findings(self, goal: Conjunction) -> list[Finding]:
        """Every action's rules for the goal."""
        found = []
        for action, evidence in enumerate(self.evidence):
            entry = self._entries[action].get(goal)
            if not entry or evidence.digested >= entry.expires:
                findings = self._induce(goal, action)
                settled = entry and _conditions(findings) == _conditions(entry.findings)
                life = GROWTH * len(evidence.records) * (SETTLED if settled else 1)
                entry = _Entry(findings, evidence.digested + max(life, 1))
                self._entries[action][goal] = entry
            found += entry.findings
        return found

    def frequency(self, predicate: Conjunction) -> float:
        held = sum(evidence.where(predicate).bit_count() for evidence in self.evidence)
        return held / sum(evidence.everything.bit_count() for evidence in self.evidence)

    def persistence(self, predicate: Conjunction) -> float:
        """The chance that a predicate which holds still holds after a step."""
        held = kept = 0
        for evidence in self.evidence:
            cases = evidence.where(predicate)
            held += cases.bit_count()
            kept += (cases & evidence.led_to(predicate)).bit_count()
        return kept / (held + 1)

    def _induce(self, goal: Conjunction, action: int) -> list[Finding]:
        evidence = self.evidence[action]
        reached, cases = self._reached(goal, evidence), evidence.everything
        if goal & self.vocabulary.present == goal:
            cases &= ~evidence.where(goal)
        findings = []
        for conditions, covered in induce(
            self.vocabulary, evidence, cases, reached, self._significance
        ):
            hits, stake = covered & reached, 1.0
            if goal & REWARD:
                stake = evidence.mean_reward(hits) - self.usual
            elif goal == PENALTY:
                stake = self.usual - evidence.mean_reward(covered)
            counts = hits.bit_count(), covered.bit_count()
            findings.append(Finding(conditions, action, *counts, stake))
        return findings

    def _reached(self, goal: Conjunction, evidence: Evidence) -> Cases:
        if goal == PENALTY:
            return evidence.paid_under(self.usual)
        if goal == NO_CHANGE:
            return evidence.unchanged() & ~evidence.paid_over(self.usual)
        cases = evidence.led_to(goal & ~REWARD)
        return cases & evidence.paid_over(self.usual) if goal & REWARD else cases


def _conditions(findings: list[Finding]) -> list[Conjunction]:
    return [finding.conditions for finding in findings]
