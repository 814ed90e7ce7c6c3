"""Real Gazebo, headless. CI must have it; elsewhere these are skipped without it."""

import json
import math
import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from support.own_controllers import BANDIT, GRADIENT, VOTE, faulty, in_rows, place_of
from support.referee import Referee
from support.ros import COMMAND, eventually, ros_node, started

from swarm_spi.gazebo import programs
from swarm_spi.processes.parameters import Parameters
from swarm_spi.ros.watch import Watch
from swarm_spi.wire.names import topic_root

pytestmark = [
    pytest.mark.skipif(
        not shutil.which("gz") and not os.environ.get("CI"), reason="run make gazebo-setup"
    ),
    pytest.mark.timeout(400),
]
MODELS = "tb3_burger", "tb3_waffle_pi", "tb4_lite", "tb4_standard"
SMALL = "task={size: [7, 6], cell: 0.6, food: 10}", "learner=scripted", "gazebo.window=false"


def test_four_kinds_of_robot_forage_on_target_and_apart_and_outlive_their_leader():
    robots = ", ".join(f"{{name: {model}, model: {model}}}" for model in MODELS)
    wrong = "gazebo.slip=0.04", "gazebo.start_error=0.03", f"gazebo.start_yaw_error={math.pi / 60}"
    run = f"robots=[{robots}]", "steps=10", "faults=[{step: 4, do: kill}]", "gazebo.speed=2"
    referee = Referee(Parameters("foraging", (*SMALL, *wrong, *run)))
    *_, last = referee.watch()
    assert len(referee.stops) >= 30
    metres, degrees = referee.worst_stop
    assert metres < 0.05
    assert degrees < 5
    assert referee.judged > 100
    assert min(referee.robot_gap, referee.wall_gap) > 0
    assert [robot.step for robot in last.live] == [10] * 3
    assert {robot.leader for robot in last.live} == {root.id for root in last.branches()[0]}
    assert len(last.branches()[0]) == 1
    assert last.arena.reward > 0


@pytest.mark.long
def test_the_example_of_a_users_own_task_runs_unchanged_and_gazebo_ends_quietly(capfd):
    example = Path(__file__).parents[2] / "examples/own_task"
    path = os.pathsep.join([str(example), os.environ.get("PYTHONPATH", "")])
    changes = "--set", "steps=5", "--set", "gazebo={window: false, speed: 2}"
    command = *COMMAND, "run", example / "brigade.yaml", "--gazebo", "--json", *changes
    with started(*command, env={**os.environ, "PYTHONPATH": path}, stdout=subprocess.PIPE) as run:
        result = json.loads(run.communicate(timeout=300)[0])
    assert run.returncode == 0
    assert {"chief", "hose", "pump"} <= {robot["role"] for robot in result["robots"]}
    assert "Stack trace" not in capfd.readouterr().err


@pytest.mark.long
def test_the_examples_and_a_controller_that_drives_and_then_loops_run_for_a_duration(tmp_path):
    controllers = {"g1": GRADIENT, "g2": GRADIENT, "vote": VOTE, "bandit": "learner"}
    scenario = {
        "name": "mixed",
        "duration": 10,
        "task": {"name": "foraging", "size": [6, 7], "food": 4},
        "learner": BANDIT,
        "robots": in_rows(**controllers, loops=faulty("loops")),
        "controller_timeout": 1,
        "gazebo": {"window": False, "speed": 2},
    }
    (file := tmp_path / "mixed.yaml").write_text(json.dumps(scenario))
    with started(*COMMAND, "run", file, "--gazebo", "--json", stdout=subprocess.PIPE) as run:
        result = json.loads(run.communicate(timeout=300)[0])
    g1, g2, vote, bandit, loops = result["robots"]
    assert (g1["reports"], g2["reports"]) == ({"hops": 0}, {"hops": 1})
    assert vote["reports"]["votes"] == 1
    assert 1 < result["steps"] < 10  # The clock ended the run, since a step on wheels is slow.
    assert (bandit["failure"], result["learner"]) == (None, "bandit.py:Bandit")
    assert loops["x"] == pytest.approx(1.25, abs=0.05)
    assert loops["failure"].startswith(place_of("loops"))
    assert len({robot["leader"] for robot in result["robots"]}) == 1


@pytest.mark.long
def test_items_move_as_they_are_eaten_and_sigkill_leaves_nothing_behind(tmp_path):
    changes = [word for change in (*SMALL, "robots=1") for word in ("--set", change)]
    # Every process of the run inherits this, and the world's folder is made in it.
    marked = {**os.environ, "TMPDIR": str(tmp_path)}
    command = *COMMAND, "run", "foraging", "--gazebo", *changes
    with started(*command, env=marked, stdout=subprocess.DEVNULL) as run, ros_node() as node:
        watch, layouts = Watch(node, topic_root("foraging", real=False)), []

        def note_layout():
            if arena := watch.snapshot().arena:
                layouts.append(set(zip(arena.items[0].columns, arena.items[0].rows, strict=True)))
            return layouts

        eventually(note_layout)
        first = eventually(lambda: note_layout() and discs(), 150)
        eventually(lambda: note_layout() and first != discs() in layouts, 150)
        assert len(processes_marked(tmp_path)) >= 6
        run.send_signal(signal.SIGKILL)
        eventually(lambda: not processes_marked(tmp_path))
    assert not list(tmp_path.iterdir())


def discs():
    """The cells in which Gazebo shows an item."""
    echo = programs.gz(
        "echo", "topic", "-e", "-n1", "--json-output", "-t", "/world/arena/pose/info"
    )
    output = subprocess.check_output(
        echo.command, env={**os.environ, **echo.environment}, timeout=150
    )
    places = [
        pose["position"]
        for pose in json.loads(output.splitlines()[0])["pose"]
        if pose["name"].startswith("item-")
    ]
    return {(int(at["x"] / 0.6), int(at["y"] / 0.6)) for at in places if at["z"] > 0}


def processes_marked(folder):
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if f"TMPDIR={folder}".encode() in (process / "environ").read_bytes():
                found.append(process.name)
        except OSError:
            continue
    return found
