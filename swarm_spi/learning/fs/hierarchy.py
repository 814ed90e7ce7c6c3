"""The functional systems under one goal on one body."""

from collections.abc import Sequence
from dataclasses import dataclass

from swarm_spi.learning.fs.acceptor import Acceptor
from swarm_spi.learning.fs.goals import Outline
from swarm_spi.learning.fs.predicates import Conjunction
from swarm_spi.learning.fs.system import Body, FunctionalSystem, Regularity


@dataclass(slots=True)
class _Book:
    acceptor: Acceptor
    rules: Sequence[Regularity] = ()

    def review(self, rule: Regularity, achieved: bool) -> None:
        self.acceptor.compare(rule, achieved)
        rule.trials += 1
        rule.hits += achieved


class Hierarchy:
    """Pursues its top goal again and again, while the rules and sub-goals under it change."""

    def __init__(self, goal: Conjunction, acceptor: Acceptor, body: Body, patience: int) -> None:
        self.outline: Outline = {goal: []}
        #: The revision of the theory from which the outline was drawn.
        self.revision = -1
        self._books: dict[Conjunction, _Book] = {}
        self._systems: dict[Conjunction, FunctionalSystem] = {}
        self._acceptor = acceptor
        self._body = body
        self._patience = patience
        self._request = 0
        self._worked = -1
        self.root = self._system(goal)

    def adopt(self, outline: Outline, revision: int) -> None:
        for rules in self.outline.values():
            for rule in rules:
                rule.promise = 0.0
        relevant: dict[Conjunction, Conjunction] = {}
        for goal, rules in reversed(outline.items()):
            predicates = 0
            for rule in rules:
                predicates |= rule.conditions
                for subgoal in rule.subgoals:
                    predicates |= subgoal | relevant[subgoal]
            relevant[goal] = predicates
            self._system(goal).depend_on(predicates)
            self._books[goal].rules = rules
        self.outline, self.revision = outline, revision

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
            book = self._books[goal] = _Book(self._acceptor)
            systems = self._systems
            systems[goal] = FunctionalSystem(goal, book, systems, self._body, self._patience)
        return self._systems[goal]
