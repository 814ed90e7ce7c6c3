"""Adding a constant to every reward, or scaling them all, changes no swarm's behaviour."""

from functools import cache

import pytest

from swarm_spi.scenario import load
from swarm_spi.sim.swarm import Swarm


@cache
def earned(words, offset=0, scale=1, cost=0):
    """The task's own reward in all, when robots are told another. Only actions have the cost."""
    name, *changes = words.split()
    swarm, total, acted = Swarm(load(name, changes)), 0, set()
    world = swarm.arena.world
    act, collect = world.act, world.collect

    def told(robot):
        nonlocal total
        total += (reward := collect(robot))
        charge = cost * (robot in acted)
        acted.discard(robot)
        return reward * scale + offset - charge

    world.collect, world.act = told, lambda robot, action: (acted.add(robot), act(robot, action))
    swarm.run()
    return total


@pytest.mark.parametrize(
    "change",
    [{"offset": 0.01}, {"offset": -3}, {"offset": 5, "scale": 0.1}, {"cost": 0.05}],
    ids=str,
)
@pytest.mark.parametrize(
    "words",
    [
        pytest.param("team steps=600 seed=1", marks=pytest.mark.long),
        "team steps=60 learner=scripted",
        "depots steps=60",
    ],
)
def test_a_swarm_does_as_well_with_other_rewards(words, change):
    assert earned(words, **change) > 0.8 * earned(words)
