import pytest
from support.saving import save

from swarm_spi.common.errors import SwarmError
from swarm_spi.learning import storage
from swarm_spi.roles.rules import IN_TURN, saved_rules
from swarm_spi.scenario import load
from swarm_spi.sim.swarm import Swarm
from swarm_spi.tasks.team import COLOURS, Team

CORNER = (1, 1)


def pressing(presses, seed=0):
    """The world after robots press pads, each named by its place in the order; 3 is the decoy."""
    task = Team()
    world = task.world([task.centre(CORNER)] * 4, seed)
    colours = list(dict.fromkeys([*task.order(seed), *COLOURS]))
    for robot, place in presses:
        world.move(robot, CORNER)
        world.move(robot, next(iter(world.stacks[task.things.index(colours[place])])))
    return world


def test_three_robots_in_the_right_order_earn_everyone_a_reward():
    world = pressing([(2, 0), (0, 1), (1, 2)])
    assert [world.collect(robot) for robot in range(4)] == [1] * 4


@pytest.mark.parametrize(
    ("presses", "lamps"),
    [
        ([(0, 0), (1, 1)], 2),
        ([(0, 0), (1, 1), (3, 1)], 2),
        ([(0, 0), (1, 1), (0, 2)], 2),
        ([(0, 0), (1, 1), (2, 3)], 0),
        ([(0, 0), (1, 2)], 0),
        ([(0, 0), (1, 1), (2, 0)], 1),
    ],
    ids=["two", "repeated", "same robot twice", "decoy", "wrong order", "begun again"],
)
def test_the_lamps_show_the_progress_to_everyone(presses, lamps):
    world = pressing(presses)
    assert [(world.observe(robot)[-2], world.collect(robot)) for robot in range(4)] == [
        (lamps, 0)
    ] * 4


def test_a_pad_shows_again_when_its_robot_leaves():
    world = pressing([(0, 0)])
    assert sum(map(len, world.stacks.values())) == 11
    world.move(0, CORNER)
    assert sum(map(len, world.stacks.values())) == 12


def test_the_seed_draws_the_order():
    assert len({tuple(Team().order(seed)) for seed in range(200)}) == 24


def test_too_many_pads_are_refused():
    with pytest.raises(SwarmError, match=r"task\.pads: at most 4 fit"):
        load("team", ["task.pads=5"])


def earned(*overrides, load_from=None):
    swarm = Swarm(load("team", overrides), load_from)
    return swarm.run().arena.reward, swarm


@pytest.mark.long
def test_roles_find_the_order_keep_it_and_far_outdo_lone_learners(tmp_path):
    reward, swarm = earned("steps=600", "faults=[{step: 300, do: kill}]")
    assert reward >= 20
    assert reward >= 3 * earned("steps=600", "hierarchy=false")[0]
    save(swarm, tmp_path)
    path = storage.files_in(tmp_path)[0]
    found, *others = saved_rules(path, storage.read(path))
    assert found.subgoals == tuple(f"{colour} pressed" for colour in Team().order(0))
    assert {rule.goal for rule in others} > set(found.subgoals)
    red = [(*rule.conditions, *rule.actions) for rule in others if rule.goal == IN_TURN]
    assert ("red ahead", "not yet asked for red pressed", "wait") in red
    assert ("red ahead", "red pressed is another's", "not forward") in red
    assert found.subgoals == swarm.host.robots[1].rules()[0].subgoals
    assert earned("steps=300", load_from=tmp_path)[0] >= 16


def test_the_scripted_coordinator_opens_the_lock_nearly_every_six_steps():
    assert earned("steps=300", "learner=scripted")[0] >= 42


@pytest.mark.parametrize("overrides", [("robots=8", "radio.range=1.6"), ("robots=3",)], ids=str)
def test_the_scripted_coordinator_needs_neither_a_star_nor_a_spare_robot(overrides):
    reward, swarm = earned("steps=250", "learner=scripted", *overrides)
    assert reward >= 30
    assert len({robot.leader for robot in swarm.snapshot().robots}) == 1
