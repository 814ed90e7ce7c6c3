"""The tasks on which learners are measured. Needs ``pip install '.[gym]' minigrid``."""

import random
import time
from dataclasses import dataclass
from functools import partial
from statistics import fmean

import gymnasium
import numpy as np

from swarm_spi.learning import Range
from swarm_spi.tasks import Battery, Foraging, Nest, Pills
from swarm_spi.tasks.environments import play, sizes
from swarm_spi.tasks.foraging import ForagingWorld
from swarm_spi.tasks.grid import FORWARD, LEFT, RIGHT


class Shuffled:
    """A learner that gets its sensors, their values and its actions in an order of their own."""

    def __init__(self, make, sensors, actions, seed, order):
        rng = random.Random(order)
        self._order = rng.sample(range(len(sensors)), len(sensors))
        self._values = [not isinstance(n, Range) and rng.sample(range(n), n) for n in sensors]
        self._actions = rng.sample(range(actions), actions)
        self.learner = make([sensors[sensor] for sensor in self._order], actions, seed)
        #: The CPU seconds of each step.
        self.seconds = []

    def step(self, observation, reward):
        observation, started = self._shuffle(observation), time.thread_time()
        action = self.learner.step(observation, reward)
        self.seconds.append(time.thread_time() - started)
        return self._actions[action]

    def end_episode(self, observation, reward):
        self.learner.end_episode(self._shuffle(observation), reward)

    def cut_episode(self, observation, reward):
        self.learner.cut_episode(self._shuffle(observation), reward)

    def _shuffle(self, seen):
        return [self._values[s][seen[s]] if self._values[s] else seen[s] for s in self._order]


@dataclass(frozen=True)
class Robots:
    """Robots in one world, each with its own learner. The score is the reward per robot."""

    task: object
    robots: int
    steps: int
    share: bool = False
    #: The first step that counts.
    first: int = 0

    def run(self, make, seed):
        """The score, that of the first 100 steps, and the learners. None makes the script."""
        task, robots = self.task, range(self.robots)
        world = task.world([None] * self.robots, seed)
        sensors = [v if isinstance(v, Range) else len(v) for v in task.sensors.values()]
        seeds = [seed * self.robots + robot for robot in robots]
        players = [Shuffled(make, sensors, len(task.actions), s, seed) for s in seeds if make]
        scripts = [task.script(random.Random(s)) for s in seeds]
        rewards, means = [0.0] * self.robots, []
        for _ in range(self.steps):
            views = [world.observe(robot) for robot in robots]
            for r in robots:
                world.act(
                    r, players[r].step(views[r], rewards[r]) if make else scripts[r](views[r])
                )
            if self.share:
                _share([p.learner for p in players if hasattr(p.learner, "give")])
            rewards = [world.collect(robot) for robot in robots]
            means.append(fmean(rewards))
        return sum(means[self.first :]), sum(means[:100]), players


def _share(learners):
    for giver in learners:
        experiences = giver.give()
        for taker in learners:
            if taker is not giver:
                taker.take(experiences)


@dataclass(frozen=True)
class Episodes:
    """The score is the mean return of the episodes that end in the last quarter of the steps."""

    environment: object
    steps: int

    def run(self, make, seed):
        """The score, the score that half as many steps would have had, and the learner."""
        environment = self.environment()
        player, ends = Shuffled(make, *sizes(environment), seed, seed), {}
        for total in play(environment, player, self.steps, seed):
            ends[len(player.seconds)] = total
            if len(player.seconds) >= self.steps:
                break
        score, half = (
            fmean([total for end, total in ends.items() if 0.75 * steps < end <= steps] or [np.nan])
            for steps in (self.steps, self.steps / 2)
        )
        return score, half, [player]


class Compass(Foraging):
    """Each action steps in one direction, and the view does not turn."""

    actions = ("east", "north", "west", "south")

    def world(self, starts, seed):
        return CompassWorld(self, starts, seed)


class CompassWorld(ForagingWorld):
    def observe(self, robot):
        self.headings[robot] = 0
        return super().observe(robot)

    def act(self, robot, action):
        self.headings[robot] = action
        super().act(robot, FORWARD)


class Swapped(Foraging):
    """Left and right change places after each robot's 500th step."""

    def world(self, starts, seed):
        return SwappedWorld(self, starts, seed)


class SwappedWorld(ForagingWorld):
    actions_taken = 0

    def act(self, robot, action):
        self.actions_taken += 1
        if self.actions_taken > 500 * len(self.headings):
            action = {LEFT: RIGHT, RIGHT: LEFT}.get(action, action)
        super().act(robot, action)


class Gamble(gymnasium.Env):
    """A bet brings 5 or −1 at even odds, and declining it brings nothing."""

    observation_space, action_space = gymnasium.spaces.Discrete(1), gymnasium.spaces.Discrete(2)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return 0, {}

    def step(self, action):
        return 0, action * int(self.np_random.choice((5, -1))), True, False, {}


def decoded_taxi():
    taxi = gymnasium.make("Taxi-v4")
    return gymnasium.wrappers.TransformObservation(
        taxi,
        lambda state: np.array(list(taxi.unwrapped.decode(state))),
        gymnasium.spaces.MultiDiscrete([5, 5, 5, 4]),
    )


#: MiniGrid's objects, cells and actions, for printing rules.
THINGS = ["unseen", "nothing", "wall", "floor", "open door", "key", "ball", "box", "goal", "lava"]
THINGS += ["agent", "closed door", "locked door"]
CELLS = [
    "-".join(filter(None, (ahead, side))) or "in hand"
    for side in ("left2", "left", "", "right", "right2")
    for ahead in ("ahead4", "ahead3", "ahead2", "ahead", "")
]
MOVES = ["turn left", "turn right", "forward", "pick up", "drop", "toggle"]


def minigrid(name):
    """A sensor for each cell of a 5 × 5 view: its object, with closed and locked doors apart."""
    door, kinds = 4, THINGS.index("closed door")

    def cells(observation):
        kind, _, state = observation["image"].reshape(25, 3).T
        return np.where((kind == door) & (state > 0), kinds - 1 + state, kind)

    grid = gymnasium.make(f"minigrid:MiniGrid-{name}-v0", agent_view_size=5)
    space = gymnasium.spaces.MultiDiscrete([len(THINGS)] * 25)
    environment = gymnasium.wrappers.TransformObservation(grid, cells, space)
    environment.action_space = gymnasium.spaces.Discrete(min(6, grid.action_space.n))
    return environment


#: The defaults of ``fs`` were chosen on these.
TUNED = {
    "foraging": Robots(Foraging(), 10, 2000),
    "radius-2": Robots(Foraging(vision=2), 10, 2000),
    "pills": Robots(Pills(), 10, 5000),
    "compass": Robots(Compass(), 10, 2000),
    "nest": Robots(Nest(), 6, 4000, share=True, first=3000),
    "battery": Robots(Battery(), 4, 4000, share=True),
    "crowded": Robots(Foraging(size=(10, 8), food=8, exclusive=True), 5, 1000),
    "swapped": Robots(Swapped(), 10, 1000, first=700),
    "gamble": Episodes(Gamble, 1000),
    "CliffWalking": Episodes(partial(gymnasium.make, "CliffWalking-v1", 200), 5000),
    "Taxi": Episodes(partial(gymnasium.make, "Taxi-v4"), 20_000),
    "Taxi-decoded": Episodes(decoded_taxi, 20_000),
    "FrozenLake": Episodes(partial(gymnasium.make, "FrozenLake-v1"), 20_000),
    "DoorKey-5x5": Episodes(partial(minigrid, "DoorKey-5x5"), 10_000),
    "DoorKey-6x6": Episodes(partial(minigrid, "DoorKey-6x6"), 20_000),
    "DoorKey-8x8": Episodes(partial(minigrid, "DoorKey-8x8"), 30_000),
    "LavaGapS7": Episodes(partial(minigrid, "LavaGapS7"), 15_000),
    "Unlock": Episodes(partial(minigrid, "Unlock"), 20_000),
}
#: Nothing was chosen on these.
UNSEEN = {
    "CartPole": Episodes(partial(gymnasium.make, "CartPole-v1"), 20_000),
    "Blackjack": Episodes(partial(gymnasium.make, "Blackjack-v1"), 20_000),
    "SimpleCrossing": Episodes(partial(minigrid, "SimpleCrossingS9N1"), 20_000),
    "MountainCar": Episodes(partial(gymnasium.make, "MountainCar-v0"), 20_000),
    "Acrobot": Episodes(partial(gymnasium.make, "Acrobot-v1"), 10_000),
    "DynamicObstacles": Episodes(partial(minigrid, "Dynamic-Obstacles-6x6"), 10_000),
    "DistShift": Episodes(partial(minigrid, "DistShift1"), 10_000),
    "KeyCorridor": Episodes(partial(minigrid, "KeyCorridorS3R1"), 20_000),
    "SlipperyCliff": Episodes(partial(gymnasium.make, "CliffWalkingSlippery-v1", 200), 20_000),
}
TASKS = TUNED | UNSEEN
