"""The learner: one table of experience, and a theory drawn from it for each goal."""

import base64
import json
import zlib
from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from statistics import NormalDist
from typing import Any, NamedTuple

from swarm_spi.learning.fs.experience import Experience, Floats
from swarm_spi.learning.fs.explanation import Explanation
from swarm_spi.learning.fs.habits import Habits
from swarm_spi.learning.fs.predicates import REWARD, Conjunction
from swarm_spi.learning.fs.records import as_recorded, format_for
from swarm_spi.learning.fs.saving import Saved
from swarm_spi.learning.fs.theory import FEW, Theory
from swarm_spi.learning.learner import (
    LARGEST_NUMBER,
    Learner,
    Observation,
    Rule,
    Spaces,
)
from swarm_spi.learning.rulebook import main_rules, superiors
from swarm_spi.settings import setting
from swarm_spi.settings.schema import build

#: ``give`` hands over at most this many experiences.
OUTBOX = 64
#: From this regularity, an action's new result is swept before the robot next chooses there.
REGULAR = 0.9
#: A theory that was not saved is induced this many times, with as many sweeps in between.
LOADING_ROUNDS = 8


@dataclass(frozen=True)
class FSSettings:
    discount: float = setting(
        0.95, "What each step leaves of a forecast.", exclusiveMinimum=0, exclusiveMaximum=1
    )
    memory: int = setting(1, "How many steps back a condition may look.", minimum=0, maximum=8)
    window: int = setting(
        2048, "How many distinct steps are kept, for each action.", minimum=16, maximum=100_000
    )
    significance: float = setting(
        0.1,
        "The level of the test for a new condition. It tightens as cases accumulate.",
        exclusiveMinimum=0,
        maximum=1,
    )


class _Decision(NamedTuple):
    """All that went into the last action, to tell afterwards which rule it followed."""

    explanation: Explanation | None
    worth: Floats
    rules: Sequence[int]
    forecasts: Sequence[float]
    allowed: Sequence[int]
    context: tuple[int, ...]
    action: int

    def rule(self) -> Rule | None:
        explanation, worth, rules, forecasts, allowed, context, action = self
        if not explanation or forecasts[action] < max(forecasts[other] for other in allowed):
            return None
        if worth[rules[action]] < max(worth[rules[other]] for other in allowed):
            return explanation.exception(context, action, forecasts[action])
        return explanation.rule(rules[action], worth.item(rules[action]))


class FS(Learner):
    """The ``Learner`` that ``make_learner("fs", ...)`` makes. Its ``step`` is ``sense`` and then
    ``act``. Call those yourself to pursue some other goal.

    A goal is what ``vocabulary.parse`` makes of a text such as ``has_pill and food ahead``.
    ``forecast`` and ``chance`` are part of deciding: like ``act``, they keep the rules that they
    induce. The methods that describe the learner change nothing.
    """

    Settings = FSSettings
    settings: FSSettings

    def __init__(self, spaces: Spaces, settings: FSSettings, seed: int) -> None:
        super().__init__(spaces, settings, seed)
        self._format = format_for(spaces, settings.memory)
        #: Its ``parse`` turns words, such as ``food ahead``, into a goal.
        self.vocabulary = self._format.vocabulary
        self._seed = self.random.getrandbits(32)
        self._outbox: deque[bytes] = deque(maxlen=OUTBOX)
        self._start(Experience(self._format, settings.window, self._seed))

    def _start(self, experience: Experience) -> None:
        self.experience = experience
        self._habits = Habits(experience)
        self._theories: dict[Conjunction, Theory] = {}
        self._goal = REWARD
        self._context = (0,) * len(self.vocabulary.sizes)
        #: The action whose result is awaited, and how the last one was chosen.
        self._action: int | None = None
        self._decision: _Decision | None = None
        #: For each goal whose theory has had this step's update, the rules that fit now.
        self._fitting: dict[Conjunction, list[int]] = {}
        #: Situations with results that the last sweep has not seen, and that would matter.
        self._unswept: set[int] = set()

    def step(self, observation: Observation, reward: float) -> int:
        self.sense(observation, reward)
        return self.act()

    def end_episode(self, observation: Observation, reward: float) -> None:
        self.sense(observation, reward, ended=True)

    def cut_episode(self, observation: Observation, reward: float) -> None:
        self.sense(observation, reward)

    def sense(self, observation: Observation, reward: float, ended: bool = False) -> None:
        """Take in a percept, and learn from it if it follows an ``act``."""
        self.spaces.check(observation, reward)
        if abs(reward) > LARGEST_NUMBER:
            raise ValueError(f"the reward must be within ±{LARGEST_NUMBER:.1e}, not {reward}")
        experience, sensed = self.experience, self.vocabulary.fields(observation)
        before, action, self._action = experience.present, self._action, None
        experience.present, self._fitting = experience.situation(sensed), {}
        if action is None:
            self._context, self._decision = sensed + (0, *sensed) * self.settings.memory, None
            self._habits.begin_attempt(afresh=True)
            return
        fields = (*sensed, action + 1, *self._context)
        self._context = fields[: len(self._context)]
        tries, stayed = experience.tries.item(action, before), before == experience.present
        if tries < 2 * FEW if stayed else tries < FEW and experience.regularity[action] >= REGULAR:
            self._unswept.add(before)
        rewarded = (reward and as_recorded(reward)) > min(experience.usual, experience.high)
        success = self.vocabulary.meets(self._goal, sensed, rewarded)
        self._habits.note(before, action, experience.present, success)
        self._outbox.append(record := self._format.pack(fields, reward, ended))
        experience.add([record])

    def act(self, goal: Conjunction = REWARD, barred: frozenset[int] = frozenset()) -> int:
        """The next action toward the goal. It is none of ``barred``, unless all of them are."""
        theory, situation, random = self._theory(goal), self.experience.present, self.random.random
        if goal != self._goal:
            self._habits.begin_attempt()
        forecasts, appeals = theory.weigh(rules := self._fitting[goal], situation)
        allowed: Sequence[int] = range(len(appeals))
        if barred and (left := [action for action in allowed if action not in barred]):
            allowed = left
        self._habits.adjust(situation, appeals, allowed, max(forecasts), theory)
        action = max(allowed, key=lambda each: appeals[each] + theory.dither * random())
        self._goal, self._action = goal, action
        self._decision = _Decision(
            theory.explanation, theory.worth, rules, forecasts, allowed, self._context, action
        )
        return action

    def forecast(self, goal: Conjunction) -> float:
        """The chance of reaching the goal from here, discounted for each step that it takes."""
        if self.vocabulary.meets(goal, self._context):
            return 1.0
        theory = self._theory(goal)
        return _prospect(theory, max(theory.weigh(self._fitting[goal], self.experience.present)[0]))

    def chance(self, goal: Conjunction, action: int) -> float:
        """The probability that this one action, taken now, reaches the goal."""
        return float(self._theory(goal).chance[self._fitting[goal][action]])

    def pursuit(self) -> tuple[str, float]:
        """The sub-goal that the last action served, and the forecast for the top goal."""
        rule = self.last_rule()
        decision = self._decision
        prospect = (
            _prospect(self._theories[self._goal], max(decision.forecasts)) if decision else 0.0
        )
        return rule.goal if rule else self.vocabulary.text(self._goal), prospect

    def goals(self) -> dict[str, tuple[str, ...]]:
        """The hierarchy discovered under the reward: each goal's sub-goals, superiors first."""
        rules = main_rules(self.rules(REWARD))
        top, served = self.vocabulary.text(REWARD), superiors(rules)
        return {
            goal: tuple(g for g, above in served.items() if g != top and (above or top) == goal)
            for goal in dict.fromkeys([top, *served])
        }

    def rules(self, goal: Conjunction | None = None) -> list[Rule]:
        """The rules for a goal, by default the one last pursued."""
        goal = goal or self._goal
        if not (theory := self._theories.get(goal)):
            (theory := self._new_theory(goal)).settle(LOADING_ROUNDS // 2)
        return theory.explanation.rules(theory.worth) if theory.explanation else []

    def last_rule(self) -> Rule | None:
        return self._decision.rule() if self._decision else None

    def state(self) -> dict[str, Any]:
        counted, length = self.experience.counted(), self._format.length
        records = [record for record in counted if len(record) == length]
        endings = [record for record in counted if len(record) > length]
        theories = [saved for theory in self._theories.values() if (saved := theory.saved())]
        return {
            "memory": self.settings.memory,
            "records": base64.b64encode(b"".join(records)).decode(),
            "endings": base64.b64encode(b"".join(endings)).decode(),
            "counts": [counted[record] for record in records + endings],
            "theories": json.loads(json.dumps(theories, default=asdict)),
        }

    def restore(self, state: Mapping[str, Any]) -> None:
        saved, length = build(Saved, state), self._format.length
        if saved.memory != (memory := self.settings.memory):
            raise ValueError(f"it was learned with memory {saved.memory}, not {memory}")
        records: list[bytes] = []
        for text, size in (saved.records, length), (saved.endings, length + 1):
            joined = base64.b64decode(text, validate=True)
            records += [joined[start : start + size] for start in range(0, len(joined), size)]
        counts = saved.counts or [1] * len(records)
        if (
            not all(map(self._format.has_shape, records))
            or not self._format.unpack(records).sound.all()
        ):
            raise ValueError("a record is malformed")
        if len(counts) != len(records) or not all(0 < count < 2**40 for count in counts):
            raise ValueError("the counts of the records are malformed")
        for theory in saved.theories:
            theory.check(self.vocabulary)
        self._start(experience := Experience(self._format, self.settings.window, self._seed))
        if records:
            experience.count(records, counts)
            experience.review()
            for theory in saved.theories:
                goal = theory.conjunction
                self._theories[goal] = self._new_theory(goal)
                self._theories[goal].load(theory, LOADING_ROUNDS**2)
        if not self._theories:
            self._theories[REWARD] = self._new_theory(REWARD)
            self._theories[REWARD].settle(LOADING_ROUNDS)

    @property
    def signature(self) -> int:
        return zlib.crc32(ascii(("fs", self.spaces, self.settings.memory)).encode())

    def give(self) -> list[bytes]:
        experiences = list(self._outbox)
        self._outbox.clear()
        return experiences

    def take(self, experiences: Sequence[bytes]) -> None:
        self.experience.add(experiences)

    def _new_theory(self, goal: Conjunction) -> Theory:
        critical = NormalDist().inv_cdf(self.settings.significance / 2) ** 2
        return Theory(self.experience, goal, self.settings.discount, critical)

    def _theory(self, goal: Conjunction) -> Theory:
        """The goal's theory, with this step's work done."""
        if goal not in self._theories:
            self._theories[goal] = self._new_theory(goal)
        theory = self._theories[goal]
        if goal not in self._fitting:
            if theory.update(goal == self._goal and self.experience.present in self._unswept):
                self._unswept.clear()
            self._fitting[goal] = theory.rules.first(self._context)
        return theory


def _prospect(theory: Theory, worth: float) -> float:
    """A forecast from 0 to 1. For the reward, 1 is what the best rule forecasts."""
    if theory.goal != REWARD:
        return float(theory.discount * worth)
    best = max(theory.worth.tolist()) - theory.idle
    return min(max(float(worth - theory.idle) / best, 0.0), 1.0) if best > 0 else 0.0
