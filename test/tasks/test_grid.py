import math
import random
from statistics import fmean

import pytest

from swarm_spi.geometry import Pose
from swarm_spi.tasks import Foraging, Pills
from swarm_spi.tasks.grid import FORWARD, LEFT, RIGHT
from swarm_spi.tasks.pills import FOOD, PILL


def world_of(task, *places):
    return task.world([task.centre((column, row), facing) for column, row, facing in places], 0)


def seen(world, robot=0):
    shown = zip(world.task.sensors.items(), world.observe(robot), strict=True)
    return {name: values[value] for (name, values), value in shown if value}


def test_the_rim_is_part_of_the_size_and_stops_a_robot():
    world = world_of(Foraging(food=0), (1, 1, 0))
    for _ in range(40):
        world.act(0, FORWARD)
    assert world.pose(0) == Pose(23.5 * 0.5, 1.5 * 0.5, 0.0)


@pytest.mark.parametrize(
    ("heading", "place"),
    list(enumerate(["ahead2-left", "ahead-right2", "behind2-right", "behind-left2"])),
)
def test_the_view_turns_with_the_robot(heading, place):
    world = world_of(Foraging(food=0, vision=2), (10, 10, heading))
    world.put(FOOD, (12, 11))
    assert seen(world) == {place: "food"}


def test_left_is_anticlockwise():
    world = world_of(Foraging(food=0), (5, 5, 0), (5, 5, 0))
    world.act(0, LEFT)
    world.act(1, RIGHT)
    assert [world.pose(0).yaw, world.pose(1).yaw] == pytest.approx([math.pi / 2, -math.pi / 2])


def test_everything_beyond_the_rim_shows_as_wall():
    world = world_of(Foraging(food=0, size=3, vision=4), (1, 1, 2))
    assert list(seen(world).values()) == ["wall"] * 80


def test_food_shows_before_a_robot():
    world = world_of(Foraging(food=0), (5, 5, 0), (6, 5, 0))
    assert seen(world) == {"ahead": "robot"}
    world.put(FOOD, (6, 5))
    assert seen(world) == {"ahead": "food"}


@pytest.mark.parametrize(("exclusive", "cell"), [(False, (6, 5)), (True, (5, 5))])
def test_robots_share_cells_unless_exclusive(exclusive, cell):
    world = world_of(Foraging(food=0, exclusive=exclusive), (5, 5, 0), (6, 5, 0))
    world.act(0, FORWARD)
    assert world.cells[0] == cell


def test_a_stack_gives_one_unit_to_each_entry_and_the_first_to_act_eats_first():
    world = world_of(Foraging(food=0), (5, 5, 0), (7, 5, 2), (6, 4, 1))
    world.put(FOOD, (6, 5))
    world.put(FOOD, (6, 5))
    for robot in range(3):
        world.act(robot, FORWARD)
    assert [world.collect(robot) for robot in range(3)] == [1, 1, 0]
    assert world.collect(0) == 0


def test_food_needs_a_pill_and_uses_it_up():
    world = world_of(Pills(food=0, pills=0), (1, 5, 0))
    for column, item in enumerate([FOOD, PILL, PILL, FOOD, FOOD], 2):
        world.put(item, (column, 5))
    history = []
    for _ in range(5):
        world.act(0, FORWARD)
        history.append((world.observe(0)[-1], world.collect(0)))
    assert history == [(0, 0), (1, 0), (1, 0), (0, 1), (0, 0)]


def wander(task, seed, steps):
    world, rng = task.world([None] * 10, seed), random.Random(seed)
    for _ in range(steps):
        for robot in range(10):
            world.act(robot, rng.randrange(3))
    return world


def test_items_are_conserved_on_the_floor_and_the_two_kinds_never_meet():
    world = wander(Pills(size=(12, 9), food=30, pills=20), 1, 500)
    food, pills = world.stacks[FOOD], world.stacks[PILL]
    assert (food.total(), pills.total()) == (30, 20)
    assert all(map(world.task.is_floor, food | pills))
    assert not food.keys() & pills.keys()


def test_chance_collects_about_62_units():
    worlds = [wander(Foraging(), seed, 2000) for seed in range(20)]
    assert fmean(w.collect(r) for w in worlds for r in range(10)) == pytest.approx(62, abs=4)


@pytest.mark.parametrize("exclusive", [False, True])
def test_the_script_keeps_foraging_in_a_crowd(exclusive):
    task = Foraging(size=14, food=25, exclusive=exclusive)
    world, scripts = task.world([None] * 10, 0), [task.script(random.Random(n)) for n in range(10)]
    for _ in range(2):
        for _step in range(500):
            for robot, script in enumerate(scripts):
                world.act(robot, script(world.observe(robot)))
        assert min(map(world.collect, range(10))) > 60
