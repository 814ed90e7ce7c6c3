"""One robot's driving: to a goal, along walls, and round whatever will not move."""

import cmath
import math
import random

import numpy as np
import pytest
from support.floors import Floor

from swarm_spi.bodies.exchange import ClaimExchange
from swarm_spi.common.errors import SwarmError
from swarm_spi.comms.radio import RadioSettings
from swarm_spi.control import GoTo, Pose, Twist, Velocity
from swarm_spi.maps import Map
from swarm_spi.motion import PROFILES
from swarm_spi.motion.navigation.avoidance import nearest_within
from swarm_spi.motion.navigation.blockages import Blockages
from swarm_spi.motion.navigation.navigator import Navigator
from swarm_spi.motion.planning.roadmap import Roadmap
from swarm_spi.scenario import load
from swarm_spi.sim.swarm import Swarm

TWO_DOORS = "...#...", ".a.b.A.", "...#...", "...#...", "......."


def stand(robot):
    return None


@pytest.mark.parametrize("model", PROFILES)
def test_every_model_goes_round_a_wall_and_turns_to_its_yaw(model):
    goal = GoTo(2.1, 0.3, 2.0)
    floor = Floor(".....", ".a#..", "..#..", cell=0.6, model=model, a=lambda robot: goal)
    assert floor.run(30, lambda: floor.state("a") == "arrived")
    floor.run(2)
    assert abs(floor.at("a") - (2.1 + 0.3j)) < 0.05
    assert floor.robot("a").pose.yaw == pytest.approx(2.0, abs=0.03)
    assert floor.state("a") == "arrived"


def test_with_no_way_it_stands_and_says_so_until_the_goal_changes():
    goals = [GoTo(1.75, 0.25)]
    floor = Floor(".B#.", "a.#.", a=lambda robot: goals[-1])
    floor.run(5)
    assert (floor.state("a"), floor.at("a")) == ("no way", floor.places["a"])
    assert "there is no way to x 1.75, y 0.25" in floor.robot("a").status().problems
    goals.append(floor.go_to("B"))
    assert floor.run(10, lambda: floor.state("a") == "arrived")
    assert "no way" not in str(floor.robot("a").status().problems)
    goals.append(None)
    floor.run(1)
    assert floor.state("a") == "idle"


@pytest.mark.parametrize(
    ("to", "cause"),
    [
        ([1.75, 0.25], "x 1.75, y 0.25, cannot be reached from its start through gaps of 0.30 m"),
        ([1.25, 0.25], "is in a wall of the map"),
        ([9, 9], "is not on the floor"),
        ([0.01, 0.25], "is 0.01 m from a wall"),
    ],
)
def test_a_scenario_is_refused_for_a_goal_that_cannot_be_reached(to, cause):
    robot = {"name": "a", "start": {"x": 0.25, "y": 0.25}, "controller": {"name": "goto", "to": to}}
    with pytest.raises(SwarmError, match=f"robots.0.controller: the goal of a, .*{cause}"):
        Floor("..#.", robots=[robot])


def test_it_takes_another_door_when_a_robot_stands_in_the_first():
    floor = Floor(*TWO_DOORS, b=stand)
    assert floor.run(45, floor.have_arrived)
    assert floor.at("b") == floor.places["b"]


def test_it_takes_another_door_when_a_robot_has_died_in_the_first():
    floor = Floor(*TWO_DOORS, faults=[{"at": 1, "do": "kill", "robots": "b"}])
    del floor.goals["b"]
    assert floor.run(45, floor.have_arrived)


def test_there_is_no_way_while_a_robot_stands_in_the_only_door():
    commands = [None]
    floor = Floor("...#..B", ".a.b.A.", "...#...", b=lambda robot: commands[-1])
    assert floor.run(15, lambda: floor.state("a") == "no way")
    commands.append(floor.go_to("B"))
    assert floor.run(25, floor.have_arrived)


def test_of_two_robots_with_one_goal_the_second_waits_beside_it():
    floor = Floor("a.....", "...A..", ".....b", b=lambda robot: floor.go_to("A"))
    floor.run(30)
    places = floor.at("a"), floor.at("b")
    floor.run(20)
    assert (floor.at("a"), floor.at("b")) == places
    assert {floor.state("a"), floor.state("b")} == {"arrived", "no way"}
    assert all(abs(place - floor.places["A"]) < 0.6 for place in places)


def test_a_crowd_with_one_goal_comes_to_rest_around_it():
    changes = "map={size: [3, 3]}", "controller={name: goto, to: [1.5, 1.5]}", "robots=6"
    swarm = Swarm(load("flock", changes))
    swarm.run(30)
    places = swarm.poses()
    swarm.run(5)
    assert swarm.poses() == places
    states = [robot.reports["navigation"] for robot in swarm.result().robots]
    assert sorted(states) == ["arrived", *["no way"] * 5]


def test_a_goal_that_moves_on_every_tick_is_followed_with_few_searches(monkeypatch):
    def goal(seconds):
        return 3.25 + 1j + cmath.rect(0.5, 0.2 * seconds)

    searches, search = [], Roadmap.search
    monkeypatch.setattr(Roadmap, "search", lambda *given: searches.append(1) or search(*given))
    rows = "....#....", ".a..#....", "....#....", "........."
    floor = Floor(*rows, a=lambda robot: GoTo(goal(robot.time).real, goal(robot.time).imag))
    floor.run(30)
    assert abs(floor.at("a") - goal(30)) < 0.1
    assert 1 <= len(searches) <= 8


def test_a_velocity_slides_along_a_wall_at_the_speed_that_is_left():
    floor = Floor("a.......", a=lambda robot: Velocity(0.15, 0.15))
    floor.run(10)
    assert floor.at("a").real - floor.places["a"].real == pytest.approx(1.5, abs=0.15)


def test_a_velocity_slides_round_a_robot_that_is_straight_ahead():
    floor = Floor("......", "a.b..A", "......", a=lambda robot: Velocity(0.2, 0), b=stand)
    assert floor.run(20, lambda: floor.at("a").real > floor.places["A"].real)


def test_robots_with_opposite_velocities_pass_each_other():
    steps = {"a": lambda robot: Velocity(0.2, 0), "b": lambda robot: Velocity(-0.2, 0)}
    floor = Floor("......", "a....b", "......", **steps)
    assert floor.run(25, lambda: floor.at("a").real > floor.at("b").real + 1)


@pytest.mark.parametrize("seed", range(20))
def test_no_velocity_within_the_limits_is_nearer_to_the_wanted_one(seed):
    rng = random.Random(seed)

    def vector(length):
        return cmath.rect(length, rng.uniform(-math.pi, math.pi))

    def excess(velocity):
        return max((velocity / normal).real - most for normal, most in limits)

    wanted, limits = vector(1), [(vector(1), max(0, rng.uniform(-0.2, 1))) for _ in range(6)]
    best = nearest_within(wanted, limits)
    assert excess(best) < 1e-9
    rivals = [one for _ in range(300) if excess(one := best + vector(rng.random() ** 3)) <= 0]
    assert all(abs(one - wanted) > abs(best - wanted) - 1e-9 for one in rivals)


@pytest.mark.parametrize("radio", [{}, {"loss": 0.3, "lossy_safety": True}])
def test_whatever_was_commanded_before_all_arrive_in_the_end(radio):
    def step(robot):
        rng, name = robot.random, robot.name
        if robot.time > 30:
            return floor.go_to(name.upper())
        if name not in commands or rng.random() < 0.15:
            x, y = (rng.choice([rng.uniform(-1, 4), rng.uniform(0, 2), 1.7e308]) for _ in "xy")
            commands[name] = rng.choice(
                [GoTo(x, y), GoTo(x, y, -x), Velocity(-x, y), Twist(x, y), None]
            )
        return commands[name]

    commands, rows = {}, ("aD.#.Cb", ".......", "cB.#.Ad")
    floor = Floor(*rows, radio=radio, **dict.fromkeys("abcd", step))
    floor.goals = {name: floor.places[name.upper()] for name in "abcd"}
    assert floor.run(120, floor.have_arrived)


def test_it_goes_round_a_box_that_the_map_lacks():
    floor = Floor(".....", "a...A", ".....", body={"obstacles": [{"x": 1.25, "y": 0.75}]})
    assert floor.run(15, floor.have_arrived)


def test_there_is_no_way_through_a_door_with_a_box_in_it():
    box = {"x": 1.25, "y": 0.75, "size": 0.15}
    floor = Floor("..#..", "a...A", "..#..", body={"obstacles": [box]})
    assert floor.run(5, lambda: floor.state("a") == "no way")


def test_a_thing_is_forgotten_once_the_lidar_sees_through_it_but_not_while_it_is_hidden():
    blockages = Blockages(Map.pen(4, 4), ClaimExchange([1], RadioSettings(), 0)[1])
    here, wall, box, screen = 1 + 2j, 4 + 2j, 3 + 2j, 2 + 2j
    news = [blockages.note_scan(here, np.array([box, 1 + 4j]), tick) for tick in range(4)]
    assert (news, blockages.things) == ([False, False, True, False], [box])
    blockages.note_scan(here, np.array([screen]), 4)
    assert blockages.things == [box]
    blockages.note_scan(here, np.array([wall]), 5)
    assert not blockages.things


def test_it_tells_a_door_that_is_too_narrow_from_a_pose_that_is_too_unsure():
    floor_map, burger = Map.of_rows(["..#..#.", ".....#.", "..#..#."], 0.5), PROFILES["tb3_burger"]
    for goal, radius, state in (2, 0.2, "under way"), (2, 0.3, "too unsure"), (3.25, 0.3, "no way"):
        navigator = Navigator(1, burger, floor_map, ClaimExchange([1], RadioSettings(), 0)[1], 0.2)
        navigator.step(GoTo(goal, 0.75), Pose(0.5, 0.75), radius)
        assert navigator.state == state
