"""Each way in which a base that never stops by itself could be left driving.

The bounds here leave room for a loaded machine. test/floor holds the logic to the exact ones, and
benchmarks/lab.py measures them on these same processes.
"""

import os
import signal
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import pytest
from support.bench import bench, process_of
from support.lab import kill_python
from support.ros import eventually, started
from support.ros_base import TB3_HUMBLE

from swarm_spi.common.files import SHARE

SLACK = 1.0


@pytest.mark.parametrize(
    ("victim", "number", "status"),
    [
        ("robots", signal.SIGKILL, 1),
        ("guard", signal.SIGKILL, 1),
        ("sh", signal.SIGKILL, 1),
        ("command", signal.SIGKILL, -signal.SIGKILL),
        ("command", signal.SIGINT, 0),
        ("command", signal.SIGTERM, 0),
    ],
)
def test_the_end_of_any_one_process_leaves_a_zero(tmp_path, victim, number, status):
    with bench(tmp_path, body={"items": "detector"}) as lab:
        robot = lab.boot("tb1")
        family = {part: process_of(robot, part) for part in ("robots", "guard", "sh")}
        lab.start()
        lab.spin_by_hand("tb1")
        pid = family.get(victim, robot.pid)
        assert lab.seconds_to_stop("tb1", lambda: os.kill(pid, number), 0.5) < 0.5 + SLACK
        assert robot.wait(30) == status
        eventually(lambda: not any(map(is_running, family.values())))
        assert lab.bases["tb1"].commands[-1][1:] == (0, 0)


def test_killing_every_python_process_at_once_leaves_a_zero(tmp_path):
    with bench(tmp_path, wiring=TB3_HUMBLE, body={"items": "detector"}) as lab:
        robot = lab.boot("tb1")
        lab.start()
        lab.spin_by_hand("tb1")
        spared = []
        seconds = lab.seconds_to_stop("tb1", lambda: spared.extend(kill_python(robot.pid)), 0.5)
        assert seconds < 3 + SLACK
        assert len(spared) == 1
        eventually(lambda: not is_running(*spared))


@pytest.mark.skipif(not find_spec("ros2launch"), reason="needs ros2 launch")
def test_killing_ros2_launch_leaves_a_zero(tmp_path):
    with bench(tmp_path, body={"items": "detector"}) as lab:
        arguments = f"scenario:={lab.file}", "name:=tb1", "namespace:=tb1", "set:=steps=9 seed=2"
        with started("ros2", "launch", SHARE / "launch/robot.launch.py", *arguments) as launch:
            assert lab.report("tb1").trial.seed == 2
            lab.start("--set=steps=9", "--set=seed=2")
            lab.spin_by_hand("tb1")
            assert lab.seconds_to_stop("tb1", launch.kill, 0.5) < 0.5 + SLACK
            eventually(lambda: not lab.reports())


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def test_it_stops_while_a_process_hangs_or_a_sensor_is_stale_and_then_goes_on(tmp_path):
    keys = {"body": {"items": "detector"}, "floor": {"namespaces": {"tb1": "/"}}}
    with bench(tmp_path, wiring=TB3_HUMBLE, **keys) as lab:
        robot, wired = lab.boot("tb1"), lab.bases["tb1"]
        lab.spin_by_hand("tb1")
        assert lab.stays_still("tb1", 1)
        start = lab.start()
        limits = {process_of(robot, "robots"): 0.5, process_of(robot, "guard"): 0.5}
        for pid, limit in {**limits, robot.pid: 0.5, start.pid: 2.0}.items():
            hang = partial(os.kill, pid, signal.SIGSTOP)
            try:
                assert lab.seconds_to_stop("tb1", hang, 0.5) < limit + SLACK
            finally:
                os.kill(pid, signal.SIGCONT)
        for sensor, name in ("read_scan", "scan"), ("read_odometry", "odometry"):
            working = getattr(wired, sensor)
            silence = partial(setattr, wired, sensor, lambda: None)
            assert lab.seconds_to_stop("tb1", silence, 0.5) < 1 + SLACK
            lab.report("tb1", lambda r, n=name: f"{n} is stale" in [f.problem for f in r.findings])
            setattr(wired, sensor, working)
        assert lab.seconds_to_stop("tb1", start.kill) < 2 + SLACK
