"""``run`` and ``compare`` with a user's controller or learner."""

import csv
import json
import shutil
import subprocess
from itertools import product
from pathlib import Path

import pytest
from support.command import invoke
from support.ros import COMMAND

from swarm_spi.scenario import load
from swarm_spi.sim.saved_runs import saved_arms

ROOT = Path(__file__).parents[2]
CODE = """
import os
from dataclasses import dataclass

from swarm_spi.control import Controller, Move

print("imported")


@dataclass
class Walk(Controller):
    fails: float = 0.0

    def step(self, robot):
        if robot.id == 1 and robot.time == 0 and robot.random.random() < self.fails:
            raise KeyError("food")
        return Move(robot.random.randrange(3))


class Loud(Controller):
    def __init__(self):
        print("made")

    def step(self, robot):
        print("stepped")
        os.write(1, b"written")


class Tell(Controller):
    def step(self, robot):
        robot.report("first", robot.id == 1)
        robot.report("reward", robot.id)
        robot.report("name", robot.name)


@dataclass
class Say(Controller):
    text: str

    def step(self, robot):
        robot.report(self.text, 1)
        robot.report("said", self.text)
"""
STUCK = """
from dataclasses import dataclass

from swarm_spi.control import Controller


@dataclass
class Stuck(Controller):
    method: str = ""

    def __post_init__(self):
        if self.method:
            setattr(self, self.method, self.loop)

    def loop(self, *arguments):
        while True: ...

    def step(self, robot):
        return None
"""
GIVER = """
from swarm_spi.learning.q import Q


class Giver(Q):
    signature = 1

    def give(self):
        return {}

    def take(self, experiences):
        pass
"""


@pytest.fixture(autouse=True)
def files(elsewhere):
    for example in ("controllers", "own_learner"):
        shutil.copytree(ROOT / "examples" / example, ".", dirs_exist_ok=True)
    Path("own.py").write_text(CODE)
    Path("walk.yaml").write_text(
        '{controller: "own.py:Walk", task: foraging, steps: 100, robots: 2}'
    )


def compared(words):
    return json.loads(invoke(f"compare {words} --json --out out").stdout)["learners"]


def test_a_run_names_its_controller_and_nothing_that_it_lacks():
    printed = invoke("run gradient.yaml").stdout
    assert printed.startswith("gradient: 5 robots, controller gradient.py:Gradient, seed 0\n")
    assert printed.endswith("Ran 10 steps.\n")
    assert not any(word in printed.lower() for word in ("learner", "sharing", "reward"))
    mixed = invoke("run gradient.yaml --set robots.4.controller=learner").stdout
    assert "controller gradient.py:Gradient, learner fs," in mixed


def test_a_run_whose_controller_failed_gives_its_result_and_the_status_1():
    failed = invoke("run walk.yaml --set controller.fails=1 --save A", status=1)
    assert failed.stdout.endswith(" per robot in 100 steps; no contacts; 1 controller failed.\n")
    assert failed.stderr.endswith("Error: r1 failed: own.py:16 raised KeyError: 'food'\n")
    assert json.loads(Path("A/run.result.json").read_text())["steps"] == 100


@pytest.mark.parametrize(
    ("method", "option", "status", "said"),
    [
        ("save_state", "--save B", 1, "Error: "),
        ("load_state", "--load A", 1, "r1.json: cannot be loaded: "),
        ("list_rules", "--save B", 0, "r1 is saved without its rules: "),
    ],
)
def test_a_method_that_blocks_outside_a_step_is_named(method, option, status, said):
    Path("stuck.py").write_text(STUCK)
    line = "run stuck.yaml --set steps=1 --set controller_timeout=0.3"
    Path("stuck.yaml").write_text(
        "robots: [{name: r1, controller: stuck.py:Stuck}, {name: r2, controller: own.py:Tell}]"
    )
    invoke(f"{line} --save A")
    errors = invoke(f"{line} {option} --set robots.0.controller.method={method}", status).stderr
    assert f"{said}stuck.py:16 blocked for longer than controller_timeout" in errors
    assert Path("B/r2.json").exists() == ("--save" in option)


@pytest.mark.parametrize("given", ["'text'", "['text']", "b'one'", "[3]", "None"])
def test_a_learner_that_gives_anything_but_a_list_of_bytes_is_named(given):
    Path("giver.py").write_text(GIVER.format(given))
    line = "run foraging --set steps=2 --set robots=1 --set learner=giver.py:Giver"
    last = invoke(line, status=1).stderr.splitlines()[-1]
    assert last.endswith(f"give() must return a list of bytes, not {given}")


@pytest.mark.parametrize("verb", ["run", "compare --seeds 1"])
def test_with_json_what_the_code_prints_goes_to_standard_error(verb):
    line = f"{verb} walk.yaml --json --set controller=own.py:Loud --set steps=1"
    done = subprocess.run([*COMMAND, *line.split()], capture_output=True, text=True, timeout=60)
    assert json.loads(done.stdout)
    assert all(word in done.stderr for word in ("imported", "made", "stepped", "written"))


@pytest.mark.long
def test_compare_runs_the_controller_or_what_takes_its_place_on_the_same_task():
    (row,) = compared("gradient.yaml --seeds 1")
    assert (row["label"], row["steps"]) == ("gradient.py:Gradient", 10)
    labels = ["own.py:Walk", "bandit.py:Bandit,epsilon=0.5", "q"]
    rows = compared("walk.yaml --seeds 1 --learner " + " --learner ".join(labels))
    changes = ["", "--set learner=bandit.py:Bandit --set learner.epsilon=0.5", "--set learner=q"]
    for row, label, change in zip(rows, labels, changes, strict=True):
        change += " --set controller=learner --set learner.share=false" * bool(change)
        run = json.loads(invoke(f"run walk.yaml --json {change}").stdout)
        assert (row["learner"], row["reward"]) == (label, run["reward"])
    assert len({row["reward"] for row in rows}) > 1
    (row,) = compared("foraging --seeds 1 --set steps=100 --set robots=2 --learner own.py:Walk")
    assert row["reward"] == rows[0]["reward"]


def test_compare_gives_the_mean_of_each_numeric_report():
    labels = "--learner gradient.py:Gradient --learner gradient.py:Gradient,source=3"
    end, middle = compared(f"gradient.yaml --seeds 2 {labels}")
    assert (end["report.hops"], middle["report.hops"]) == (2.0, pytest.approx(1.2))
    heading = invoke("compare gradient.yaml --seeds 1").stdout.splitlines()[0]
    assert heading.split() == ["learner", "runs", "steps", "report.hops"]
    (row,) = compared("gradient.yaml --seeds 1 --learner own.py:Tell")
    reports = {name: mean for name, mean in row.items() if name.startswith("report.")}
    assert reports == {"report.first": 0.2, "report.reward": 3.0} and row["reward"] == 0


@pytest.mark.long
def test_a_run_in_which_a_controller_failed_is_marked_and_in_no_mean():
    some, every = compared(
        "walk.yaml --seeds 4 --learner own.py:Walk,fails=0.25 --learner own.py:Walk,fails=1"
    )
    rows = list(csv.DictReader(Path("out/episodes.csv").read_text("utf-8-sig").splitlines()))
    rewards = [float(row["reward"]) for row in rows if row["failed"] == "False"]
    assert 0 < some["failed_runs"] == 4 - len(rewards) < 4
    assert some["reward"] == pytest.approx(sum(rewards) / len(rewards))
    assert (every["failed_runs"], every["reward"]) == (4, None)
    printed = invoke("compare walk.yaml --seeds 1 --set controller.fails=1").stdout
    assert "1 (1 failed)" in printed
    assert "With seed 0, r1 failed: own.py:16 raised KeyError: 'food'" in printed


def test_a_saved_run_is_labelled_by_its_controller():
    invoke("run vote.yaml --save A")
    (arm,) = saved_arms([Path("A")], load("vote.yaml"))
    assert arm.label == "vote.py:Vote (saved, grid)"


def test_a_run_shows_and_traces_the_reports():
    assert "hops" in invoke("run gradient.yaml --trace trace.csv").stdout
    last = list(csv.DictReader(Path("trace.csv").read_text("utf-8-sig").splitlines()))[-1]
    assert (last["robot"], last["hops"]) == ("r5", "4")


def test_a_users_text_is_no_formula_in_any_file_and_no_markup_in_the_terminal(monkeypatch):
    monkeypatch.setattr("swarm_spi.cli.comparing.plots", lambda *_: {})
    value = r'"=1;@a[/]\e[2J"'
    line = "gradient.yaml --set controller=own.py:Say --set steps=1"
    ran = invoke(f"run {line} --set controller.text={value} --trace out/trace.csv")
    compared = invoke(f"compare {line} --seeds 1 --vary controller.text={value},+1x --out out")
    refused = invoke("send warehouse \x1b[2J=1;@a[/].csv", status=1)
    for printed in ran.output, compared.output, refused.output:
        assert "=1;@a[/]" in printed and "\ufffd[2J" in printed
    assert {"trace.csv", "runs.csv", "timeline.csv"} < {path.name for path in Path("out").iterdir()}
    for path, delimiter in product(Path("out").glob("*.csv"), ",;"):
        rows = csv.reader(path.read_text("utf-8-sig").splitlines(), delimiter=delimiter)
        assert not any(cell.startswith(tuple("=+@")) for row in rows for cell in row)
