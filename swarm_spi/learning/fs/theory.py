"""What each action is worth for one goal: its reward, and the discounted worth of all that follows.

Rules give these forecasts. Where a pair's own record differs from its rule by more than noise, the
record takes over. Each *sweep* compares every forecast with its results, and so carries worth one
step further back. Beside each forecast stands a *hope*: what an experiment might add to it, here
or some steps on.
"""

import math
from collections.abc import Iterator, Sequence
from typing import TypeVar

import numpy as np

from swarm_spi.learning.fs.experience import Experience, Flags, Floats, Indices, widened
from swarm_spi.learning.fs.explanation import Explanation, InducedExplanation, SavedExplanation
from swarm_spi.learning.fs.induction import Cases, induce
from swarm_spi.learning.fs.predicates import REWARD, REWARDED, Conjunction
from swarm_spi.learning.fs.rule_list import FIELDS_PER_STEP, Premise, RuleList
from swarm_spi.learning.fs.saving import SavedTheory

#: Rules are induced again when the theory's age has grown by a share between these two. The work
#: is in proportion to the rows, so within those bounds it waits a step for each beyond the first.
LEAST_GROWTH, MOST_GROWTH, FIRST_ROWS = 0.25, 2, 50
#: Routine sweeps wait this many times √(rows of experience) steps, or half the theory's age.
SWEEP_WAIT = 2
#: A young theory cannot see far (Jiang et al. 2015): 2 steps, and this many times √(steps seen).
HORIZON = 0.14
#: The hope for an action that is untried with some sensor value, as a share of the rewards' range,
#: times √(steps that the theory sees ahead).
NOVELTY = 0.1
#: An untried pair of a regular action is worth at least this share of that range above the usual.
OPTIMISM = 0.02
#: An action's regularity to this power is the trust that one try settles a pair for good. The same
#: holds for its futility.
TRUST_POWER = 8
#: This many cases may still be chance.
FEW = 4
#: Where all results vary, a loss is believed once its rule has this many times log(steps seen)
#: cases, and its action this many times √(steps seen).
RETRY = 2

Amount = TypeVar("Amount", float, Floats)


class Theory:
    def __init__(
        self, experience: Experience, goal: Conjunction, discount: float, critical: float
    ) -> None:
        self.goal, self._experience, self._critical = goal, experience, critical
        self.discount, self._final_discount = 0.0, discount
        #: The worth of the usual reward for ever, and the range of the rewards.
        self.idle, self.scale = 0.0, 1.0
        actions = experience.actions
        self.trust: Floats = np.ones(actions)
        #: The differences in worth that are left to chance.
        self.dither = 1e-9
        self.rules = RuleList(experience.vocabulary, [Premise(a, ()) for a in range(actions)])
        #: For each rule: its forecast, and how often its action met the goal.
        self.worth: Floats = np.zeros(actions)
        self.chance: Floats = np.zeros(actions)
        self.explanation: Explanation | None = None
        #: For each rule, the benefit of the doubt: a hope that its losses were bad luck.
        self._benefit = [0.0] * actions
        #: For each pair: the weight of its rule, its own record's part of the forecast, and then
        #: the three parts of its hope that ``_hopes`` gives.
        self._pairs: Floats = np.zeros((5, actions, 0))
        #: For each pair: the hope that lies further on, and the variance of its results.
        self._further: Floats = np.zeros((2, actions, 0))
        #: For each row of experience: the rule for its action, then each action's rule after it.
        self._fits: Indices = np.zeros((1 + actions, 0), np.intp)
        #: What each row was worth in the last sweep.
        self._results: Floats = np.zeros(0)
        #: The experience's time when rows were last matched with rules, and when last swept.
        self._matched = self._swept = 0
        #: The same for the next induction; and this theory's age then, in steps, at the latest.
        self._due_time = self._due_age = 0
        self._age = self._steps_unswept = self._changes = 0
        self._induction: Iterator[None] | None = None

    def update(self, sweep: bool) -> bool:
        """Do one step's share of the work, and say whether that included a sweep."""
        experience = self._experience
        if self._changes != experience.changes:
            # After a change, rules are induced as often as when the theory was new.
            self._changes, self._age, self._due_age = experience.changes, 0, 0
        self._age += 1
        self._steps_unswept += 1
        time = experience.time + len(experience.waiting)
        if time and not self._induction and (time >= self._due_time or self._age >= self._due_age):
            experience.take_in()
            self._schedule()
            if experience.size:
                experience.review()
                self._induction = self._induce()
        elif sweep or self._steps_unswept > min(SWEEP_WAIT * experience.size**0.5, self._age / 2):
            experience.take_in()
            if self.explanation:
                self._sweep()
        if self._induction and next(self._induction, True):
            self._induction = None
        return not self._steps_unswept

    def _schedule(self) -> None:
        """Set when rules are next induced."""
        experience, age = self._experience, self._age
        wait = max(2, int(LEAST_GROWTH * age), min(MOST_GROWTH * age, experience.size - FIRST_ROWS))
        self._due_age = age + min(wait, experience.capacity)
        self._due_time = (MOST_GROWTH + 1) * max(experience.time, FIRST_ROWS)

    def saved(self) -> SavedTheory | None:
        if not (words := self.explanation):
            return None
        worth, chance = tuple(self.worth.tolist()), tuple(self.chance.tolist())
        premises, exceptions = tuple(self.rules.premises), tuple(words.exceptions)
        return SavedTheory(self.goal, premises, worth, chance, exceptions, tuple(words.printed))

    def load(self, saved: SavedTheory, sweeps: int) -> None:
        """Go on with those rules. The sweeps work out each pair's own record again."""
        experience = self._experience
        self.rules, self.worth = RuleList(experience.vocabulary, saved.rules), np.array(saved.worth)
        self._look_ahead()
        self.chance = np.array(saved.chance)
        for _ in range(sweeps):
            self._sweep()
        self.worth = np.array(saved.worth)
        self.explanation = SavedExplanation(experience.vocabulary, self.goal, saved)
        self._age = experience.time
        self._schedule()

    def settle(self, rounds: int) -> None:
        """Catch up with the whole experience at once, which takes longer than a step may."""
        for _ in range(rounds if self._experience.size else 0):
            for _ in range(rounds if self.explanation else 0):
                self._sweep()
            for _ in self._induce():
                pass

    def weigh(self, rules: Sequence[int], situation: int) -> tuple[list[float], list[float]]:
        """Each action's forecast, given the rules that fit; and that forecast with its hope."""
        experience, worth = self._experience, self.worth.item
        if situation < self._pairs.shape[2] and experience.numbered.item(situation) < self._swept:
            weights, owns, *parts = self._pairs[:, :, situation].tolist()
            forecasts = [worth(r) * w + own for r, w, own in zip(rules, weights, owns, strict=True)]
            hopes: Iterator[Sequence[float]] = zip(*parts, strict=True)
        else:
            interest, forecasts = experience.interest(situation).tolist(), list(map(worth, rules))
            hopes = map(self._hopes, interest, interest[len(rules) :], self.trust.tolist())
        level, appeals = min(best := max(forecasts), self.idle), []
        is_usual = best > self.idle - self.scale
        for rule, forecast, (bonus, trust, margin) in zip(rules, forecasts, hopes, strict=True):
            appeal = forecast + bonus + self._benefit[rule]
            if trust and is_usual and forecast < level + margin:
                appeal += trust * (level + margin - forecast)
            appeals.append(appeal)
        return forecasts, appeals

    def _hopes(self, tries: Amount, effect: Amount, trust: Amount) -> tuple[Amount, Amount, Amount]:
        """For an untried pair: a bonus; and a trust that it is worth a margin more than usual."""
        bonus = NOVELTY * self.scale / (1 - self.discount) ** 0.5 / (tries * tries)
        return bonus, trust, OPTIMISM * self.scale * (effect + 1 / tries)

    def _outcomes(self) -> tuple[Flags | Floats, Floats, Floats]:
        """For each row: whether it met the goal, what it earned, and what the sequel counts for."""
        experience = self._experience
        _, rewards, went_on, _ = experience.amounts
        rewarded = rewards > experience.high
        if self.goal == REWARD:
            return rewarded, rewards, self.discount * went_on
        met, (_, after) = np.ones(experience.size), experience.contexts(slice(experience.size))
        for part in self.goal:
            met *= rewarded if part == REWARDED else experience.vocabulary.holds(part, after)
        return met, met, self.discount * went_on * (1 - met)

    def _catch_up(self) -> None:
        """Make room for what is new in the experience, and find the rules that fit it."""
        experience = self._experience
        self._fits = widened(self._fits, experience.size)
        self._pairs = widened(self._pairs, len(experience.numbered), spare=False)
        self._further = widened(self._further, len(experience.numbered), spare=False)
        if len(new := np.flatnonzero(experience.numbered >= self._swept)):
            self._pairs[0][:, new], self._pairs[1][:, new], self._further[:, :, new] = 1, 0, 0
        if len(new := np.flatnonzero(experience.indices[3] >= self._matched)):
            self._file(new, self.rules.firsts(np.concatenate(experience.contexts(new), axis=1)))
        self._matched = self._swept = experience.time
        if self.goal == REWARD:
            self.scale = experience.most - experience.least or 1.0
        # Where all actions vary, novelty never runs out. Until the goal is met, chance does better.
        unknown = (
            experience.most == experience.least if self.goal == REWARD else not self.chance.any()
        )
        self.dither = self.scale * (unknown * (1 - float(experience.regularity.max())) + 1e-9)

    def _file(self, rows: Indices, firsts: Indices) -> None:
        """``firsts`` has the rules that fit before each row's step, and then those after it."""
        self._fits[0, rows] = firsts[self._experience.indices[0, rows], np.arange(len(rows))]
        self._fits[1:, rows] = firsts[:, len(rows) :]

    def _sweep(self) -> None:
        self._catch_up()
        experience, pairs, self._steps_unswept = self._experience, self._pairs, 0
        (actions, before, after, _), (beyond, noise) = experience.indices, self._further
        tries, effect = experience.interests.reshape(2, experience.actions, -1)
        tries = np.maximum(tries, 1)
        pairs[2], pairs[3], pairs[4] = self._hopes(tries, effect, self.trust[:, None])
        pairs[2:4] *= experience.tries == 0
        # The less an action has been tried and the more its results vary, the more it may be worth.
        irregular = experience.variability[:, None]
        pairs[2] += irregular * np.sqrt(noise.max(axis=0) / tries)

        weight, own, bonus, trust, margin = pairs.take(after, axis=2)
        forecasts = self.worth.take(self._fits[1:, : len(after)]) * weight + own
        best = forecasts.max(axis=0)
        hoped = forecasts + bonus + beyond.take(after, axis=1)
        # Optimism has no ground where even the best action is worth far less than the usual, as
        # when every action ends the episode.
        trust *= best > self.idle - self.scale
        hoped += trust * np.maximum(np.minimum(best, self.idle) + margin - forecasts, 0)
        most = hoped.max(axis=0)
        _, earned, sequel = self._outcomes()
        # An action that changed nothing would be chosen again, so it is worth only its own sequel.
        rows = np.flatnonzero(before == after)
        sure, same = self._expect_no_change(rows), actions[rows] * len(after) + rows
        own_best, own_most = best[rows], most[rows]
        own_best += sure * (forecasts.take(same) - own_best)
        own_most += sure * (hoped.take(same) - own_most)
        # For a regular action, or one that is futile here, that is the same reward for ever.
        sure = np.maximum(
            sure * self.trust[actions[rows]], experience.futility(rows) ** TRUST_POWER
        )
        own_best += sure * (earned[rows] / (1 - sequel[rows]) - own_best)
        best[rows], most[rows] = own_best, own_most + sure * (own_best - own_most)
        self._results = earned + sequel * best
        beyond[:] = experience.per_pair(sequel * (most - best))
        pairs[2] += beyond
        self._estimate()

    def _expect_no_change(self, rows: Indices) -> Floats:
        """For rows that stayed in their situation: how surely no sensor was to change, 0 to 1.

        Their rule tells. So does their pair, if the action's results otherwise vary.
        """
        experience = self._experience
        counts, unchanged = experience.amounts[0], experience.amounts[3, rows]
        by_rule, by_pair = (
            np.bincount(groups[rows], counts[rows] * unchanged)[groups[rows]]
            / (np.bincount(groups, counts)[groups[rows]] + doubt)
            for groups, doubt in ((self._fits[0, : len(counts)], FEW), (experience.pairs, 1))
        )
        variability = experience.variability[experience.indices[0, rows]]
        sure: Floats = np.maximum(by_rule, by_pair * variability) ** 2 * unchanged
        return sure

    def _estimate(self) -> None:
        """Set the forecasts to the results."""
        experience, results = self._experience, self._results
        rules, pairs = self._fits[0, : len(results)], experience.pairs
        counts = experience.amounts[0]

        def per_rule(values: Floats) -> Floats:
            return np.bincount(rules, values, len(self.rules.premises))

        # A rule is meant for situations yet to come, so repeats of one pair count for less.
        tries = np.maximum(experience.tries.take(pairs), 1)
        weights: Floats = counts / np.sqrt(tries)
        cases = per_rule(weights) + 1e-9
        # A rule that has lost its cases is worth what its action is; an untried action, the most.
        sums, of_action = per_rule(weights * results), self.rules.actions
        usual = (np.bincount(of_action, sums) + 1e-6 * results.max()) / (
            np.bincount(of_action, cases) + 1e-6
        )
        self.worth = (sums + 1e-9 * usual[of_action]) / cases
        errors = results - self.worth[rules]
        bias = experience.per_pair(errors)
        scatter = errors - bias.take(pairs)
        # Noise is how results vary within a pair. With few repeats, the action's record tells.
        prior = per_rule(weights * errors * errors) / cases
        prior *= experience.variability[self.rules.actions]
        repeats = per_rule(counts - counts / tries)
        noise = (per_rule(counts * scatter * scatter) + prior) / (repeats + 1)
        # Where nothing has ever varied there is none, however much the rules for a pair disagree.
        noise *= experience.variability.any()
        self._further[1] = experience.per_pair(noise[rules])
        # This is James and Stein's shrinkage of the pair's own mean toward its rule.
        evidence = experience.tries * bias * bias
        self._pairs[0] = np.minimum(1, (self._further[1] + 1e-300) / (evidence + 1e-300))
        self._pairs[1] = experience.per_pair(results) * (1 - self._pairs[0])
        # A loss in few cases may be bad luck. Until there are enough, it may as well be a gain.
        support, due = per_rule(counts), RETRY * experience.doubt**0.5
        is_doubted = support + 1 <= due * math.log(experience.time)
        is_doubted |= np.bincount(of_action, support)[of_action] + 1 <= due * experience.time**0.5
        loss = experience.usual - per_rule(counts * experience.amounts[1]) / np.maximum(support, 1)
        is_doubted &= (loss > 0) & (support > 0) & (self.goal == REWARD)
        self._benefit = (2 * loss * is_doubted).tolist()

    def _look_ahead(self) -> None:
        """Set the discount and the trust to what the experience now allows."""
        experience = self._experience
        horizon = 2 + HORIZON * experience.time**0.5
        self.discount = min(self._final_discount, 1 - 1 / horizon)
        self.trust = experience.regularity**TRUST_POWER
        if self.goal == REWARD:
            # Every forecast has the usual reward in it for as far ahead as the theory sees.
            idle = experience.usual / (1 - self.discount)
            self.worth = self.worth + idle - self.idle
            self._pairs[1] += (idle - self.idle) * (1 - self._pairs[0])
            self.idle = idle

    def _induce(self) -> Iterator[None]:
        """Replace the rules. With much experience this pauses, and goes on in the next step."""
        experience = self._experience
        self._look_ahead()
        self._sweep()
        time, rows = experience.time, np.flatnonzero(experience.amounts[0])
        before, after = experience.contexts(rows)
        (actions, situations), counts = experience.indices[:2, rows], experience.amounts[0, rows]
        met, results = self._outcomes()[0][rows], self._results[rows]
        weights = counts / np.sqrt(experience.tries[actions, situations])
        if is_long := before.size > FIELDS_PER_STEP / 5:
            yield
        rules = yield from induce(
            experience.vocabulary, Cases(before, actions, results, weights), self._critical
        )
        firsts = yield from rules.firsts_in_steps(np.concatenate([before, after], axis=1))
        if is_long:
            yield
        if experience.time != time:
            self._sweep()
        # Rows that came meanwhile are matched again, and those that went count for nothing.
        self.rules, self._matched, self._fits[:] = rules, time, 0
        self._file(rows, firsts)
        self._catch_up()
        self._estimate()
        firsts, nexts = np.split(firsts, 2, axis=1)
        weight, own = self._pairs[:2].take(situations, axis=2)
        forecasts = self.worth[firsts] * weight + own
        fits = firsts[actions, np.arange(len(rows))]
        cases = np.bincount(fits, counts, len(rules.premises))
        self.chance = np.bincount(fits, counts * met, len(cases)) / np.maximum(cases, 1)
        steps = before, after, actions, counts, met, firsts, nexts, forecasts
        self.explanation = InducedExplanation(
            experience.vocabulary, self.goal, rules, self.worth, *steps
        )
        self._sweep()
