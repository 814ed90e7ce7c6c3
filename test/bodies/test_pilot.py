"""Whole swarms of pilots on the light bases, with no ROS."""

import math
import random
from dataclasses import replace
from itertools import combinations

import pytest
from support.base import LDS_02, RPLIDAR, Base, Rig, box, walls_of
from support.pen import tick

from swarm_spi.arena.arena import Arena
from swarm_spi.arena.server import PerceptServer
from swarm_spi.bodies.detector import Detections, PrivateArena
from swarm_spi.bodies.pilot import Pilot
from swarm_spi.common.errors import SettingError
from swarm_spi.control.stepping import Action
from swarm_spi.core.faults import Faults
from swarm_spi.core.host import Host
from swarm_spi.geometry import Pose
from swarm_spi.geometry.frames import between, compose, length
from swarm_spi.scenario import load, parse
from swarm_spi.scenario.placement import grid_task, placements
from swarm_spi.tasks import FIRST_ITEM, STAY
from swarm_spi.tasks.grid import FORWARD, LEFT, NOTHING, ROBOT, WALL

AHEAD, RIGHT_HAND = 1, 4
MIXED = ["tb3_burger", "tb3_waffle_pi", "tb4_lite", "tb4_standard"]


def scenario_of(*starts, task=(), **keys):
    """Each start is a column, a row and a heading."""
    robots = [
        {"name": f"r{n}", "start": {"x": 0.6 * x + 0.3, "y": 0.6 * y + 0.3, "yaw": h * math.pi / 2}}
        for n, (x, y, h) in enumerate(starts, 1)
    ]
    task = {"size": [7, 6], "cell": 0.6, "food": 0, **dict(task)}
    return parse({"task": task, "learner": "random", "robots": robots, **keys})


class Fleet:
    def __init__(self, scenario, loss=0.0, extra=()):
        self.arena, self.loss, self._random = Arena(scenario), loss, random.Random(0)
        self.host = Host(scenario, scenario.roster, random.Random(0))
        self.end, pen = PerceptServer(self.arena), grid_task(scenario).grid
        self.pilots, self.rigs, self.least_gap = {}, {}, math.inf
        for i, one in placements(scenario).items():
            at = compose(one.start, Pose(0.02, 0.02, math.radians(3)))
            quirks = RPLIDAR if one.profile.lidar.yaw else LDS_02
            base = Base(one.profile, at, [*walls_of(pen.map), *extra], quirks, seed=i)
            self.pilots[i] = Pilot(scenario, one, boot=i)
            self.rigs[i] = Rig(base, pen, one.start, pilot=self.pilots[i])

    def command(self, robot, *actions):
        """Make its learner take these actions and then stay. Returns what it will observe."""
        seen, planned = [], iter(actions)

        def step(observation, reward):
            seen.append(observation)
            return next(planned, STAY)

        self.host.robots[robot].controller.learner.step = step
        return seen

    def tick(self):
        for _ in range(4):
            for rig in self.rigs.values():
                rig.tick()
        for one, other in combinations([rig.base for rig in self.rigs.values()], 2):
            gap = length(between(one.pose, other.pose)) - one.profile.radius - other.profile.radius
            self.least_gap = min(self.least_gap, gap)
        actions = [tick(pilot, self.host.live.get(i)) for i, pilot in self.pilots.items()]
        for action in filter(None, actions):
            assert self.rigs[action.robot].is_on_target()
        for percept in self._air(self.end.answer(self._air(actions))):
            self.pilots[percept.robot].steps.receive(percept)
        claims = [pilot.claims.tick() for pilot in self.pilots.values()]
        for pilot in self.pilots.values():
            for claim in self._air(claims):
                pilot.claims.receive(claim)

    def run(self, seconds):
        for _ in range(seconds * 5):
            self.tick()

    def until_step(self, step):
        for _ in range(100 * step):
            if all(self.arena.steps[robot - 1] >= step for robot in self.host.live):
                return
            self.tick()
        pytest.fail(f"stuck: {[pilot.stopped for pilot in self.pilots.values()]}")

    def _air(self, messages):
        return [m for m in messages if m and self._random.random() >= self.loss]


def test_a_crowd_on_a_lossy_network_keeps_apart_and_the_arena_keeps_up():
    robots = [{"name": f"r{n}", "model": model} for n, model in enumerate(MIXED)]
    task = {"size": 5, "food": 3}
    fleet = Fleet(scenario_of(task=task, robots=robots, learner="scripted", steps=25), loss=0.3)
    fleet.until_step(25)
    fleet.run(5)
    assert fleet.least_gap > 0.05
    assert fleet.arena.world.cells == [pilot.steps.moves.cell for pilot in fleet.pilots.values()]
    assert fleet.arena.state(True).reward >= 2
    assert [robot.stepper.steps for robot in fleet.host.robots.values()] == [25] * 4
    assert {pilot.stopped for pilot in fleet.pilots.values()} == {""}


def test_the_view_has_obstacles_by_lidar_robots_by_claims_and_items_from_the_arena():
    fleet = Fleet(scenario_of((2, 2, 0), (2, 1, 0)), extra=box(2.0, 1.4, 2.2, 1.6))
    fleet.arena.world.put(FIRST_ITEM, (1, 3))
    seen = fleet.command(1, FORWARD, LEFT)
    fleet.command(2)
    fleet.until_step(3)
    assert seen[1] == (NOTHING, WALL, NOTHING, NOTHING, ROBOT, FIRST_ITEM, NOTHING, NOTHING)
    assert seen[2][RIGHT_HAND] == WALL
    assert fleet.arena.world.cells[0] == (2, 2)


def test_of_two_robots_bound_for_one_cell_one_is_blocked_and_sees_why():
    fleet = Fleet(scenario_of((2, 2, 0), (4, 2, 2)))
    seen = [fleet.command(robot, FORWARD) for robot in (1, 2)]
    fleet.until_step(2)
    assert fleet.arena.world.cells in ([(3, 2), (4, 2)], [(2, 2), (3, 2)])
    assert [views[1][AHEAD] for views in seen] == [ROBOT, ROBOT]


def test_a_robot_follows_one_that_is_leaving_without_losing_a_step():
    fleet = Fleet(scenario_of((2, 2, 0), (3, 2, 0)))
    fleet.command(1, STAY, FORWARD)
    fleet.command(2, FORWARD)
    fleet.until_step(2)
    assert fleet.arena.world.cells == [(3, 2), (4, 2)]


def test_a_tasks_further_sensors_and_items_pass_through():
    fleet = Fleet(scenario_of((2, 2, 0), task={"name": "pills", "pills": 0}))
    fleet.arena.world.put(FIRST_ITEM + 1, (3, 2))
    seen = fleet.command(1, FORWARD)
    fleet.until_step(2)
    assert (seen[0][AHEAD], seen[0][-1], seen[1][-1]) == (FIRST_ITEM + 1, 0, 1)


@pytest.mark.parametrize("action", [STAY, FORWARD])
def test_standing_still_or_being_blocked_lasts_about_as_long_as_a_move(action):
    fleet = Fleet(scenario_of((1, 2, 2)))
    fleet.command(1, *[action] * 5)
    fleet.until_step(5)
    assert 5 * 0.6 / 0.22 < fleet.rigs[1].base.time < 20


def test_a_mind_killed_mid_move_leaves_a_body_that_blocks_its_cell_and_answers_claims():
    fleet = Fleet(scenario_of((2, 2, 0), (4, 2, 2), (1, 4, 0)))
    fleet.command(1, FORWARD)
    fleet.command(2, STAY, STAY, FORWARD, LEFT, FORWARD)
    fleet.command(3)
    while fleet.rigs[1].base.pose.x < 1.7:
        fleet.tick()
    fleet.host.apply_faults(Faults(down=(1, 3)))
    fleet.until_step(5)
    assert [fleet.pilots[robot].steps.moves.cell for robot in (1, 2)] == [(3, 2), (4, 1)]
    fleet.host.apply_faults(Faults(rebooted=(1,), reboots=(1,)))
    seen = fleet.command(1)
    fleet.run(3)
    assert seen
    assert fleet.arena.world.cells[0] == (3, 2)


def test_nothing_is_learned_while_a_sensor_is_broken():
    fleet = Fleet(scenario_of((2, 2, 0)))
    rig, seen = fleet.rigs[1], fleet.command(1)
    rig.read_scan = lambda: replace(rig.base.scan(), ranges=[0.2] * 250)
    fleet.run(10)
    assert (seen, fleet.pilots[1].stopped) == (
        [],
        "scan is broken: every beam gives the same range",
    )
    rig.read_scan = rig.base.scan
    fleet.until_step(1)


def test_a_robot_that_is_put_elsewhere_observes_from_there():
    fleet = Fleet(scenario_of((2, 2, 0)))
    seen = fleet.command(1)
    fleet.until_step(1)
    fleet.rigs[1].base.pose = Pose(3.3, 2.1, 0)
    fleet.pilots[1].place(Pose(3.3, 2.1, 0))
    fleet.until_step(2)
    assert [view[AHEAD] for view in seen] == [NOTHING, WALL]


def test_it_says_whom_it_waits_for():
    fleet = Fleet(scenario_of((2, 2, 0), (4, 4, 0)))
    fleet.command(1, FORWARD)
    del fleet.pilots[2]
    fleet.run(6)
    assert fleet.pilots[1].stopped == "waiting to hear from r2"
    alone = Fleet(scenario_of((2, 2, 0)), loss=1)
    alone.run(6)
    assert alone.pilots[1].stopped == "no word from the arena: is it running?"


def test_a_detector_serves_a_robot_whose_scenario_has_keys_for_the_others():
    changes = ["body.items=detector", "floor.namespaces.lite2=tb", "robots.1.controller=jobs"]
    scenario = load("lab", [*changes, "jobs=[{to: [1, 1]}]"])
    private, pose = PrivateArena(scenario, placements(scenario)[1]), placements(scenario)[1].start
    private.send(Action(1, 0, 0, -1, pose))
    assert private.see(Detections((), (), ()), pose).step == 0


def test_a_detectors_items_earn_what_the_task_says():
    scenario = scenario_of((2, 2, 1), task={"name": "pills", "food": 9, "pills": 9})
    private, pose = PrivateArena(scenario, placements(scenario)[1]), scenario.roster[0].start
    private.send(Action(1, 0, 0, STAY, pose))
    earned = []
    for kind in "pill", "food":
        percept = private.see(Detections((kind, kind), (0.55, 40.0), (0.1, 0.0)), pose)
        assert scenario.task.things[percept.observation[AHEAD]] == kind
        assert sum(thing >= FIRST_ITEM for thing in percept.observation) == 1
        earned.append(percept.reward)
        pose = compose(pose, Pose(0.6, 0))
        private.send(Action(1, percept.run, percept.step, FORWARD, pose))
    assert [*earned, private.see(Detections((), (), ()), pose).reward] == [0, 0, 1]


@pytest.mark.parametrize(
    ("detections", "problem"),
    [
        (Detections(("fod",), (1,), (1,)), "'fod' is not one of food"),
        (Detections(("food",), (), ()), "differ in length"),
        (Detections(("food",), (math.nan,), (1,)), "not a number"),
    ],
)
def test_a_broken_detector_is_named_and_not_believed(detections, problem):
    scenario = scenario_of((2, 2, 0))
    private, pose = PrivateArena(scenario, placements(scenario)[1]), scenario.roster[0].start
    private.send(Action(1, 0, 0, STAY, pose))
    assert private.see(detections, pose) is None
    assert problem in private.problem


def test_robots_without_starts_get_cells_of_their_own():
    placed = placements(scenario_of(robots=20)).values()
    assert len({(one.start.x, one.start.y) for one in placed}) == 20


def test_a_model_of_the_users_own_is_placed_like_any_other():
    models = {"mine": {"length": 0.2, "width": 0.1, "wheel_separation": 0.12}}
    scenario = scenario_of(robots=[{"name": "a", "model": "mine"}], body={"models": models})
    Fleet(scenario).until_step(5)
    assert placements(scenario)[1].profile.length == 0.2


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"robots": 21}, "robots: 21 robots do not fit on 20 cells"),
        ({"robots": [{"name": "a", "model": MIXED[1]}], "task": {"cell": 0.5}}, "use 0.56 or more"),
        ({"robots": [{"name": "a", "start": {"x": 1.21, "y": 1.5}}]}, "centre is at x 1.5, y 1.5"),
        ({"robots": [{"name": n, "start": {"x": 1, "y": 1}} for n in "ab"]}, "robots.1.start"),
        ({"robots": [{"name": "a", "model": "tb3_burgr"}]}, "did you mean tb3_burger"),
    ],
)
def test_what_cannot_be_driven_is_refused_with_the_remedy(keys, message):
    with pytest.raises(SettingError, match=message):
        placements(scenario_of(**keys))
