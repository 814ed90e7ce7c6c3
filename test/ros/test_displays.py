"""What one running swarm shows to the terminal, to RViz and to diagnostic tools."""

import json
import signal
import subprocess
import sys

import pytest
import yaml
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from nav_msgs.msg import OccupancyGrid
from rclpy.qos import QoSProfile
from support.inspector import ROOT, frame, robots
from support.ros import COMMAND, eventually, ros_node, started
from visualization_msgs.msg import Marker, MarkerArray

from swarm_spi.common.files import SHARE
from swarm_spi.core.listings import RuleRequest
from swarm_spi.recording.reading import Recording
from swarm_spi.ros.arena.markers import markers
from swarm_spi.ros.listings import ListingClient
from swarm_spi.ros.robot.status import diagnosis
from swarm_spi.ros.topics import LATCHED, RawInbox
from swarm_spi.scenario import load
from swarm_spi.wire import occupancy


def status(*words):
    return subprocess.run([*COMMAND, "status", *words], capture_output=True, text=True, timeout=60)


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    """Three robots in one tree, a fourth that died at once, and the file that records them."""
    folder = tmp_path_factory.mktemp("shown")
    (file := folder / "shown.yaml").write_text(
        "{name: shown, robots: 4, steps: 100000, radio: {range: 50}, ros: {processes: 1},"
        " map: rooms.map, faults: [{step: 1, do: kill, robots: r4}]}"
    )
    command = *COMMAND, "run", file, "--ros", "--record", folder / "run.mcap"
    with started(*command, stdout=subprocess.DEVNULL):

        def formed():
            shown = json.loads(status(file, "--json").stdout or "{}")
            parents = [robot["parent"] for robot in shown.get("robots", []) if robot["alive"]]
            return shown.get("steps", 0) > 12 and sorted(map(bool, parents)) == [0, 1, 1] and shown

        yield file, eventually(formed, 90)


def heard(message_type, topic, qos=None):
    with ros_node() as node:
        inbox = RawInbox(node, message_type, topic, qos or QoSProfile(depth=5))
        return eventually(lambda: list(inbox))[-1]


def test_status_as_json_names_the_robot_that_a_late_joiner_never_heard(running):
    _, shown = running
    assert (shown["swarm"], shown["real"], shown["unheard"]) == ("shown", False, ["r4"])
    assert [robot["name"] for robot in shown["robots"]] == ["r1", "r2", "r3"]
    assert len({robot["leader"] for robot in shown["robots"]}) == 1


def test_status_finds_the_only_swarm_and_prints_its_tree(running):
    rows = [line for line in status().stdout.splitlines() if line[0] not in "│ "]
    heading, _, leader, *others, footing = rows
    assert heading.startswith("shown (simulated)  3 robots in 1 group")
    assert "leader" in leader and [line[:3] for line in others] == ["├─ ", "└─ "]
    assert footing == "not heard: #4"


def test_status_watches_and_records_until_ctrl_c(running, tmp_path):
    command = *COMMAND, "status", running[0], "--json", "--record", tmp_path / "watched"
    with started(*command, stdout=subprocess.PIPE) as watcher:
        steps = [json.loads(watcher.stdout.readline())["steps"] for _ in range(3)]
        watcher.send_signal(signal.SIGINT)
        assert watcher.wait(30) == 0
    recording = Recording(tmp_path / "watched")
    assert steps[0] < steps[-1] <= list(recording.play())[-1][0].arena.step
    assert not recording.cut_short


def test_a_recording_of_a_ros_run_opens_while_it_is_written_and_has_rules(running):
    recording = Recording(running[0].with_name("run.mcap"))
    snapshot, tables = eventually(lambda: [m for m in recording.play() if len(m[1]) == 3])[-1]
    assert snapshot.arena.down == (4,) and tables.keys() == set(map(RuleRequest, (1, 2, 3)))


def test_the_bundled_view_shows_the_topic_and_frame_that_the_markers_use(running):
    view = yaml.safe_load((SHARE / "config/swarm.rviz").read_text())["Visualization Manager"]
    drawn = heard(MarkerArray, view["Displays"][0]["Topic"]["Value"]).markers
    assert {marker.header.frame_id for marker in drawn} == {view["Global Options"]["Fixed Frame"]}
    assert len({(marker.ns, marker.id) for marker in drawn}) == len(drawn)
    layers = {marker.ns.removeprefix("shown (simulated): "): marker for marker in drawn}
    assert len(layers["food"].points) > 20 and len(layers["tree"].points) == 4
    assert layers["names"].text.startswith("r4\nsilent for")


def test_the_bundled_view_gets_the_map_although_it_joins_late(running):
    view = yaml.safe_load((SHARE / "config/swarm.rviz").read_text())["Visualization Manager"]
    grid = heard(OccupancyGrid, view["Displays"][1]["Topic"]["Value"], LATCHED)
    assert grid.header.frame_id == view["Global Options"]["Fixed Frame"]
    assert occupancy.decode(grid) == (rooms := load(running[0]).floor_map)
    recording = Recording(running[0].with_name("run.mcap"))
    assert eventually(lambda: [s for s, _ in recording.play() if s.arena and s.arena.map == rooms])


def test_markers_stand_where_the_robots_do_and_links_that_are_gone_are_deleted():
    shown = frame({1: 0, 2: 1})
    layers = {marker.ns.partition(": ")[2]: marker for marker in markers(shown, ROOT).markers}
    ends = [(point.x, point.y) for point in layers["tree"].points]
    assert ends == [(shown.robots[i].pose.x, shown.robots[i].pose.y) for i in (2, 1)]
    assert 0 < layers["names"].scale.x < layers["names"].scale.z
    assert (layers["tree"].action, layers["pruned links"].action) == (Marker.ADD, Marker.DELETE)


def test_each_live_robot_is_on_the_diagnostics_topic(running):
    report = heard(DiagnosticArray, "/diagnostics")
    assert [one.name for one in report.status] == [f"swarm/sim/shown/r{i}" for i in (1, 2, 3)]
    assert report.header.stamp.sec > 0


def test_a_learner_that_fails_to_list_its_rules_does_not_end_its_robot(tmp_path):
    script = (
        "from swarm_spi import cli; from swarm_spi.core.robot import Robot; "
        "Robot.rules = lambda _: 1 / 0; cli.main()"
    )
    words = "node", "robots", "r1", "--ros-args", "-p", "scenario:=pills"
    with (
        (log := tmp_path / "log").open("w") as errors,
        started(sys.executable, "-c", script, *words, stderr=errors) as process,
        ros_node() as node,
    ):
        asker = ListingClient(node, "/swarm/sim/pills")
        eventually(
            lambda: (
                asker.ask(RuleRequest(1)) or log.read_text().count("r1 cannot tell its rules") > 1
            )
        )
        assert process.poll() is None


def test_a_stopped_or_troubled_robot_is_a_warning():
    statuses = robots({1: 0, 2: 1}, stopped={2: "bumped"}, problems={2: ("no scan",)})
    assert [(d.level, d.message) for d in (diagnosis("lab", robot) for robot in statuses)] == [
        (DiagnosticStatus.OK, "leading"),
        (DiagnosticStatus.WARN, "stopped: bumped; no scan"),
    ]
