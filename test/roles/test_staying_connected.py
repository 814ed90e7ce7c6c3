import math

import pytest

from swarm_spi.geometry import Pose
from swarm_spi.geometry.frames import compose
from swarm_spi.maps import Map
from swarm_spi.roles import relays
from swarm_spi.roles.motion_model import MotionModel

TURNS = [Pose(0.5, 0), Pose(0, 0, math.pi / 2), Pose(0, 0, -math.pi / 2)]
COMPASS = [Pose(0.5, 0), Pose(0, 0.5), Pose(-0.5, 0), Pose(0, -0.5), Pose(0, 0)]
FLOOR = Map.of_rows([".....", "..#..", "..#..", "..#..", "....."], 0.5)


@pytest.mark.parametrize("knows_the_map", [True, False])
@pytest.mark.parametrize("steps", [TURNS, COMPASS], ids=["turns", "compass"])
def test_a_robot_learns_its_actions_and_goes_round_a_wall(steps, knows_the_map):
    model = MotionModel(len(steps), FLOOR if knows_the_map else None)
    pose, target = Pose(0.25, 1.25), complex(2.25, 1.25)
    for _ in range(40):
        if (action := model.toward(pose, target, ())) is None:
            break
        model.begin(action, pose)
        moved = compose(pose, steps[action])
        pose = moved if FLOOR.clearance_at(moved.x, moved.y) > 0.1 else pose
        model.end(pose)
    assert complex(pose.x, pose.y) == pytest.approx(target)


def test_an_action_that_was_blocked_when_first_tried_is_learned_later():
    model, pose = MotionModel(len(TURNS), FLOOR), Pose(0.75, 1.25)
    for _ in range(20):
        if (action := model.toward(pose, 0.25 + 0.25j, ())) is not None:
            model.begin(action, pose)
            moved = compose(pose, TURNS[action])
            model.end(pose := moved if FLOOR.clearance_at(moved.x, moved.y) > 0.1 else pose)
    assert (pose.x, pose.y) == pytest.approx((0.25, 0.25))


def test_posts_divide_the_way_to_each_worker_evenly_the_farthest_first():
    assert list(relays.posts(0j, [3j, 1, -6], 2)) == [-2, -4, 1.5j]


def test_each_post_gets_the_nearest_spare_robot():
    spares, posts = {1: 0j, 2: 1 + 0j, 3: 9 + 0j}, [2 + 0j, 3 + 0j]
    assert [relays.post_of(robot, spares, posts) for robot in spares] == [3, 2, None]


def test_a_robot_may_leave_a_neighbour_only_if_another_bridges_the_gap():
    assert relays.stays_connected(0j, [2 + 0j, 4 + 0j], 2)
    assert not relays.stays_connected(0j, [2 + 0j, 4.5 + 0j], 2)
