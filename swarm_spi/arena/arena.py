"""The arena stands in for the physical world, and keeps the score."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

from swarm_spi.arena.faults import FaultScript
from swarm_spi.control.failure import ControllerError, Failure
from swarm_spi.core.status import EPISODE, ArenaState, Items, Status
from swarm_spi.geometry import Pose
from swarm_spi.learning.learner import Observation
from swarm_spi.scenario import Scenario
from swarm_spi.scenario.placement import placements
from swarm_spi.tasks import STAY, GridTask, GridWorld


@dataclass(frozen=True)
class Score:
    """Each robot's steps and reward, and the swarm's total reward in each episode."""

    FORMAT: ClassVar[str] = "score"

    steps: tuple[int, ...]
    rewards: tuple[float, ...]
    episodes: tuple[float, ...]


class Arena:
    """Robots are numbered as in the world: from 0, in the scenario's order."""

    def __init__(self, scenario: Scenario, *, drives: bool = False) -> None:
        """``drives`` says that the robots are real or in Gazebo, whatever ``body.kind`` is."""
        self.scenario = scenario
        starts = [robot.start for robot in scenario.roster]
        if scenario.drives_freely:
            starts = [placed.start for placed in placements(scenario).values()]
        self.world = scenario.task.world(starts, scenario.seed)
        #: As those who watch are shown it.
        self.map = scenario.floor_map.drawn() if isinstance(scenario.task, GridTask) else None
        driving = scenario.roster if drives or scenario.body_kind == "wheels" else ()
        self._radii = tuple(scenario.body.profile(robot.model).radius for robot in driving)
        boxes = scenario.body.obstacles if driving else ()
        self._obstacles = tuple(corner for box in boxes for corner in box.corners)
        self.faults = FaultScript(scenario)
        #: Each robot's number, by its id.
        self.numbers = {robot.id: number for number, robot in enumerate(scenario.roster)}
        #: How many actions each robot has taken.
        self.steps = [0] * len(scenario.roster)
        #: For each robot, whether its last step has terminated its episode, or truncated it.
        self.endings = [(False, False)] * len(scenario.roster)
        self._rewards = [0.0] * len(scenario.roster)
        self._episodes = [0.0]

    @property
    def score(self) -> Score:
        return Score(tuple(self.steps), tuple(self._rewards), tuple(self._episodes))

    def waits_for(self, present: Iterable[int]) -> bool:
        """Whether any of these ids is a robot of the scenario that is up and has steps left."""
        able = set(present).intersection(self.numbers).difference(self.faults.state.down)
        return any(self.steps[self.numbers[robot]] < self.scenario.steps for robot in able)

    def resume(self, score: Score) -> None:
        self.steps, self._rewards = list(score.steps), list(score.rewards)
        self._episodes = list(score.episodes)

    def act(self, robot: int, action: int, *, blocked: bool = False) -> None:
        """``blocked`` says that a real body tried the action and could not move."""
        if any(self.endings[robot]):
            self.endings[robot] = False, False
            self.world.reset(robot)
        elif action != STAY and not blocked:
            self.world.act(robot, action)
        if self.steps[robot] == len(self._episodes) * EPISODE:
            self._episodes.append(0.0)
        self.steps[robot] += 1

    def collect(self, robot: int) -> float:
        """Score what the robot has earned since its last action began."""
        world = self.world
        if not hasattr(earned := world.collect(robot), "__float__"):
            raise _wrong_result(world.collect, earned, "which is no number")
        if reward := float(earned):
            self._rewards[robot] += reward
            self._episodes[max(0, self.steps[robot] - 1) // EPISODE] += reward
        self.endings[robot] = bool(world.terminated(robot)), bool(world.truncated(robot))
        return reward

    def observe(self, robot: int) -> Observation:
        sensed = self.world.observe(robot)
        if type(sensed) is not tuple and (
            isinstance(sensed, Mapping | str) or not isinstance(sensed, Collection)
        ):
            raise _wrong_result(
                self.world.observe, sensed, "not a list with a value for each sensor"
            )
        return sensed

    def pose(self, robot: int) -> Pose:
        if not hasattr(pose := self.world.pose(robot), "yaw"):
            raise _wrong_result(self.world.pose, pose, "which is no Pose")
        return pose

    def play_faults(self, statuses: Callable[[], Sequence[Status]], clock: int = 0) -> bool:
        """Begin and end the faults that are due, and say whether there were any.

        ``clock`` is the time in steps, which goes on even while all the robots are down.
        """
        were_down, clock = self.faults.state.down, max(clock, *self.steps)
        step = clock if len(were_down) == len(self.steps) else max(self.steps)
        if not self.faults.advance(step, clock, statuses):
            return False
        for robot, number in self.numbers.items():
            # A robot that was down has missed those steps, and rejoins the others in theirs.
            while robot in were_down and self.steps[number] < step:
                self.act(number, STAY)
        return True

    def state(self, finished: bool) -> ArenaState:
        scenario, world = self.scenario, self.world
        cell, corner, shape, items = 0.0, 0j, (0, 0), []
        if isinstance(world, GridWorld):
            cell, corner, shape = world.task.cell, world.task.grid.corner, world.task.shape
            items = [
                Items(world.task.things[item], tuple(c for c, _ in at), tuple(r for _, r in at))
                for item, at in world.stacks.items()
            ]
        measures = world.measures()
        return ArenaState(
            swarm=scenario.name,
            step=max(self.steps),
            steps=scenario.steps,
            finished=finished,
            radio_range=scenario.radio.range,
            cell=cell,
            columns=shape[0],
            rows=shape[1],
            items=tuple(items),
            robots=tuple(self.numbers),
            rewards=tuple(self._rewards),
            episodes=tuple(total / len(self._rewards) for total in self._episodes),
            down=self.faults.state.down,
            corner=Pose(corner.real, corner.imag),
            radii=self._radii,
            obstacles=self._obstacles,
            map=self.map,
            measure_names=tuple(measures),
            measures=tuple(measures.values()),
            poses=tuple(map(self.pose, range(len(self.steps)))),
        )


def _wrong_result(method: Callable[..., object], result: object, why: str) -> ControllerError:
    cause = f"returned {result!r:.40} from {method.__name__}, {why}"
    return ControllerError(Failure.in_function(cause, method))
