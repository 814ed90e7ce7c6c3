import csv
import json
import os
import signal
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest
from rich.console import Console
from support.command import invoke
from support.ros import COMMAND, started

from swarm_spi.cli.comparing import table
from swarm_spi.core import results
from swarm_spi.scenario import load
from swarm_spi.sim.experiment import Arm
from swarm_spi.sim.parallel import Request, run_all
from swarm_spi.sim.parcel import Parcel
from swarm_spi.sim.saved_runs import saved_arms
from swarm_spi.sim.swarm import Swarm
from swarm_spi.sim.sweep import variants


def rows(path):
    return list(csv.DictReader(Path(path).read_text("utf-8-sig").splitlines()))


@pytest.mark.parametrize(
    ("name", "changes"), [("foraging", ["learner.share=false"]), ("team", []), ("depots", [])]
)
def test_a_compared_run_is_the_run_itself_with_its_tree(name, changes):
    changes = [*changes, "steps=60", "seed=4"]
    invoke(f"run {name} --save A --set " + " --set ".join(changes))
    request = Request(0, Parcel.of(load(name, changes)), 4)
    (compared,) = [run.result for ended, _ in run_all([request]) for _, run in ended]
    assert compared.encode() == Path("A", results.FILE).read_bytes()
    assert any(robot.parent for robot in compared.robots)


def test_a_row_says_when_it_shares_less_than_run_would():
    line = "compare pills --seeds 1 --set steps=5 --json --learner fs --learner q"
    learners = json.loads(invoke(f"{line} --learner fs,share=true").stdout)["learners"]
    assert [row["label"] for row in learners] == ["fs,share=false", "q", "fs,share=true"]
    asked = json.loads(invoke(f"{line} --set learner.share=true").stdout)["learners"][0]
    assert (asked["label"], asked["sharing"]) == ("fs", True)


def test_only_runs_that_differ_in_nothing_but_seed_share_a_row():
    runs = {
        "a": "foraging",
        "b": "foraging --set seed=1",
        "c": "pills",
        "d": "foraging --set steps=7",
        "e": "foraging --set radio.loss=0.5",
        "f": "foraging --load a",
        "g": "foraging --set learner=q",
        "h": "foraging --set learner=q --set learner.gamma=0.5",
    }
    for folder, words in runs.items():
        invoke(f"run --set steps=5 --set robots=2 {words} --save {folder}")
    Path("cut").mkdir()
    replace(results.read(Path("a")), steps=3).write(Path("cut"))
    scenario = load("foraging", ["steps=5", "robots=2"])
    arms = saved_arms(map(Path, [*runs, "cut", "./a"]), scenario)
    assert [(arm.label, len(arm.results)) for arm in arms] == [
        ("fs (saved, grid)", 2),
        ("fs (saved, grid, task.name=pills)", 1),
        ("fs (saved, grid, steps=7)", 1),
        ("fs (saved, grid, radio.loss=0.5)", 1),
        (f"fs (saved, grid, loaded={results.read(Path('f')).loaded})", 1),
        ("q (saved, grid, learner.gamma=0.1)", 1),
        ("q (saved, grid, learner.gamma=0.5)", 1),
        ("fs (saved, grid, steps=3)", 1),
    ]


@pytest.mark.parametrize("count", [0, 3, 40])
def test_the_table_shows_everything_at_80_columns(count):
    invoke("run foraging --set steps=1 --save A")
    measures = {f"measure{n}x": 1e7 + n for n in range(count)} | {"reward": 77.5}
    result = replace(results.read(Path("A")), measures=measures, reward=12.5)
    console = Console(width=80, record=True)
    console.print(table([Arm("spi,epsilon=0.05", [result]), Arm("fs (saved, real)", [result])]))
    text = console.export_text()
    assert max(map(len, text.splitlines())) <= 80
    assert text.count("spi,epsilon=0.05") == text.count("fs (saved, real)") == text.count("learner")
    assert {"12.5", *measures, *map(str, measures.values())} <= set(text.split())


@pytest.mark.parametrize(
    ("line", "number"),
    [
        ("foraging --set steps=100 --learner q", signal.SIGKILL),
        ("foraging --set steps=100 --learner q", signal.SIGTERM),
        ("school --set runs=2 --learner chains", signal.SIGKILL),
        ("school --set runs=2 --learner chains", signal.SIGINT),
    ],
)
def test_a_comparison_that_ends_early_keeps_the_runs_that_ended(line, number):
    command = [*COMMAND, "compare", *line.split(), "--seeds", "10000", "--out", "A"]
    with started(*command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
        while not Path("A/summary.csv").exists():
            assert child.stderr.readline().endswith(" runs done\n")
        os.killpg(child.pid, number)
        printed, _ = child.communicate(timeout=60)
    (row,) = rows("A/summary.csv")
    assert 0 < int(row.get("runs") or row["repetitions"]) < 10000
    if number != signal.SIGKILL:
        assert (child.returncode, Path("A/curves.png").exists()) == (130, True)
        assert row["learner"] in printed


@pytest.mark.parametrize("verb", ["run", "compare"])
def test_a_long_station_run_shows_progress_and_can_be_ended(verb):
    agents = {"Crate": {"count": 1000, "visits": ["Shelf"]}}
    task = {
        "name": "stations",
        "agents": agents,
        "stations": {"Shelf": {"time": 1, "space": 1, "frequency": 20000}},
    }
    Path("long.yaml").write_text(json.dumps({"task": task, "runs": 1000}))
    with started(*COMMAND, verb, "long.yaml", "--out", "A", stderr=subprocess.PIPE) as child:
        assert child.stderr.readline().endswith(" runs done\n")
        child.terminate()
        assert "Ended after " in child.communicate(timeout=30)[1]
    assert child.returncode == 130


def test_a_run_from_before_a_key_existed_counts_as_having_its_default():
    changes = ["steps=2", "robots=[{name: a},{name: b}]"]
    list(Swarm(scenario := load("foraging", changes)).snapshots(Path("new")))
    stored = json.loads(Path("new", results.FILE).read_text())
    for key in ("controller", "controller_timeout", "duration"):
        del stored["scenario"][key]
    for robot in stored["scenario"]["robots"]:
        del robot["controller"]
    Path("old.json").write_text(json.dumps(stored))
    (arm,) = saved_arms([Path("old.json"), Path("new")], scenario)
    assert (arm.label, len(arm.results)) == ("fs (saved, grid)", 2)


def test_the_runs_of_release_0_2_0_differ_from_their_scenarios_in_nothing_else():
    for file in Path(__file__).parents[1].glob(f"released/0.2.0/*/{results.FILE}"):
        scenario = load(path := file.with_name("scenario.yaml"))
        if scenario.learner.name == "fs":  # These were its defaults then.
            then = "learner.discount=0.5", "learner.window=1024", "learner.significance=0.3"
            scenario = load(path, then)
        (arm,) = saved_arms([file], scenario)
        assert arm.label.replace(", release=0.2.0", "").endswith(" (saved, grid)")


def test_a_bundled_controller_is_compared_by_its_name_as_a_users_is():
    [(scenario, arm)] = variants("wander", [], ["flock,spacing=0.8"], [{}])
    assert (arm.label, scenario.controller.make().spacing) == ("flock,spacing=0.8", 0.8)
