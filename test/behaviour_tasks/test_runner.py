"""Controllers that choose among behaviours, on simulated wheels."""

from dataclasses import dataclass, replace
from pathlib import Path

import pytest
from support.command import invoke

from swarm_spi.behaviour_tasks import (
    Approach,
    Behaviour,
    BehaviourTask,
    BehaviourWorld,
    RobotSensor,
    Run,
    Visit,
)
from swarm_spi.behaviours import Wander
from swarm_spi.bodies.detector import Detections, PrivateArena
from swarm_spi.common.errors import SwarmError
from swarm_spi.control import Controller, GoTo, Move, Twist
from swarm_spi.control.stepping import Action
from swarm_spi.geometry import Pose
from swarm_spi.learning import Range
from swarm_spi.scenario import load
from swarm_spi.scenario.parsing import parse
from swarm_spi.scenario.placement import placements
from swarm_spi.sim.swarm import Swarm
from swarm_spi.tasks import STAY

TIDY = Path(__file__).parents[2] / "examples/own_behaviours/tidy.yaml"


class Ram(Behaviour):
    def step(self, robot):
        return Twist(1.0, 0.0)


class Confused(Behaviour):
    def step(self, robot):
        return Move(0)


@dataclass(frozen=True)
class Errands(BehaviourTask):
    """Every second earns 1. An episode ends at ``end`` seconds."""

    end: int = 0
    side: str = "west"

    def behaviours(self):
        return {
            "east": Visit(2.0, 1.0, near=0.1),
            "ram": Ram(time_limit=15),
            "wander": Run(Wander(), seconds=60, until=lambda robot: robot.time > 3),
            "outside": Visit(50.0, 1.0),
            "confused": Confused(),
        }

    def robot_sensors(self):
        return {
            "room": RobotSensor(lambda robot: robot.scan.ranges.min(), Range(0, 4)),
            "side": RobotSensor(lambda robot: self.side, ("east", "west")),
        }

    def world(self, starts, seed):
        return ErrandsWorld(self, starts, seed)


class ErrandsWorld(BehaviourWorld):
    seconds, told = 0, ()

    def ended(self, robot, action):
        self.told += (action,)

    def collect(self, robot):
        self.seconds += 1
        return 1

    def terminated(self, robot):
        return self.seconds == self.task.end


class Follower(Controller):
    """Makes its choices in order, and keeps the time and the percept of each."""

    def __init__(self):
        self.choices, self.meanwhile, self.log = [], lambda robot: None, []

    def step(self, robot):
        if not (robot.ready and self.choices):
            return self.meanwhile(robot)
        self.log.append((robot.time, robot.percept))
        return self.choices.pop(0)


def run(choices, seconds, meanwhile=lambda robot: None, **task):
    data = {
        "duration": seconds,
        "map": {"size": [3, 2]},
        "robots": [{"name": "a", "start": {"x": 1, "y": 1}}],
        "controller": f"{__file__}:Follower",
    }
    swarm = Swarm(replace(parse(data), task=Errands(**task)))
    follower = swarm.host.robots[1].controller
    follower.choices, follower.meanwhile = [*choices, Move(STAY)], meanwhile
    swarm.run()
    return swarm, follower.log


def test_a_step_lasts_until_the_behaviour_ends_and_has_all_its_reward():
    swarm, [(_, first), (time, second)] = run([Move("east")], 10)
    assert swarm.poses()["a"].x == pytest.approx(2, abs=0.1)
    assert swarm.arena.world.told == ("east",)
    assert 0.9 / 0.22 < time < 7
    assert (first.step, second.step) == (0, 1)
    assert second.reward == pytest.approx(time, abs=1)
    assert first.observation == (pytest.approx(1, abs=0.05), 1)


def test_a_move_is_ignored_while_a_behaviour_runs():
    swarm, _ = run([Move("east")], 6, lambda robot: None if robot.ready else Move("ram"))
    assert swarm.arena.world.told == ("east",)


def test_a_behaviour_is_cut_off_and_cannot_hit_a_wall():
    swarm, [_, (time, _)] = run([Move("ram")], 18)
    assert 15 <= time <= 16.5
    assert swarm.arena.world.told == ()
    assert swarm.poses()["a"].x > 2.7
    assert swarm.measures()["wall_contacts"] == 0


@pytest.mark.parametrize("action", ["wander", "outside"])
def test_a_behaviour_ends_by_its_condition_or_for_want_of_a_way(action):
    swarm, log = run([Move(action)], 6)
    assert len(log) == 2
    assert swarm.arena.world.told == (action,)


def test_waiting_and_driving_are_short_steps_and_the_robot_does_not_stop_between_them():
    swarm, log = run([Move(STAY), *[GoTo(2.8, 1)] * 6], 8)
    assert [time for time, _ in log[1:]] == pytest.approx(range(1, 8), abs=0.3)
    assert swarm.poses()["a"].x > 1 + 0.22 * 5.8


def test_choosing_nothing_is_a_step_whose_reward_is_not_given_again():
    rewards = {}

    def note(robot):
        if robot.ready:
            rewards[robot.percept.step] = robot.percept.reward

    swarm, _ = run([], 6, note)
    assert list(rewards.values()) == [1] * 5
    assert swarm.host.robots[1].view.reports["action"] == '"waiting"'


def test_a_drive_command_interrupts_a_behaviour():
    swarm, log = run([Move("east")], 6, lambda robot: GoTo(1, 1) if robot.time == 2 else None)
    assert log[1][0] <= 3.2
    assert swarm.arena.world.told == ()
    assert swarm.poses()["a"].x < 1.6


def test_the_end_of_an_episode_ends_the_behaviour():
    _, log = run([Move("ram"), Move(STAY)], 6, end=3)
    assert [percept.terminated for _, percept in log] == [False, True, False]
    assert log[1][0] <= 3.2


@pytest.mark.parametrize(
    ("action", "side", "cause"),
    [
        ("confused", "west", "returned Move(action=0), which is not a Velocity"),
        ("east", "north", "gave the reading 'north', which is not one of east, west"),
    ],
)
def test_a_mistake_in_a_behaviour_or_a_sensor_stops_the_robot(action, side, cause):
    swarm, _ = run([Move(action)], 2, side=side)
    failure = swarm.snapshot().robots[0].failure
    assert failure.startswith("test_runner.py:")
    assert cause in failure


@pytest.mark.parametrize(
    ("members", "problem"),
    [
        ({"behaviours": lambda _: {}}, "at least one behaviour"),
        ({"behaviours": lambda _: {"roam": Wander()}}, "wrap a controller in Run"),
        ({"behaviours": lambda _: {"get": Approach("tin")}}, "'get' looks for 'tin'"),
        ({"visible": ("tin",)}, "not one of its items"),
        ({"world_sensors": {"side": ("a", "b")}}, "'side' is both"),
    ],
)
def test_a_mistake_in_a_task_is_refused(members, problem):
    with pytest.raises(SwarmError, match=problem):
        type("Mistaken", (Errands,), members)()


def test_a_robots_own_detector_gives_its_sightings_and_rewards():
    scenario, pose = load(TIDY), Pose(2.0, 1.25)
    arena = PrivateArena(scenario, placements(scenario)[1])
    arena.send(Action(1, 0, 0, STAY, pose))
    percept = arena.see(Detections(("litter",), (0.25,), (0.0,)), pose)
    observation = scenario.world_spaces.join(percept.observation, percept.numbers)
    assert scenario.task.split(observation) == ((), {"litter": 2.25 + 1.25j})
    arena.send(Action(1, percept.run, 0, scenario.task.actions.index("collect"), pose))
    assert arena.see(Detections((), (), ()), pose).reward == 1


def test_behaviours_need_wheels():
    with pytest.raises(SwarmError, match="must be wheels"):
        load(TIDY, ["body.kind=grid"])


def test_the_example_learns_and_is_saved(tmp_path):
    assert invoke(f"run {TIDY} --set duration=150 --save {tmp_path}").exit_code == 0
    assert "litter_seen, collect -> reward" in invoke(f"rules {tmp_path}").stdout
    assert Swarm(load(TIDY, ["duration=40"]), tmp_path).run().arena.reward > 0
