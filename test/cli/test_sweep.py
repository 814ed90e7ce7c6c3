"""``compare --vary``, resuming, runs that fail, and a Dask cluster."""

import csv
import json
import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from support.command import invoke
from support.readers import one_line_at_worst
from support.ros import COMMAND, eventually, started

from swarm_spi.cli import comparing
from swarm_spi.common import charts
from swarm_spi.sim import sweep

CODE = """
import os
import time
from dataclasses import dataclass
from pathlib import Path

from helper import FACTOR
from swarm_spi.control import Controller


@dataclass
class Count(Controller):
    gain: float = 1.0
    fault: str = ""

    def step(self, robot):
        if robot.id == 1 and robot.time == 0:
            with open("played", "a") as log:
                print(self.gain, file=log)
            while Path("hold").exists():
                time.sleep(0.05)
            if self.fault == "exit":
                os._exit(3)
            if self.fault == "raise":
                raise KeyError("food")
        robot.report("$huge^", 1e200)
        robot.report("level", FACTOR * self.gain * robot.time + robot.random.random())
"""


@pytest.fixture(autouse=True)
def files(elsewhere):
    Path("own").mkdir()
    Path("own/count.py").write_text(CODE)
    Path("own/helper.py").write_text("FACTOR = 2")
    Path("own/s.yaml").write_text(
        '{controller: "count.py:Count", robots: 2, steps: 3, controller_timeout: 60}'
    )


@pytest.fixture
def unplotted(monkeypatch):
    """Plots take most of a short comparison's time."""
    monkeypatch.setattr(comparing, "plots", lambda *_: {})


def rows(path):
    return list(csv.DictReader(Path(path).read_text("utf-8-sig").splitlines()))


def played():
    """How many runs have begun since the last call."""
    Path("played").touch()
    count = len(Path("played").read_text().splitlines())
    Path("played").unlink()
    return count


def test_each_row_is_what_run_gives_and_only_missing_runs_are_played():
    line = "compare own/s.yaml --out A --vary controller.gain=-1,2"
    invoke(f"{line} --vary map.size=[3,3] --seeds 2")
    first = rows("A/runs.csv")
    assert [(row["controller.gain"], row["map.size"], row["seed"]) for row in first] == [
        (gain, "[3,3]", seed) for gain in ("-1", "2") for seed in "01"
    ]
    assert "reward" not in first[0] and len(rows("A/timeline.csv")) == 4 * 3
    assert {path.name for path in Path("A").glob("*.png")} == {
        *("curves.png", "against-controller.gain.png", "against-map.size.png")
    }
    run = invoke("run own/s.yaml --json --set controller.gain=2 --set map.size=[3,3] --set seed=1")
    levels = [robot["reports"]["level"] for robot in json.loads(run.stdout)["robots"]]
    assert (float(first[-1]["report.level"]), played()) == (sum(levels) / 2, 4 + 1)

    log = Path("A/runs.jsonl")
    log.write_bytes(log.read_bytes()[:-20])
    assert "Found 3 of 6 runs" in invoke(f"{line},3 --set map.size=[3,3] --seeds 2").stderr
    assert played() == 3 and rows("A/earlier-1/runs.csv") == first
    assert [row | {"map.size": "[3,3]"} for row in rows("A/runs.csv")[:4]] == first


def test_runs_of_code_that_has_changed_are_not_taken_up(unplotted):
    invoke(line := "compare own/s.yaml --seeds 1 --out A")
    Path("own/count.py").write_text(CODE + "# changed")
    assert "Found" not in invoke(line).stderr and played() == 2


def test_a_run_that_fails_or_crashes_ends_only_itself_and_is_tried_again(unplotted):
    line = "compare own/s.yaml --seeds 1 --out A --vary controller.fault=exit,raise"
    assert "1 (1 failed)" in invoke(f"{line},none").stdout
    assert [row["failure"] for row in rows("A/runs.csv")] == [
        "the run's process ended with status 3",
        "r1 failed: count.py:25 raised KeyError: 'food'",
        "",
    ]
    assert played() == 3
    assert "every run failed" in invoke(line.removesuffix(",raise"), 1).stderr and played() == 1


def test_a_sweep_of_stations_resumes_to_the_same_files():
    line = "compare school --set runs=3 --seeds 1 --vary learner.form=literal --out A"
    invoke(line)
    assert "Found 3 of 3 runs" in invoke(line).stderr
    for name in "runs.csv", "summary.csv", "schedule.csv":
        assert rows(f"A/{name}") == rows(f"A/earlier-1/{name}")


def test_text_that_looks_like_a_number_stays_text(unplotted):
    varied = "--vary controller.fault=007 --vary controller.gain=-1e-1"
    printed = invoke(f"compare own/s.yaml --seeds 1 {varied} --out out --json").stdout
    (row,), (summary,) = rows("out/runs.csv"), json.loads(printed)["learners"]
    assert (row["controller.fault"], row["controller.gain"]) == ("007", "-0.1")
    assert (summary["controller.fault"], summary["controller.gain"]) == ("007", -0.1)


def test_a_varied_key_reaches_the_section_that_another_option_chooses():
    def learners(overrides, labels, *varied):
        made = sweep.variants("foraging", overrides, labels, sweep.points(varied))
        return [scenario.learner for scenario, _ in made]

    assert [each.settings.gamma for each in learners([], ["q"], "learner.gamma=0,1e-1")] == [0, 0.1]
    chosen = learners(["learner.epsilon=0.25"], [], "learner=q,{name: spi, share: no}")
    assert [(each.name, each.share, each.settings.epsilon) for each in chosen] == [
        ("q", True, 0.25),
        ("spi", False, 0.25),
    ]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--vary radio.loss=0,30", "--vary radio.loss=30: radio.loss: must be at most 1"),
        ("--vary radio.los=0", "--vary radio.los=0: radio.los: unknown key; did you mean loss?"),
        ("--vary radio.loss", "--vary radio.loss: write KEY=A,B,C"),
        ("--vary seed=1 --vary seed=2", "--vary seed=2: is repeated"),
        ("--vary seed=1,2 --seeds 2", "--vary seed and --seeds both"),
        ("--vary learner=q --learner fs", "--vary learner and --learner both"),
        ("--vary robots=1 --set floor.namespaces.r2=a", "--set floor.namespaces.r2=a: "),
        ("--vary seed=" + ",".join(map(str, range(1001))), "--vary: the values make 1,001"),
        ("--learner q,gamma=9", "--learner q,gamma=9: learner.gamma: must be"),
        ("--learner q,gamma", "--learner q,gamma: write key.path=value"),
    ],
    ids=lambda text: text[:24],
)
def test_a_mistake_names_its_option_before_anything_runs(words, message):
    (line,) = invoke(f"compare foraging --out A {words}", 1).stderr.splitlines()
    assert line.startswith(f"Error: {message}") and not Path("A").exists()


PIECES = ["robots", "radio.loss", "task", "pills", "1", "0.5", "&a", "*a", *"==,,.[]{}:'#\n\t "]


@settings(max_examples=40)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=8).map("".join))
def test_any_text_gives_a_sweep_or_one_line(text):
    for option in text, f"robots={text}":
        with one_line_at_worst():
            assert sweep.variants("foraging", [], [], sweep.points([option]))


def test_the_interval_is_students():
    values = [3.0, 4.5, 9.0, 1.0]
    mean, reach = charts.interval([*values, None])
    expected = stats.t.interval(0.95, 3, sum(values) / 4, stats.sem(values))
    assert (mean - reach, mean + reach) == pytest.approx(expected)


def test_a_cluster_that_loses_a_worker_and_lacks_the_code_gives_the_same_rows(unplotted):
    pytest.importorskip("distributed")
    line = "compare own/s.yaml --seeds 1 --vary controller.gain=1,2 --out"
    invoke(f"{line} here")
    played()
    quiet = {"stderr": subprocess.DEVNULL, "stdout": subprocess.DEVNULL}
    local = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
    with ExitStack() as stack:

        def start(*command):
            return stack.enter_context(started(*command, **quiet))

        dask, found = (sys.executable, "-m", "dask"), Path("scheduler.json")
        start(*dask, "scheduler", *local, "--port", 0, "--scheduler-file", found)
        address = json.loads(eventually(lambda: found.exists() and found.read_text()))["address"]
        Path("hold").touch()
        command = start(*COMMAND, *line.split(), "there", "--dask", address)
        eventually(Path("there").exists)
        Path("own").rename("gone")
        victim, _ = (
            start(*dask, "worker", address, *local, "--nthreads", 1, "--no-nanny") for _ in range(2)
        )
        eventually(lambda: Path("played").exists() and Path("played").read_text().count("\n") == 2)
        os.killpg(victim.pid, 9)
        Path("hold").unlink()
        assert command.wait(60) == 0
    assert played() == 3
    for name in "runs.csv", "timeline.csv", "summary.csv":
        assert Path("there", name).read_bytes() == Path("here", name).read_bytes()
