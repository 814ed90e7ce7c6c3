"""One robot's mind: its learner and its place in the hierarchy.

It has no ROS, sockets or clock. Percepts, ticks and neighbours' packets go in; actions and packets
come out. The same object runs in a simulation, in Gazebo and on a real robot.
"""

import random
from dataclasses import asdict, replace
from pathlib import Path

from swarm_spi import storage
from swarm_spi.errors import SwarmError
from swarm_spi.geometry import Pose
from swarm_spi.hierarchy import Member, State
from swarm_spi.learning import Learner, Spaces
from swarm_spi.learning.baselines import Scripted
from swarm_spi.learning.catalogue import LEARNERS
from swarm_spi.learning.learner import Observation
from swarm_spi.packet import PROTOCOL, Packet
from swarm_spi.scenario import RobotSpec, Scenario
from swarm_spi.status import Status

#: The action of a robot that has no learner.
STAY = -1


class Robot:
    def __init__(self, scenario: Scenario, spec: RobotSpec, boot: int) -> None:
        """``boot`` is a random 32-bit number that tells this life from the robot's others."""
        self.scenario = scenario
        self.id = spec.id
        self.name = spec.name
        #: Kept up to date by the body. Until it is known, the robot cannot use the radio.
        self.pose: Pose | None = spec.start
        self.steps = 0
        self.reward = 0.0
        self.spaces = Spaces.of(scenario.task.sensors, scenario.task.actions)
        self.learner = self._make_learner(random.Random(f"{scenario.seed} learner {spec.id}"))
        tree = scenario.tree
        self.member = Member(spec.id, tree, boot=boot, lead=spec.lead) if tree else None

    def step(self, observation: Observation, reward: float) -> int:
        """The next action. ``reward`` is what the previous one earned."""
        self.steps += 1
        self.reward += reward
        return self.learner.step(observation, reward) if self.learner else STAY

    def receive(self, packet: Packet) -> None:
        if self.member and packet.beacon:
            self.member.receive(packet.beacon)

    def tick(self, elapsed: int = 1) -> list[Packet]:
        """What to broadcast now, ``elapsed`` periods after the last tick."""
        if not (self.member and self.pose):
            return []
        origin = PROTOCOL, self.scenario.name, self.id, self.pose.x, self.pose.y
        return [Packet(*origin, self.member.tick(elapsed))]

    def status(self) -> Status:
        rule = self.learner and self.learner.last_rule()
        status = Status(
            self.id,
            self.name,
            self.pose or Pose(0.0, 0.0),
            step=self.steps,
            reward=self.reward,
            last_rule=str(rule or ""),
        )
        if not (member := self.member):
            return status
        quality = member.quality
        return replace(
            status,
            state=member.state.value,
            leader=member.leader or 0,
            parent=member.parent or 0,
            children=tuple(member.children),
            uppers=tuple(member.uppers),
            neighbours=tuple(quality),
            quality=tuple(quality.values()),
            problems=_problems(member),
        )

    def save(self, folder: Path) -> None:
        choice, task = self.scenario.learner, self.scenario.task
        learned = storage.Learned(
            choice.name,
            asdict(choice.settings),
            {name: tuple(values) for name, values in task.sensors.items()},
            self.spaces.actions,
            {"learner": self.learner.state() if self.learner else {}},
        )
        storage.write(storage.file_of(folder, self.name), learned)

    def load(self, folder: Path) -> None:
        """Continue from this robot's own file or, if it has none, from another robot's."""
        path = storage.file_of(folder, self.name)
        if not path.exists():
            files = storage.files_in(folder)
            path = files[(self.id - 1) % len(files)]
        learned = storage.read(path)
        if learned.learner != (name := self.scenario.learner.name):
            raise SwarmError(f"{path}: was learned by {learned.learner}, not by {name}")
        if difference := learned.spaces.difference(self.spaces):
            raise SwarmError(f"{path}: is for other sensors or actions: {difference}")
        try:
            if self.learner:
                self.learner.restore(learned.state["learner"])
        except (KeyError, ValueError) as error:
            raise SwarmError(f"{path}: cannot be loaded: {error}") from None

    def _make_learner(self, rng: random.Random) -> Learner | None:
        choice = self.scenario.learner
        if choice.name == "none":
            return None
        if choice.name == "scripted":
            return Scripted(self.spaces, self.scenario.task.script(rng))
        construct, _ = LEARNERS[choice.name]
        return construct(self.spaces, choice.settings, rng.getrandbits(32))


def _problems(member: Member) -> tuple[str, ...]:
    return (
        *(["hears no other robot"] if member.state is State.ALONE else []),
        *(f"two robots have id {twin}" for twin in sorted(member.duplicates)),
        *(f"dropped {count} beacons: {cause}" for cause, count in member.dropped.items() if count),
    )
