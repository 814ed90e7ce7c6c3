"""The functional systems under one goal on one body, and the checking of their results."""

import math

from swarm_spi.learning.fs.goals import Outline
from swarm_spi.learning.fs.predicates import Conjunction
from swarm_spi.learning.fs.system import Body, FunctionalSystem, Regularity
from swarm_spi.learning.fs.theory import Theory

#: Surprise is in nats. This much, and a little more for a well-tried rule, casts doubt on it.
DOUBT, DOUBT_PER_LOG_TRIALS = 3.0, 0.3


class _Book:
    """One system's rules. A run of failures too long for their odds has them induced again."""

    def __init__(self, theory: Theory) -> None:
        self.rules: list[Regularity] = []
        self._theory = theory
        self._surprise = [0.0] * len(theory.evidence)

    def review(self, rule: Regularity, achieved: bool) -> None:
        action, expected = rule.actions[-1], (rule.hits + 0.5) / (rule.trials + 1)
        rule.trials += 1
        rule.hits += achieved
        surprise = 0.0 if achieved else self._surprise[action] - math.log(1 - expected)
        if surprise > DOUBT * (1 + DOUBT_PER_LOG_TRIALS * math.log(rule.trials)):
            surprise = 0.0
            self._theory.doubt(rule.goal, action)
        self._surprise[action] = surprise
        self._theory.check(action, expected, achieved)


class Hierarchy:
    """Pursues its top goal again and again, while the rules and sub-goals under it change."""

    def __init__(self, goal: Conjunction, theory: Theory, body: Body, patience: int) -> None:
        self.outline: Outline = {goal: []}
        #: The revision of the theory from which the outline was drawn.
        self.revision = -1
        self._books: dict[Conjunction, _Book] = {}
        self._systems: dict[Conjunction, FunctionalSystem] = {}
        self._theory = theory
        self._body = body
        self._patience = patience
        self._request = 0
        self._worked = -1
        self.root = self._system(goal)

    def adopt(self, outline: Outline) -> None:
        for rules in self.outline.values():
            for rule in rules:
                rule.promise = 0.0
        for goal, rules in outline.items():
            self._system(goal)
            self._books[goal].rules = rules
        self.outline, self.revision = outline, self._theory.revision

    def work(self) -> bool:
        """Put this step's choice in the body. Return whether the goal had to be given up."""
        body, root = self._body, self.root
        result = root.result(self._request) if self._worked == body.time - 1 else True
        self._worked = body.time
        if result is not None:
            self._request += 1
            root.pursue(self._request)
            body.choice = None
            if result:
                root.result(self._request)
        return result is False

    def _system(self, goal: Conjunction) -> FunctionalSystem:
        if goal not in self._systems:
            book = self._books[goal] = _Book(self._theory)
            systems = self._systems
            systems[goal] = FunctionalSystem(goal, book, systems, self._body, self._patience)
        return self._systems[goal]
