"""Paths around walls."""

import cmath
import random
from itertools import pairwise

import numpy as np
import pytest
from scipy import ndimage

from swarm_spi.geometry import Pose
from swarm_spi.geometry.frames import from_frame
from swarm_spi.maps import Map
from swarm_spi.motion.navigation.course import Course
from swarm_spi.motion.planning.planner import Planner, planner_for

TWO_ROOMS = ["....#....", "....#....", ".........", "....#....", "....#...."]


@pytest.mark.parametrize("seed", range(6))
def test_there_is_a_clear_path_exactly_where_free_cells_join_the_ends(seed):
    rng = random.Random(seed)
    is_wall = np.random.default_rng(seed).random((12, 16)) < 0.35
    origin = Pose(rng.uniform(-9, 9), rng.uniform(-9, 9), rng.uniform(-3, 3))
    floor = Map(100 * is_wall, rng.uniform(0.4, 0.7), origin)
    planner, rooms = Planner(floor, 0.15), ndimage.label(~is_wall)[0]
    for _ in range(15):
        cells = rng.sample(np.argwhere(~is_wall).tolist(), 2)
        middles = np.array([complex(column + 0.5, row + 0.5) for row, column in cells])
        start, goal = from_frame(origin, middles * floor.resolution).tolist()
        path = planner.path(start, goal)
        are_joined = len({rooms[row, column] for row, column in cells}) == 1
        assert bool(path) == planner.connects(start, goal) == are_joined
        if path:
            assert path[-1] == goal
            assert all(floor.is_clear(*leg, 0.11) for leg in pairwise([start, *path]))


def test_a_path_through_a_door_is_nearly_the_shortest():
    start, goal = 0.5 + 0.5j, 4 + 0.5j
    path = Planner(Map.of_rows(TWO_ROOMS, 0.5), 0.15).path(start, goal)
    shortest = Course([2 + 1.15j, 2.5 + 1.15j, goal]).length(start)
    assert shortest < Course(path).length(start) < 1.06 * shortest
    assert len(path) <= 4


def test_a_path_round_a_pillar_never_passes_its_goal_and_turns_back():
    is_wall = np.zeros((64, 64), bool)
    is_wall[28:30, 28:30] = True
    planner, rng = Planner(Map(100 * is_wall, 0.1), 0.15), random.Random(0)
    for _ in range(60):
        way = cmath.rect(1, rng.uniform(0, cmath.tau))
        start, goal = 2.9 + 2.9j - 2.5 * way, 2.9 + 2.9j + rng.uniform(0.45, 1) * way
        *_, before, corner, end = start, *planner.path(start, goal)
        assert end == goal
        assert abs(cmath.phase((end - corner) / (corner - before))) < cmath.pi / 2


@pytest.mark.parametrize(("radius", "passes"), [(0.24, True), (0.26, False)])
def test_a_door_lets_through_whatever_is_narrower(radius, passes):
    planner = Planner(Map.of_rows(TWO_ROOMS, 0.5), radius)
    assert bool(planner.path(0.5 + 0.5j, 4 + 0.5j)) == passes


def test_a_goal_beside_a_wall_moves_a_little_and_one_inside_has_no_path():
    planner = Planner(Map.of_rows(TWO_ROOMS, 0.5), 0.15)
    assert abs(planner.path(0.5 + 0.5j, 4.4 + 0.5j)[-1] - (4.4 + 0.5j)) < 0.1
    for goal in 2.25 + 0.5j, -3 + 0.5j, 1e300 + 1e300j:
        assert planner.path(0.5 + 0.5j, goal) is None


def test_robots_of_nearly_one_size_share_a_planner():
    one, other = (Map.of_rows(TWO_ROOMS, 0.5) for _ in range(2))
    assert planner_for(one, 0.141) is planner_for(other, 0.149) is not planner_for(one, 0.151)
