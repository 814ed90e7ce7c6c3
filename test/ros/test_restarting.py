"""Restarts of real robots' processes in a corridor one cell wide, judged by the true poses."""

import math
from dataclasses import replace

import pytest
from support.bench import bench
from support.ros import eventually

from swarm_spi.bodies.reservation import UNCONFIRMED
from swarm_spi.geometry import Pose
from swarm_spi.geometry.frames import between, length

MODELS = {"tb1": "tb4_lite", "tb2": "tb4_lite"}
ROBOTS = [
    {"name": name, "model": model, "start": {"x": x, "y": 0.75}}
    for (name, model), x in zip(MODELS.items(), (0.75, 1.25), strict=True)
]
CORRIDOR = {"name": "foraging", "size": [10, 3], "food": 0}


@pytest.mark.long
def test_the_robot_behind_never_drives_into_one_that_has_restarted(tmp_path):
    keys = {"robots": ROBOTS, "task": CORRIDOR, "floor": {"dead_man": False}}
    with bench(tmp_path, MODELS, **keys) as lab:
        behind, ahead = lab.bases["tb1"], lab.bases["tb2"]

        def let_the_other_try():
            """It was started before the restart, so it alone goes on."""
            step = lab.statuses()["tb1"].step
            eventually(lambda: lab.statuses()["tb1"].step >= step + 2, 60)

        def is_held_for_it(x):
            def answer():
                order = lab.operator.client.order
                return next((r for r in lab.reports() if r.place_order == order.id), None)

            eventually(lambda: all(report.name != "tb2" for report in lab.reports()))
            lab.operator.place(1, Pose(x, 0.75))
            return "tb2 is not heard, and holds that floor" in eventually(answer).refusal

        lab.launch("arena")
        lab.boot("tb1")
        robot = lab.boot("tb2")
        lab.report("the-arena")
        assert lab.run("start", "--real").returncode == 0
        eventually(lambda: ahead.base.pose.x > 1.47, period=0.005)
        robot.terminate()
        robot.wait(30)
        robot = lab.boot("tb2")
        found = lab.report("tb2", lambda report: report.pose and report.held).pose
        assert length(between(found, ahead.base.pose)) < 0.05
        let_the_other_try()

        robot.terminate()
        robot.wait(30)
        ahead.base.pose = replace(ahead.base.pose, yaw=math.pi / 2)
        assert [is_held_for_it(x) for x in (1.25, 1.75)] == [True, True]
        robot = lab.launch("robot", "tb2")
        lab.report("tb2", lambda report: report.stopped == UNCONFIRMED)
        let_the_other_try()
        robot.terminate()
        robot.wait(30)
        assert is_held_for_it(1.75)
    gaps = (length(between(*poses)) for poses in zip(behind.trail, ahead.trail, strict=False))
    assert min(gaps) > 2 * ahead.base.profile.radius
