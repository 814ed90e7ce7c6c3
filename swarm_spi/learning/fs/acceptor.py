"""The acceptor of results: it compares what an action brought with what its rule foretold.

Surprise is measured in nats. A little has the rule induced again, more calls for an experiment,
and much shows that the world has changed.
"""

import math
from dataclasses import dataclass

from swarm_spi.learning.fs.predicates import Conjunction
from swarm_spi.learning.fs.system import Body, Regularity
from swarm_spi.learning.fs.theory import Theory

#: A run of failures this surprising casts doubt on a rule: one on a guess, many on a long shot.
DOUBT_PER_LOG_TRIALS = 1.2
#: Only the failures of rules at least this probable raise an alarm.
RELIABLE = 0.75
#: One failure adds at most this much to it, and one success takes back this much.
SHOCK, REASSURANCE = 3.0, 2.0
#: This much calls for an experiment, which parts robots that move as one and rob each other.
STARTLING = 4.0
#: With this much in spite of the experiments, the action's older records are forgotten.
CHANGED = 15.0
#: Steps enough to turn round and lose sight of the place.
LONGEST_BACK_OFF = 5


@dataclass(slots=True)
class _Alarm:
    """The failures of one action's reliable rules, less its successes."""

    #: The action's total of records before the first of them.
    since: int
    surprise: float = 0.0


class Acceptor:
    def __init__(self, theory: Theory, body: Body) -> None:
        #: Until this time, results call for experiments in place of the rules.
        self.restless_until = 0
        self._theory = theory
        self._body = body
        #: The surprise at failures in a row, by goal and action.
        self._runs: dict[tuple[Conjunction, int], float] = {}
        #: The same for failures that left the premise true, by goal.
        self._blocked: dict[Conjunction, float] = {}
        self._alarms: dict[int, _Alarm] = {}

    def compare(self, rule: Regularity, achieved: bool) -> None:
        action, expected = rule.actions[-1], (rule.hits + 0.5) / (rule.trials + 1)
        run = self._runs.pop((rule.goal, action), 0.0)
        if achieved:
            self._blocked.pop(rule.goal, None)
            if self._alarms and expected >= RELIABLE:
                self._reassure(action)
            return
        surprise = -math.log1p(-expected)
        if run + surprise > DOUBT_PER_LOG_TRIALS * math.log1p(rule.trials):
            self._theory.doubt(rule.goal, action)
        else:
            self._runs[rule.goal, action] = run + surprise
        premise = rule.conditions | sum(rule.subgoals)
        if self._body.situation & premise == premise:
            if not rule.is_long_shot:
                self._back_off(rule.goal, min(surprise, SHOCK))
        elif expected >= RELIABLE:
            self._alarm(action, min(surprise, SHOCK))

    def _back_off(self, goal: Conjunction, shock: float) -> None:
        """Something is in the way, such as another robot. Leave it for longer each time."""
        blocked = self._blocked[goal] = self._blocked.get(goal, 0.0) + shock
        if blocked >= STARTLING:
            self.restless_until = self._body.time + min(LONGEST_BACK_OFF, int(blocked / 2))

    def _reassure(self, action: int) -> None:
        if alarm := self._alarms.get(action):
            alarm.surprise -= REASSURANCE
            if alarm.surprise <= 0:
                del self._alarms[action]

    def _alarm(self, action: int, shock: float) -> None:
        alarm = self._alarms.setdefault(action, _Alarm(self._theory.evidence[action].total - 1))
        alarm.surprise += shock
        if alarm.surprise >= STARTLING:
            self.restless_until = self._body.time + 1
        if alarm.surprise >= CHANGED:
            self._theory.forget(action, self._alarms.pop(action).since)
