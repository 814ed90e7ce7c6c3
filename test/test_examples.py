"""The example that needs no ROS. The other two are in ``test/ros``."""

from pathlib import Path

from swarm_spi.scenario import load
from swarm_spi.sim.swarm import Swarm

EXAMPLE = Path(__file__).parents[1] / "examples" / "own_task"


def test_a_users_own_task_and_roles(monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLE)
    swarm = Swarm(load(EXAMPLE / "brigade.yaml"))
    snapshot = swarm.run()
    assert {robot.role for robot in snapshot.robots} >= {"chief", "hose", "pump"}
    assert swarm.host.robots[1].rules()[0].subgoals == ("valve worked", "fire worked")
    assert snapshot.arena.reward >= 15
