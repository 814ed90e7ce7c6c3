"""The default controller: a learner chooses each step, and shares its experience along the tree."""

import random
from collections.abc import Mapping, Sequence
from copy import deepcopy
from typing import Any

from swarm_spi.comms.service import Service
from swarm_spi.control import Controller, GoTo, Move, Percept, RobotView
from swarm_spi.control.controller import action_of
from swarm_spi.hierarchy import Member
from swarm_spi.learning import Learner, Rule, SharesExperience
from swarm_spi.learning.baselines import Scripted
from swarm_spi.learning.sharing import ExperienceGossip
from swarm_spi.scenario import Scenario
from swarm_spi.tasks import STAY


class LearnerController(Controller):
    def __init__(self, scenario: Scenario, learner: Learner) -> None:
        self.learner = learner
        self._scenario = scenario
        self._gossip: ExperienceGossip | None = None

    def step(self, robot: RobotView) -> Move | GoTo | None:
        if not (robot.ready and (percept := robot.percept)):
            return None
        if self._gossip:
            self._gossip.feed()
        action = STAY
        if percept.terminated or percept.truncated:
            self.end_episode(percept)
        else:
            action = self.decide(percept)
        if self._gossip:
            self._gossip.collect()
        return Move(action)

    def decide(self, percept: Percept) -> int:
        action = self.learner.step(percept.observation, percept.reward)
        return action_of(Move(action), self._scenario.spaces, self.learner.step)

    def end_episode(self, percept: Percept) -> None:
        end = self.learner.end_episode if percept.terminated else self.learner.cut_episode
        end(percept.observation, percept.reward)

    def save_state(self) -> dict[str, Any]:
        return self.learner.state()

    def load_state(self, state: Mapping[str, Any]) -> None:
        self.learner.restore(state)

    def list_rules(self) -> list[Rule]:
        return self.learner.rules()

    def status_fields(self) -> dict[str, Any]:
        name, (subgoal, forecast) = self._scenario.learner.name, self.learner.pursuit()
        unheld = self._scenario.roles and self._scenario.hierarchy
        return {
            "learner": name,
            "subgoal": subgoal,
            "forecast": forecast,
            "last_rule": str(self.learner.last_rule() or ""),
            "problems": [f"takes no role: roles need the learner fs, not {name}"] * bool(unheld),
        }

    def make_services(self, member: Member) -> Sequence[Service[Any]]:
        if self._scenario.learner.share and isinstance(self.learner, SharesExperience):
            self._gossip = ExperienceGossip(self.learner, member, self._scenario.radio.rate)
        return [self._gossip] if self._gossip else []


def learner_for(scenario: Scenario, rng: random.Random) -> LearnerController:
    return LearnerController(scenario, make_learner(scenario, rng))


def make_learner(scenario: Scenario, rng: random.Random) -> Learner:
    choice = scenario.learner
    if choice.cls:
        return choice.cls(scenario.spaces, deepcopy(choice.settings), rng.getrandbits(32))
    policy = scenario.task.script(rng) if choice.name == "scripted" else lambda _: STAY
    return Scripted(scenario.spaces, policy)
