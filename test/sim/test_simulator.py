import cmath
import math
import random
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from support.fuzz import outline

from swarm_spi.geometry import Pose
from swarm_spi.geometry.frames import from_frame, to_frame
from swarm_spi.maps import Map
from swarm_spi.motion import PROFILES
from swarm_spi.motion.profile import gaps
from swarm_spi.scenario.body import Obstacle
from swarm_spi.sim.wheels.quirks import LDS_02, Quirks
from swarm_spi.sim.wheels.simulator import SimulatedBase, Simulator
from swarm_spi.sim.wheels.walls import Walls

BURGER, WAFFLE, LITE, STANDARD = PROFILES.values()
PEN = Map.pen(4, 3)


def simulated(*robots, floor=PEN, obstacles=(), quirks=None, **options):
    """Each robot is a profile and a pose."""
    profiles, starts = zip(*robots, strict=True)
    all_quirks = [quirks or Quirks()] * len(robots)
    simulator = Simulator(Walls.of(floor, obstacles), profiles, starts, all_quirks, **options)
    return simulator, *(SimulatedBase(simulator, i) for i in range(len(robots)))


@pytest.mark.parametrize("profile", PROFILES.values())
def test_a_base_speeds_up_and_brakes_at_its_models_limit(profile):
    simulator, base = simulated((profile, Pose(1, 1)))
    base.command(0.2, 0)
    simulator.advance(0.1)
    assert base.speed == pytest.approx(0.1 * profile.max_acceleration)
    simulator.advance(0.9)
    braking_from = base.pose.x
    base.command(0, 0)
    simulator.advance(1)
    assert base.speed == 0
    assert base.pose.x - braking_from == pytest.approx(0.02 / profile.max_acceleration, abs=1e-4)


def test_slip_bends_the_path_and_the_odometry_does_not_show_it():
    simulator, base = simulated((BURGER, Pose(1, 1)), quirks=Quirks(slip=(0.02, 0.0)))
    base.command(0.2, 0)
    simulator.advance(5.1)
    assert (base.odometry.x, base.odometry.y, base.odometry.yaw) == pytest.approx((1, 0, 0))
    assert base.pose.yaw == pytest.approx(0.02 / BURGER.wheel_separation)


@pytest.mark.parametrize("seed", range(6))
def test_each_beam_ends_where_the_free_floor_of_a_turned_map_first_does(seed):
    rng = np.random.default_rng(seed)
    cells = np.where(rng.random((12, 15)) < 0.2, rng.choice([100, -1], (12, 15)), 0)
    cells[5:7, 6:8] = 0
    floor = Map(cells, 0.4, Pose(-3, 2, rng.uniform(-3, 3)))
    at = from_frame(floor.origin, np.array([2.8 + 2.4j]))[0] + complex(*rng.uniform(-0.1, 0.1, 2))
    pose = Pose(at.real, at.imag, rng.uniform(-3, 3))
    _, base = simulated((LITE, pose), floor=floor)
    ranges = np.array(base.scan().ranges)
    rays = np.exp(1j * (LITE.lidar.yaw + np.arange(360) * math.tau / 360))

    def is_free(metres):
        world = from_frame(pose, LITE.lidar.x + rays * metres)
        cell = to_frame(floor.origin, world) / floor.resolution + 1 + 1j
        return np.pad(floor.free, 1)[cell.imag.astype(int), cell.real.astype(int)]

    assert is_free(np.linspace(0, 1 - 1e-7, 400)[:, None] * ranges).all()
    assert not is_free(ranges + 1e-6).any()


def test_no_beam_passes_through_a_corner():
    centred = replace(BURGER, lidar=replace(BURGER.lidar, x=0.0))
    for eighth in range(8):
        _, base = simulated((centred, Pose(2, 2, eighth * math.pi / 4)), floor=Map.pen(4, 4))
        assert max(base.scan().ranges) == pytest.approx(math.sqrt(8))


@pytest.mark.parametrize(
    ("looking", "other", "setting", "is_seen"),
    [
        (BURGER, BURGER, None, False),
        (BURGER, WAFFLE, None, False),
        (WAFFLE, BURGER, None, True),
        (WAFFLE, STANDARD, None, True),
        (WAFFLE, BURGER, False, False),
        (BURGER, BURGER, True, True),
    ],
)
def test_a_lidar_sees_only_robots_as_high_as_its_beams(looking, other, setting, is_seen):
    robots = (looking, Pose(1, 1)), (other, Pose(2, 1))
    _, base, _ = simulated(*robots, lidar_sees_robots=setting)
    ahead = 1 + other.offset - other.length / 2 if is_seen else 3
    assert base.scan().ranges[0] == pytest.approx(ahead - looking.lidar.x)


def test_a_robots_noise_does_not_depend_on_who_else_reads_a_lidar():
    def scan(*, both):
        _, one, other = simulated((BURGER, Pose(1, 1)), (BURGER, Pose(2, 1)), quirks=LDS_02)
        if both:
            other.scan()
        return np.array(one.scan().ranges).tobytes()

    assert scan(both=True) == scan(both=False)


def test_passing_through_something_within_one_step_is_a_contact():
    post = Obstacle(2, 2, 0.02)
    robots = (BURGER, Pose(1, 1)), (LITE, Pose(3, 1, math.pi)), (BURGER, Pose(1, 2))
    simulator, *bases = simulated(*robots, obstacles=[post])
    for base in bases:
        base.command(0.2, 0)
    simulator.advance(10)
    assert simulator.contacts.measures == {"wall_contacts": 1, "robot_contacts": 1}


def test_a_contact_counts_once_for_as_long_as_it_lasts():
    simulator, base = simulated((BURGER, Pose(3.8, 1)))
    for speed, count in (0.2, 1), (-0.2, 1), (0.2, 2):
        base.command(speed, 0)
        for _ in range(20):
            simulator.advance(0.2)
        assert simulator.contacts.with_walls == count


def test_a_tail_that_swings_through_a_wall_touches_it():
    for x, count in (BURGER.radius - 0.001, 1), (BURGER.radius + 0.001, 0):
        simulator, base = simulated((BURGER, Pose(x, 1)))
        base.command(0, 2.8)
        simulator.advance(0.6)
        assert simulator.contacts.with_walls == count


def test_robots_touch_when_their_true_outlines_do():
    rng, verdicts = random.Random(1), []
    for _ in range(200):
        one, other = rng.choices(list(PROFILES.values()), k=2)
        apart = cmath.rect(rng.uniform(0.55, 1) * (one.radius + other.radius), rng.uniform(0, 7))
        poses = Pose(2, 1.5, rng.uniform(0, 7)), Pose(2 + apart.real, 1.5 + apart.imag, 1)
        simulator, *_ = simulated((one, poses[0]), (other, poses[1]))
        simulator.advance(0.05)
        mine, theirs = from_frame(poses[0], outline(one)), from_frame(poses[1], outline(other))
        least = cdist(*(points.view(float).reshape(-1, 2) for points in (mine, theirs))).min()
        overlaps = gaps(one, to_frame(poses[0], theirs)).min() < 0
        if overlaps or least > 0.005:
            verdicts.append(overlaps)
            assert simulator.contacts.between_robots == overlaps
    assert 50 < sum(verdicts) < len(verdicts) - 50
