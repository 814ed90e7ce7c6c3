import pytest

from swarm_spi.behaviour_tasks.rescue import CARRIED_VICTIM, VICTIM
from swarm_spi.common.errors import SwarmError
from swarm_spi.geometry import Pose
from swarm_spi.scenario import load
from swarm_spi.sim.swarm import Swarm

HALL = Pose(5.5, 3.25)


@pytest.fixture
def world():
    """Robots 0 and 1 keep the lights on, and robot 2 stands on the only victim."""
    task = load("rescue", ["task.victims=1"]).task
    world = task.world([HALL] * 3, 0)
    world.place(0, Pose(*task.generator))
    world.place(1, Pose(*task.switch))
    [cell] = world.stacks[VICTIM]
    world.place(2, task.centre(cell))
    return world


@pytest.mark.parametrize("leaver", [0, 1])
def test_in_the_dark_a_victim_is_neither_seen_nor_lifted(world, leaver):
    assert world.task.split(world.observe(2)) == ((1, 0), {"victim": world.position(2)})
    world.place(leaver, HALL)
    world.ended(2, "go to victim")
    assert world.task.split(world.observe(2)) == ((0, 0), {})


def test_a_victim_pays_once_and_only_at_the_base(world):
    world.ended(2, "go to victim")
    world.ended(2, "go to base")
    assert (world.readings(2), world.collect(2)) == ((1, 1), 0)
    world.place(2, Pose(*world.task.base))
    assert list(world.stacks[CARRIED_VICTIM]) == [world.cells[2]]
    world.ended(2, "go to base")
    world.ended(2, "go to base")
    assert list(map(world.collect, range(3))) == [0, 0, 1]
    assert (world.stacks[VICTIM].total(), world.stacks[CARRIED_VICTIM].total()) == (1, 0)


def test_a_wall_hides_a_victim(world):
    world.take(VICTIM, world.cells[2])
    world.put(VICTIM, world.task.cell_at(Pose(3.25, 5.75)))
    for x, is_seen in (2.0, True), (4.5, False):
        world.place(2, Pose(x, 5.75))
        assert bool(world.task.split(world.observe(2))[1]) == is_seen


@pytest.mark.parametrize(
    ("change", "problem"),
    [("task.switch=[3.75, 1]", "is in a wall"), ("task.base=[30, 1]", "is not on the floor")],
)
def test_a_place_must_be_on_the_floor(change, problem):
    with pytest.raises(SwarmError, match=problem):
        load("rescue", [change])


def test_the_script_rescues_with_no_tree_and_no_contact():
    swarm = Swarm(load("rescue", ["learner=scripted", "hierarchy=false", "duration=120"]))
    swarm.run()
    measures = swarm.measures()
    assert measures["rescued"] >= 4
    assert measures["robot_contacts"] == measures["wall_contacts"] == 0
