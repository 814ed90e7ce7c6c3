"""What each release stored still opens, whole. Each folder here is named after its release.

A run's folder has its scenario, what ``run --save`` wrote, and what ``rules --json`` then printed.
"""

import json
import shutil
from pathlib import Path

import pytest
from support.command import invoke

from swarm_spi import results, storage
from swarm_spi.floor.trials import Archive
from swarm_spi.recording.reading import Recording
from swarm_spi.scenario import load
from swarm_spi.sim.swarm import Swarm

HERE = Path(__file__).parent


def each(file):
    folders = sorted(folder for folder in HERE.glob("*/*") if (folder / file).exists())
    assert folders
    return pytest.mark.parametrize("folder", folders, ids=lambda f: str(f.relative_to(HERE)))


@pytest.fixture
def copied(folder, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(folder, tmp_path / "copy"))


@each("printed.rules.json")
def test_rules_read_as_they_did(folder, copied):
    printed = json.loads((folder / "printed.rules.json").read_text())
    assert all(printed.values()) or storage.read(folder / "r1.json").learner == "q"
    read = json.loads(invoke("rules . --json").stdout)
    assert read == {name: list(map(pytest.approx, rules)) for name, rules in printed.items()}


@each("r1.json")
def test_a_robot_that_loads_and_saves_has_lost_nothing(folder, tmp_path):
    Swarm(load(folder / "scenario.yaml"), folder).host.save(tmp_path)
    before, after = (storage.read(place / "r1.json").state for place in (folder, tmp_path))
    if "pool" in before:  # it now also counts the robot's new life
        assert after.pop("pool")["counted"][:-1] == before.pop("pool")["counted"]
    assert after == before


@each("run.mcap")
def test_a_recording_ends_with_its_result(folder):
    *earlier, (last, _) = Recording(folder / "run.mcap").play()
    result = results.read(folder)
    assert (len(earlier) + 1, last.arena.reward) == (result.steps, result.reward)


@each("swarm/r1.trial.json")
def test_a_real_robot_goes_on_with_its_trial(folder, copied):
    assert Archive(load("scenario.yaml"), "r1").last().name == "monday"
