"""Semantic probabilistic inference: from evidence to the conditions that predict a goal.

A rule starts with no conditions and takes on, one at a time, the predicate that tells most about
the goal, as long as that raises its probability significantly. The cases that it covers are then
set aside and the next rule is grown on the rest. So a general rule is credited only with what no
more specific one explains, and cannot promise what belongs to that one.
"""

from collections.abc import Iterator
from math import exp, lgamma

from swarm_spi.learning.fs.evidence import Cases, Evidence
from swarm_spi.learning.fs.predicates import OUTCOMES, Conjunction, Vocabulary

MOST_RULES = 6
MOST_CONDITIONS = 5
#: A condition that raises a probability by a smaller share is not worth reading.
LEAST_GAIN = 0.03
#: Among n cases a condition must reach the level STRICTNESS / n². A few cases allow only a guess,
#: which beats having no rule; many cases are asked often, and would yield flukes at a fixed level.
STRICTNESS = 50
#: There are many ways to explain things by the past, so it needs more cases and a stricter level.
PAST_CASES, PAST_LEVEL = 40, 0.1
#: So do pairs, with this many hits and misses. Among more sensor values they cost too much.
PAIR_CASES, PAIR_LEVEL, PAIR_VALUES = 20, 1e-4, 100


def fisher(hits: int, trials: int, all_hits: int, all_trials: int) -> float:
    """Fisher's exact test: the chance of at least so many hits in a random draw of the trials."""

    def log_choose(n: int, k: int) -> float:
        return lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1)

    misses = all_trials - all_hits
    ways = log_choose(all_hits, hits) + log_choose(misses, trials - hits)
    chance = term = exp(ways - log_choose(all_trials, trials))
    for k in range(hits, min(trials, all_hits)):
        term *= (all_hits - k) * (trials - k) / ((k + 1) * (misses - trials + k + 1))
        chance += term
        if term <= chance * 1e-9:
            break
    return chance


def induce(
    vocabulary: Vocabulary,
    evidence: Evidence,
    cases: Cases,
    reached: Cases,
    significance: float,
    pairs: bool,
) -> Iterator[tuple[Conjunction, Cases]]:
    """Conditions under which the goal was reached, each with the cases that are its own.

    With ``pairs``, a rule may also start from two conditions of which neither tells anything alone.
    """
    for _ in range(MOST_RULES):
        if not cases & reached:
            return
        conditions, covered = 0, cases
        for _ in range(MOST_CONDITIONS):
            predicate = _best_condition(vocabulary, evidence, covered, reached, significance)
            if not predicate and pairs and not conditions:
                predicate = _best_pair(vocabulary, evidence, covered, reached)
            if not predicate:
                break
            conditions |= predicate
            covered &= evidence.where(predicate)
        yield conditions, covered
        cases &= ~covered


def _best_pair(
    vocabulary: Vocabulary, evidence: Evidence, cases: Cases, reached: Cases
) -> Conjunction:
    all_hits, all_trials = (cases & reached).bit_count(), cases.bit_count()
    if vocabulary.values > PAIR_VALUES or min(all_hits, all_trials - all_hits) < PAIR_CASES:
        return 0
    least, best = PAIR_LEVEL, 0
    for index, held in enumerate(evidence.before[: vocabulary.values]):
        if second := _best_condition(vocabulary, evidence, cases & held, reached, PAIR_LEVEL):
            covered = cases & held & evidence.where(second)
            level = fisher(
                (covered & reached).bit_count(), covered.bit_count(), all_hits, all_trials
            )
            if level < least:
                least, best = level, 1 << (OUTCOMES + index) | second
    return best


def _best_condition(
    vocabulary: Vocabulary, evidence: Evidence, cases: Cases, reached: Cases, significance: float
) -> Conjunction:
    """The predicate to add to a rule that covers these cases, or 0 if none earns its place."""
    successes = cases & reached
    all_trials, all_hits = cases.bit_count(), successes.bit_count()
    if all_hits >= all_trials * (1 - LEAST_GAIN):
        return 0
    level = min(significance, STRICTNESS / all_trials**2)
    # The present is searched first: the past must explain what the present cannot.
    for first, last in (0, vocabulary.values), (vocabulary.frame, len(evidence.before)):
        best, choice = 0.0, (0, 0, 0)
        for index in range(first, last):
            held = evidence.before[index]
            trials = (held & cases).bit_count()
            if 0 < trials < all_trials:
                hits = (held & successes).bit_count()
                excess = hits * all_trials - trials * all_hits
                # Proportional to chi-squared. A plain predicate wins a tie with a negation.
                score = excess * excess / (trials * (all_trials - trials))
                if excess < 0:
                    score *= 0.99
                if score > best:
                    best, choice = score, (index, hits, trials)
        if best:
            index, hits, trials = choice
            predicate = 1 << (OUTCOMES + index)
            if hits * all_trials < trials * all_hits:
                predicate = vocabulary.negation(predicate)
                hits, trials = all_hits - hits, all_trials - trials
            gains = hits * all_trials * (1 - LEAST_GAIN) >= all_hits * trials
            if gains and fisher(hits, trials, all_hits, all_trials) <= level:
                return predicate
        level *= PAST_LEVEL
        if all_trials < PAST_CASES:
            break
    return 0
