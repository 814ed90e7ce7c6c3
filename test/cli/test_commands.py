import csv
import json
import os
import pty
import select
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from support.command import invoke
from support.ros import COMMAND, started

from swarm_spi.cli.terminal import forest
from swarm_spi.common.csv_files import as_csv
from swarm_spi.core import results
from swarm_spi.core.status import Snapshot, Status
from swarm_spi.geometry import Pose


def test_help_loads_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "swarm_spi", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True, timeout=60)
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "compare" in done.stdout
    assert not imported & {"numpy", "rclpy", "yaml", "rich", "swarm_spi.scenario"}


def test_the_command_that_colcon_installs_can_start_workers(tmp_path):
    script = Path(__file__).parents[2] / "scripts/swarm-spi"
    line = "compare foraging --seeds 1 --set steps=2 --learner q --json"
    command = [sys.executable, script, *line.split()]
    done = subprocess.run(command, capture_output=True, check=True, timeout=60, cwd=tmp_path)
    assert json.loads(done.stdout)["learners"][0]["runs"] == 1


def test_off_a_terminal_a_run_prints_plain_lines_a_tree_and_a_summary():
    lines = invoke("run foraging --set steps=200 --set radio.range=50").stdout.splitlines()
    assert lines[0] == "foraging: 10 robots, learner fs, seed 0"
    progress, headings, leader, *others = [line for line in lines if line[0] not in "│ "][-13:-1]
    assert progress.startswith("step 200/200: reward ")
    assert headings.split() == ["robot", "reward", "state"]
    assert "(leader)" in leader
    assert all(line[:3] in ("├─ ", "└─ ") for line in others)
    assert lines[-1].startswith("Reward ")
    assert "\x1b" not in "".join(lines)


def test_on_a_terminal_the_tree_is_redrawn_live():
    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "100", "LINES": "30"}
    with started(*COMMAND, "run", "foraging", "--set", "steps=1e6", stdout=theirs, env=environment):
        screen = b""
        while screen.count(b"/1000000") < 3 and select.select([ours], [], [], 60)[0]:
            screen += os.read(ours, 65536)
    os.close(ours)
    os.close(theirs)
    assert screen.count(b"/1000000") >= 3
    assert "└─ ".encode() in screen
    assert b"\x1b[1A" in screen


def test_json_is_one_object_and_nothing_else():
    result = json.loads(invoke("run foraging --json --set steps=200 --set radio.range=50").stdout)
    assert result["reward"] == pytest.approx(sum(result["episodes"]))
    assert result["reward"] == pytest.approx(sum(r["reward"] for r in result["robots"]) / 10)
    (leader,) = [robot for robot in result["robots"] if robot["parent"] is None]
    assert {robot["leader"] for robot in result["robots"]} == {leader["id"]}
    assert {"id", "name", "leader", "parent", "role", "reward"} <= leader.keys()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("run forageing", "did you mean foraging?"),
        ("run foraging --json --set radio.loss=30", "must be at most 1"),
        ("run foraging --load nowhere", "nowhere: holds nothing learned"),
        ("run foraging --save /dev/null/x", "cannot save"),
        ("compare foraging --learner spy", "did you mean spi?"),
        ("rules .", "holds nothing learned"),
    ],
)
def test_a_mistake_is_one_line_on_standard_error(line, message):
    result = invoke(line, status=1)
    assert result.stdout == ""
    assert message in result.stderr
    assert len(result.stderr.splitlines()) == 1


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_is_saved_and_summed_up(tmp_path, number):
    command = [*COMMAND, "run", "foraging", "--set", "steps=1e6", "--save", "kept"]
    with started(*command, stdout=subprocess.PIPE) as child:
        child.stdout.readline()
        child.send_signal(number)
        assert "Reward " in child.communicate(timeout=60)[0]
    assert child.returncode == 130
    assert 0 < results.read(tmp_path / "kept").steps < 1e6
    assert "r10, learner fs" in invoke("rules kept --robot r10").stdout


def test_rules_are_a_tree_of_goals():
    invoke("run foraging --set steps=300 --save kept")
    printed = invoke("rules kept").stdout
    assert "food ahead, forward -> reward  p=" in printed
    assert printed.index("goal: reward") < printed.index("goal: food ahead\n")
    assert len(json.loads(invoke("rules kept --json").stdout)) == 10


def test_compare_runs_the_papers_learners_without_sharing(tmp_path):
    line = "compare foraging --seeds 2 --set steps=200 --set robots=2 --json"
    rows = json.loads(invoke(line).stdout)["learners"]
    assert [row["learner"] for row in rows][:3] == ["random", "q", "spi,epsilon=0"]
    assert not any(row["sharing"] for row in rows)
    assert all(low <= mean <= high for row in rows for low, mean, high in row["episodes"])
    with (tmp_path / "foraging-compared/episodes.csv").open(encoding="utf-8-sig") as file:
        assert len(list(csv.DictReader(file))) == len(rows) * 2 * 2
    assert (tmp_path / "foraging-compared/curves.png").read_bytes().startswith(b"\x89PNG")


def test_compare_agrees_with_run_and_plots_a_saved_run_beside_its_own(tmp_path):
    (tmp_path / "foraging-compared").mkdir()
    invoke("run foraging --set steps=100 --set seed=3 --set learner.share=false --save trial")
    line = "compare foraging --seeds 1 --set steps=100 --set seed=3 --trial trial --json"
    output = json.loads(invoke(f"{line} --learner fs --learner fs,share=true").stdout)
    alone, together, saved = output["learners"]
    assert alone["reward"] == saved["reward"]
    assert (alone["sharing"], together["sharing"], saved["sharing"]) == (False, True, False)
    assert output["folder"] == "foraging-compared-2"


def test_text_from_the_network_cannot_steer_the_terminal():
    robot = Status(1, "[bold]\x1b[2J", Pose(0, 0), last_rule="a\nb")
    _, line = forest(Snapshot(0, None, (robot,)))
    assert line.plain.split() == ["[bold]\ufffd[2J", "0", "a\ufffdb"]


def test_text_in_a_csv_file_cannot_become_a_formula():
    written = as_csv([["=1+1", " @x", "-y", -1.5, "a,b"]])
    assert written.decode("utf-8-sig") == "'=1+1,' @x,'-y,-1.5,\"a,b\"\r\n"


def test_of_two_values_for_one_key_the_last_holds_and_the_user_is_told():
    result = invoke("run foraging --json --set steps=1 --set seed=2 --set steps=3")
    assert result.stderr.startswith("Warning: --set steps=1: is repeated, so steps=3 holds\n")
    assert json.loads(result.stdout)["steps"] == 3
