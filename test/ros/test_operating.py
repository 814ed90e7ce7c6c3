"""The operator's commands, against real robots' processes and against a simulation."""

import json
import os
import random
import shutil
import signal
import subprocess
from contextlib import ExitStack

import pytest
from geometry_msgs.msg import Twist
from sensor_msgs.msg import BatteryState, Imu
from std_msgs.msg import Bool
from support.bench import bench
from support.ros import COMMAND, eventually, started

from swarm_spi.core import results
from swarm_spi.fleet.trials import PART_BYTES, choose, uploads_from
from swarm_spi.geometry import Pose
from swarm_spi.geometry.frames import between, length
from swarm_spi.learning import storage
from swarm_spi.processes.isolation import is_simulated_here
from swarm_spi.ros.topics import LATCHED
from swarm_spi.ros.watch import Watch
from swarm_spi.wire.names import topic_root

FOOD = {"name": "foraging", "size": [10, 8], "food": 30}


def test_start_pause_stop_and_a_reboot(tmp_path):
    with bench(tmp_path) as lab:
        lab.launch("arena")
        robot, base = lab.boot("tb1"), lab.bases["tb1"].base
        start = lab.start()
        eventually(lambda: base.pose.x > 1.3)
        assert lab.run("pause").stdout == "Paused: tb1.\n"
        assert "This start is over" in start.communicate(timeout=30)[0]
        assert lab.stays_still("tb1", 0.5)
        step = lab.statuses()["tb1"].step

        start = lab.start()
        eventually(lambda: lab.statuses()["tb1"].step > step)
        robot.terminate()
        robot.wait(30)
        lab.boot("tb1")
        assert lab.stays_still("tb1")
        assert length(between(lab.report("tb1", lambda r: r.pose).pose, base.pose)) < 0.05

        second = lab.start()
        lab.moving("tb1")
        assert "it came up or was stopped after this start" in start.communicate(timeout=30)[0]
        second.send_signal(signal.SIGINT)
        assert second.communicate(timeout=30)[0].endswith("Stopped: tb1.\n")
        assert lab.stays_still("tb1", 0.5)
    events = [json.loads(line) for line in (lab.home / "tb1.log").read_text().splitlines()]
    assert {"boot", "beacon", "moved", "order"} <= {event["event"] for event in events}
    assert "paused by the operator" in [e["to"] for e in events if e["event"] == "stopped"]


def test_a_bump_or_a_lift_holds_a_robot_until_it_is_placed(tmp_path):
    with bench(tmp_path, body={"items": "detector"}) as lab:
        imu = Imu()
        imu.linear_acceleration.z = 9.8
        lab.boot("tb1")
        lab.keep_publishing("/tb1/imu", imu)
        lab.start()
        let_go = lab.spin_by_hand("tb1")
        lab.moving("tb1")
        relent = lab.keep_publishing("/tb1/bump", Bool(data=True))
        lab.report("tb1", lambda report: report.stopped.startswith("it bumped") and report.held)
        relent()
        assert lab.stays_still("tb1", 0.5)
        assert "is not on the floor" in lab.run("place", "tb1", 9, 9, 0).stderr
        let_go()
        base = lab.bases["tb1"].base
        base.pose = Pose(3.26, 2.24, -1.4)
        assert lab.run("place", "tb1", 3.25, 2.25, -1.5).stdout == "Placed: tb1.\n"
        eventually(lambda: abs(base.pose.yaw + 1.571) < 0.05)

        imu.orientation.x, imu.orientation.w = 0.2, 0.98
        assert lab.report("tb1", lambda r: r.stopped.startswith("it was lifted")).pose is None


@pytest.mark.long
def test_robots_join_only_within_a_trial_and_a_low_battery_hands_the_lead_on(tmp_path):
    models = {"tb1": "tb3_burger", "tb2": "tb3_burger"}
    with bench(tmp_path, models, floor={"dead_man": False}) as lab:
        lab.launch("arena")
        lab.boot("tb1")
        lab.report("the-arena")
        lab.operator.start(choose(lab.scenario, name="later"))
        lab.report("tb1", lambda report: report.trial.name == "later")
        lab.boot("tb2")
        assert lab.stays_still("tb2", 2)
        assert [robot.neighbours for robot in lab.statuses().values()] == [(), ()]
        assert lab.run("start", "--real").returncode == 0

        def follower():
            return next((r for r in lab.statuses().values() if r.parent), None)

        other = eventually(follower)
        leader = f"tb{other.leader}"
        lab.keep_publishing(f"/{leader}/battery_state", BatteryState(percentage=9.0))
        eventually(lambda: lab.statuses()[leader].state == "parked")
        eventually(lambda: lab.statuses()[other.name].leader == other.id)
        eventually(lambda: lab.stays_still(leader, 2))
        pose = lab.bases[leader].base.pose
        assert max(abs(pose.x % 0.5 - 0.25), abs(pose.y % 0.5 - 0.25)) < 0.05
        lab.moving(other.name)


@pytest.mark.long
def test_trials_are_recorded_survive_a_power_cut_and_do_not_leak(tmp_path):
    with bench(tmp_path, task=FOOD, learner="q", steps=3) as lab:
        arena, robot, trials = lab.launch("arena"), lab.boot("tb1"), lab.home / "trials"

        def learned(trial):
            return storage.read(trials / trial / "tb1.json").state["learner"]

        assert "is finished" in lab.start("--trial", "one", "--seed", 7).communicate(timeout=90)[0]
        first = learned("one")
        for child in arena, robot:
            child.kill()
        eventually(lambda: not lab.reports())
        lab.launch("arena")
        lab.boot("tb1")
        assert lab.report("tb1").trial.name == "one"
        assert "trial one is finished" in lab.run("start", "--real").stderr

        # With no scan the robot cannot take a step, so what it saves is what it began with.
        lab.bases["tb1"].read_scan = lambda: None
        # Random white space makes the file too large for one message, even when it is compressed.
        padding = random.Random(0).randbytes(4 * PART_BYTES).translate(b" \t\r\n" * 64)
        (large := tmp_path / "large").mkdir()
        (large / "tb1.json").write_bytes((trials / "one/tb1.json").read_bytes() + padding)
        assert len(uploads_from(large, lab.scenario)["tb1"].content) > PART_BYTES
        for words in ["two"], ["three", "--load", large]:
            start = lab.start("--trial", *words)
            lab.report("tb1", lambda report, name=words[0]: report.trial.name == name)
            start.terminate()
            assert start.wait(30) == 0
        assert learned("two") != learned("three") == learned("one") == first
    record = results.read(trials / "one")
    assert (record.body, record.seed, record.steps) == ("real", 7, 3)
    assert record.scenario["learner"]["name"] == "q"


@pytest.mark.long
def test_check_names_each_fault_and_stop_names_who_is_missing(tmp_path):
    models = {"tb1": "tb3_burger", "tb2": "tb4_lite", "tb3": "tb3_burger"}
    with bench(tmp_path, models) as lab:
        twin = [{**lab.data["robots"][1], "id": 1}]
        lab.launch("robot", "tb1", "--namespace", "elsewhere")
        lab.launch("robot", "tb2", "--set", f"robots={json.dumps(twin)}")
        lab.node.create_subscription(Twist, "/elsewhere/cmd_vel", print, LATCHED)
        lab.report("tb1", lambda report: "QoS" in str(report.findings))
        lab.report("tb2")
        stop = lab.launch("stop", stderr=subprocess.PIPE)
        check = lab.run("check")
        assert stop.communicate(timeout=60)[1].endswith("did not confirm:\n  tb3: not heard\n")
    assert stop.returncode == check.returncode == 1
    for line in [
        "tb1    tb3_burger  0.75 m  0.25 m  1.25, 0.75, 0.00  right",
        "tb1: no scan: nothing publishes /elsewhere/scan\n  remedy: start the maker's bring-up",
        "tb1: wrong command QoS: /elsewhere/cmd_vel",
        "tb1: duplicate id: 2 robots have id 1 (tb1, tb2)",
        "tb2: different scenario: it differs from this one in robots\n",
        "tb2: its bumper and wheel-drop sensors are not heard",
        "tb3: not heard",
        "the-arena: not heard",
    ]:
        assert line in check.stdout


def test_a_simulation_and_the_hardware_take_only_their_own_orders(tmp_path):
    with bench(tmp_path, {"tb1": "tb3_burger", "tb2": "tb3_burger"}, steps=10**5) as lab:
        lab.boot("tb1")
        lab.launch("run", "--ros", "--set", "ros.processes=1", stdout=subprocess.DEVNULL)
        watch = Watch(lab.node, topic_root("bench", real=False))

        def steps():
            return sum(robot.step for robot in watch.snapshot().robots)

        eventually(lambda: steps() and any(robot.parent for robot in watch.snapshot().robots))
        assert lab.run("stop", "--sim").stdout == "Stopped: tb1, tb2.\n"
        eventually(lambda: all("stopped" in robot.stopped for robot in watch.snapshot().robots))
        stopped_at = steps()
        lab.spin_by_hand("tb1")
        assert lab.stays_still("tb1", 1)
        assert steps() == stopped_at
        assert lab.run("start").stdout == "Started: tb1, tb2.\n"
        eventually(lambda: steps() > stopped_at)
        assert lab.stays_still("tb1", 0.5)
        assert (lab.report("tb1").order, lab.statuses()["tb1"].neighbours) == (0, ())

        lab.launch("stop", "--real", stderr=subprocess.DEVNULL)
        lab.report("tb1", lambda report: report.stopped == "stopped by the operator")
        running_at = steps()
        eventually(lambda: steps() > running_at + 10)


def test_a_plain_stop_reaches_real_robots_although_their_swarm_is_also_simulated(tmp_path):
    with bench(tmp_path, body={"items": "detector"}, steps=10**5) as lab:
        lab.launch("run", "--ros", stdout=subprocess.DEVNULL)
        watch = Watch(lab.node, topic_root("bench", real=False))
        eventually(lambda: watch.snapshot().robots)
        alone = lab.run("stop")
        assert (alone.returncode, alone.stdout) == (0, "Stopped in the simulation: tb1.\n")

        lab.boot("tb1")
        lab.start()
        lab.spin_by_hand("tb1")
        lab.moving("tb1")
        lines = lab.run("stop").stdout.splitlines()
        assert sorted(lines) == [
            "Stopped in the simulation: tb1.",
            "Stopped on the real floor: tb1.",
        ]
        assert lab.stays_still("tb1", 0.5)


@pytest.mark.skipif(not shutil.which("fastdds"), reason="needs Fast DDS's discovery server")
@pytest.mark.long
def test_a_simulation_that_uses_the_network_is_found_there(tmp_path, monkeypatch):
    port, picture = 11900 + int(os.environ["ROS_DOMAIN_ID"]), tmp_path / "tree.dot"
    with ExitStack() as stack:
        stack.enter_context(started("fastdds", "discovery", "-i", 0, "-l", "127.0.0.1", "-p", port))
        monkeypatch.setenv("ROS_DISCOVERY_SERVER", f"127.0.0.1:{port}")
        monkeypatch.setenv("ROS_SUPER_CLIENT", "True")

        def launch(*words):
            return stack.enter_context(started(*COMMAND, *words, stdout=subprocess.PIPE))

        changes = "ros.network=true", "ros.processes=1", "robots=2", "steps=100000"
        launch("run", "foraging", "--ros", *(f"--set={change}" for change in changes))
        eventually(lambda: is_simulated_here("foraging"))
        status = launch("status", "foraging", "--json")
        inspector = launch("inspect", "--swarm=foraging", "--export", picture)
        assert '"r2"' in status.communicate(timeout=60)[0]
        assert inspector.wait(60) == 0
    assert "r2" in picture.read_text()
