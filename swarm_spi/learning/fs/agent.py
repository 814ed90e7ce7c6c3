"""The learner: one body, one theory, and a hierarchy of functional systems for each goal."""

import random
import zlib
from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from operator import getitem
from typing import Any

from swarm_spi.learning.fs import saving
from swarm_spi.learning.fs.curiosity import Curiosity
from swarm_spi.learning.fs.goals import discover
from swarm_spi.learning.fs.hierarchy import Hierarchy
from swarm_spi.learning.fs.predicates import NO_CHANGE, PENALTY, REWARD, Conjunction, Vocabulary
from swarm_spi.learning.fs.records import LARGEST_REWARD
from swarm_spi.learning.fs.system import Body, FunctionalSystem, Regularity
from swarm_spi.learning.fs.theory import Theory
from swarm_spi.learning.learner import Learner, Observation, Rule, Spaces
from swarm_spi.settings import setting

#: ``give`` hands over at most this many experiences.
OUTBOX = 64
#: A plan that is as good as a sure one of this many steps is not given up for curiosity.
CURIOUS_BEYOND = 3
#: Until an action has this many records, a reward that no rule foretold is explained at once.
YOUNG = 100
#: An action that changes nothing this often is not taken.
FUTILE = 0.7


@dataclass(frozen=True)
class FSSettings:
    discount: float = setting(
        0.5, "What each step leaves of a forecast.", exclusiveMinimum=0, exclusiveMaximum=1
    )
    patience: int = setting(10, "Steps without progress before a goal is given up.", minimum=1)
    memory: int = setting(1, "How many steps back a condition may look.", minimum=0, maximum=8)
    window: int = setting(
        1024, "How many of each action's latest results are kept.", minimum=16, maximum=100_000
    )
    significance: float = setting(
        0.3,
        "The level of Fisher's test for a new condition. It tightens as cases accumulate.",
        exclusiveMinimum=0,
        maximum=1,
    )


class FS(Learner):
    """``step`` is ``perceive``, then the pursuit of the reward, then ``act``.

    To pursue something else, call ``perceive``, poll the ``result`` of any ``system`` or of a
    ``FunctionalSystem`` of your own on ``body``, and call ``act``.
    """

    def __init__(self, spaces: Spaces, settings: FSSettings, seed: int) -> None:
        self.spaces = spaces
        self.settings = settings
        self.vocabulary = vocabulary = Vocabulary(spaces, settings.memory)
        self.body = Body()
        self._random = random.Random(seed)
        self._theory = Theory(vocabulary, settings.window, settings.significance)
        self._curiosity = Curiosity(vocabulary)
        self._hierarchies: dict[Conjunction, Hierarchy] = {}
        self._bars: list[Regularity] = []
        self._outbox: deque[bytes] = deque(maxlen=OUTBOX)
        self._request = 0
        # One look-up per sensor gives a value's predicate and, above it, its field of a record.
        self._codes = [
            {value: bit | value << (shift + vocabulary.size) for value, bit in enumerate(bits)}
            for bits, shift in zip(vocabulary.readings, self._theory.format.shifts, strict=True)
        ]
        #: The present observation as predicates and as fields; then the past in the same forms.
        self._sensed = self._packed = self._remembered = self._trail = 0
        self._action: int | None = None
        self._top = self.system(REWARD)

    def step(self, observation: Observation, reward: float) -> int:
        self.perceive(observation, reward)
        result = self._top.result(self._request)
        if result is not None:
            self._request += 1
            self._top.pursue(self._request)
            self.body.choice = None
            if result or self._action is None:
                self._top.result(self._request)
        return self.act(self._top.forecast())

    def end_episode(self, observation: Observation, reward: float) -> None:
        self.perceive(observation, reward)
        self._top.result(self._request)
        self._request += 1
        self._action = self.body.followed = None
        self._remembered = self._trail = 0

    def system(self, goal: Conjunction) -> FunctionalSystem:
        """The system that pursues a goal from ``vocabulary.parse`` with this body."""
        if goal not in self._hierarchies:
            hierarchy = Hierarchy(goal, self._theory, self.body, self.settings.patience)
            hierarchy.adopt(discover(self._theory, goal, self.settings.discount))
            self._hierarchies[goal] = hierarchy
        return self._hierarchies[goal].root

    def perceive(self, observation: Observation, reward: float) -> None:
        """Learn from the last action's result, and begin a step."""
        vocabulary, theory, body = self.vocabulary, self._theory, self.body
        self._packed, self._sensed = divmod(self._encode(observation, reward), 1 << vocabulary.size)
        rewarded = False
        if (action := self._action) is not None:
            record = theory.format.pack(self._trail, self._packed, reward)
            theory.add(action, record)
            self._outbox.append(record)
            rewarded = reward > theory.usual
            foretold = body.followed and body.followed.goal & REWARD
            if rewarded and not foretold and len(theory.evidence[action].records) < YOUNG:
                theory.doubt(REWARD, action)
        if theory.due:
            self._revise()
        body.time += 1
        body.choice = None
        body.situation = situation = vocabulary.situation(
            self._sensed | self._remembered | rewarded
        )
        barred = {
            bar.actions[0] for bar in self._bars if situation & bar.conditions == bar.conditions
        }
        body.barred = frozenset(barred if len(barred) < len(theory.evidence) else ())

    def act(self, forecast: float) -> int:
        """End the step with the action that a system chose, or with an experiment.

        ``forecast`` is that of the goal being pursued: the lower, the more room for curiosity.
        """
        body = self.body
        rule, action = body.choice or (None, None)
        far = forecast < self.settings.discount**CURIOUS_BEYOND
        if not rule or far or 2 * rule.hits < rule.trials:
            novelty = self._curiosity.novelty(self._sensed)
            allowed = [a for a in range(len(novelty)) if a not in body.barred]
            most = max(novelty[a] for a in allowed)
            if action is None or novelty[action] < most / 10:
                options = [a for a in allowed if novelty[a] == most]
                if not most and body.followed and self._action in options and len(options) > 1:
                    options.remove(self._action)
                rule, action = None, self._random.choice(options)
        assert action is not None
        self._curiosity.note(action, self._sensed)
        body.followed, self._action = rule, action
        self._trail = self._theory.format.extend(self._trail, self._packed, action)
        self._remembered = self.vocabulary.aged(self._sensed | self._remembered, action)
        return action

    def goals(self) -> dict[str, tuple[str, ...]]:
        """The discovered hierarchy: each goal and its sub-goals, superiors first."""
        text = self.vocabulary.text
        return {
            text(goal): tuple(dict.fromkeys(text(s) for rule in rules for s in rule.subgoals))
            for goal, rules in self._hierarchies[REWARD].outline.items()
        }

    def rules(self) -> list[Rule]:
        outlines = (hierarchy.outline for hierarchy in self._hierarchies.values())
        rules = [rule for outline in outlines for rules in outline.values() for rule in rules]
        return list(dict.fromkeys(map(self.describe, rules + self._bars)))

    def last_rule(self) -> Rule | None:
        return self.describe(self.body.followed) if self.body.followed else None

    def describe(self, rule: Regularity) -> Rule:
        return Rule(
            self.vocabulary.names(rule.conditions),
            tuple(map(self.vocabulary.text, rule.subgoals)),
            tuple(self.spaces.actions[action] for action in rule.actions),
            self.vocabulary.text(rule.goal),
            rule.hits / max(rule.trials, 1),
            rule.trials,
        )

    def state(self) -> dict[str, Any]:
        rules = [rule for rules in self._hierarchies[REWARD].outline.values() for rule in rules]
        return saving.dump(self._theory, rules + self._bars)

    def restore(self, state: Mapping[str, Any]) -> None:
        theory = Theory(self.vocabulary, self.settings.window, self.settings.significance)
        outline, bars = saving.load(state, theory)
        vars(self._theory).update(vars(theory))
        self._curiosity = Curiosity(self.vocabulary)
        self._revise()
        self._hierarchies[REWARD].adopt(outline)
        self._bars = bars
        self._action = self.body.followed = None
        self._remembered = self._trail = 0

    @property
    def signature(self) -> int:
        return zlib.crc32(ascii(("fs", self.spaces, self.settings.memory)).encode())

    def give(self) -> list[bytes]:
        experiences = list(self._outbox)
        self._outbox.clear()
        return experiences

    def take(self, experiences: Sequence[bytes]) -> None:
        theory = self._theory
        for record in experiences:
            if (action := theory.format.action(record)) is not None:
                theory.add(action, record)

    def _encode(self, observation: Observation, reward: float) -> int:
        try:
            if len(observation) == len(self._codes) and abs(reward) <= LARGEST_REWARD:
                return sum(map(getitem, self._codes, observation))
        except KeyError:
            pass
        self.spaces.check(observation, reward)
        raise ValueError(f"the reward must be within ±{LARGEST_REWARD:.1e}, not {reward}")

    def _revise(self) -> None:
        theory = self._theory
        theory.update()
        for action, evidence in enumerate(theory.evidence):
            self._curiosity.count_in(action, evidence)
        for goal, hierarchy in self._hierarchies.items():
            hierarchy.adopt(discover(theory, goal, self.settings.discount))
        self._bars = [
            Regularity(f.conditions, (), (f.action,), goal, f.hits, f.trials, f.chance)
            for goal in (PENALTY, NO_CHANGE)
            for f in theory.findings(goal)
            if f.hits / (f.trials + 1) >= FUTILE
        ]
