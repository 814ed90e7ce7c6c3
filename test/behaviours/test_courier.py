"""The depots task, through ordinary robots and their radio."""

import pytest
from support.saving import save

from swarm_spi.scenario import load
from swarm_spi.sim.swarm import Swarm


def swarm(*changes, folder=None):
    return Swarm(load("depots", changes), folder)


def waiting_time(run):
    return run.run().arena.figures["waiting_time"]


@pytest.mark.timeout(600)
@pytest.mark.long
def test_the_learned_chain_halves_random_waiting_and_beats_the_nearest_station():
    learning = swarm()
    learned = waiting_time(learning)
    assert learned <= waiting_time(swarm("learner=random", "hierarchy=false")) / 2
    assert learned < waiting_time(swarm("learner=scripted", "hierarchy=false"))
    for robot in learning.host.robots.values():
        assert ("Distance Min",) in [rule.actions for rule in robot.rules()]
        assert robot.status().subgoal in [depot.name for depot in robot.scenario.task.depots]


def test_intentions_reach_only_robots_in_range():
    changes = "steps=500", "learner.chain=FreeSpace Max -> Distance Min"
    deaf = waiting_time(swarm(*changes, "radio.range=0.1"))
    assert deaf == waiting_time(swarm(*changes, "hierarchy=false"))
    assert waiting_time(swarm(*changes)) < 0.7 * deaf


def test_rounds_can_be_shared_and_saved(tmp_path):
    def rounds(run):
        return [robot.controller.learner.state()["runs"] for robot in run.host.robots.values()]

    changes = "steps=300", "robots=5", "task.size=13", "radio.loss=0.2"
    together, alone = swarm(*changes), swarm(*changes, "learner.share=false")
    visits = together.run().arena.rewards
    assert sum(visits) / 3 * 0.6 < min(rounds(together)) <= max(rounds(together)) <= sum(visits) / 3
    own = [earned // 3 for earned in alone.run().arena.rewards]
    assert all(0 <= made - known <= 1 for made, known in zip(own, rounds(alone), strict=True))
    save(together, tmp_path)
    assert rounds(swarm(*changes, folder=tmp_path)) == rounds(together)


def test_a_dense_swarm_keeps_working_around_dead_robots():
    faults = "faults=[{step: 50, do: kill, robots: [r1, r2]}, {step: 70, do: reboot, robots: r3}]"
    arena = swarm("steps=700", "robots=14", "task.size=9", "learner=scripted", faults).run().arena
    assert min(arena.rewards[2:]) >= 3
    assert min(arena.episodes) > 0
