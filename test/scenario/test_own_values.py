"""Values as users' classes really hold them: in settings, saved state, rewards and rules."""

import json
import re
import textwrap

import pytest
from support.command import invoke

from swarm_spi.common.errors import SwarmError
from swarm_spi.scenario import as_data, load, parse
from swarm_spi.sim.saved_runs import saved_arms
from swarm_spi.sim.swarm import Swarm

HEAD = """
from __future__ import annotations
from dataclasses import dataclass, field
import numpy as np
from numpy.typing import NDArray
from swarm_spi.control import Controller
from swarm_spi.learning import Learner, Rule
from swarm_spi.tasks import Pose, Task, World
"""


def command(*words, status=0):
    return invoke(" ".join(map(str, words)), status)


@pytest.fixture
def lab(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(code, scenario):
        (tmp_path / "own.py").write_text(HEAD + textwrap.dedent(code))
        (tmp_path / "lab.yaml").write_text(f"steps: 2\nrobots: 2\n{scenario}")
        return "lab.yaml"

    return write


FIELDS = """
@dataclass
class C(Controller):
    typed: dict[int, str] = field(default_factory=dict)
    bare: dict = field(default_factory=dict)
    named: dict[str, int] = field(default_factory=dict)
    checked_only: Unknown | None = None
    gains: NDArray[np.float64] | None = None
    def step(self, robot): ...
"""


def test_the_keys_of_a_dict_have_their_declared_type_also_on_a_robot(lab):
    keys = "typed: {1: a}, bare: {2: b, c: d, 007: e}, named: {3: 4}, checked_only: 5"
    scenario = load(lab(FIELDS, f'controller: {{name: "own.py:C", {keys}}}'))
    expected = {
        "typed": {1: "a"},
        "bare": {2: "b", "c": "d", "007": "e"},
        "named": {"3": 4},
        "checked_only": 5,
    }
    assert scenario.controller.given_fields == expected
    assert parse(json.loads(json.dumps(as_data(scenario)))).controller.given_fields == expected


@pytest.mark.parametrize(
    ("keys", "message"),
    [("typed: {a: b}", "typed.a: must be a whole number"), ("gains: [1]", "no scenario can give")],
)
def test_a_value_that_its_field_cannot_take_is_refused(lab, keys, message):
    with pytest.raises(SwarmError, match=message):
        load(lab(FIELDS, f'controller: {{name: "own.py:C", {keys}}}'))


@pytest.mark.parametrize(
    "state",
    [
        "{1: b'x', 'q': {(0, (1, 2)): 0.5}, '$dict': float('inf')}",
        "[1, 2]",
        "None",
        "{'$value': 1}",
    ],
)
def test_saved_state_comes_back_as_it_was(lab, state):
    code = f"""
    class C(Controller):
        loaded = False
        def step(self, robot): robot.report("loaded", self.loaded)
        def save_state(self): return {state}
        def load_state(self, state): self.loaded = state == {state}
    """
    command("run", lab(code, 'controller: "own.py:C"'), "--save", "s")
    result = json.loads(command("run", "lab.yaml", "--load", "s", "--json").stdout)
    assert result["robots"][0]["reports"] == {"loaded": True}


def test_an_error_in_load_state_names_the_file_and_the_line(lab):
    code = """
    class C(Controller):
        def step(self, robot): ...
        def load_state(self, state): state["b"]
    """
    command("run", lab(code, 'controller: "own.py:C"'), "--save", "s")
    refused = command("run", "lab.yaml", "--load", "s", status=1)
    assert "r1.json: cannot be loaded: own.py:12 raised KeyError: 'b'" in refused.stderr


WORLD = """
@dataclass(frozen=True)
class T(Task):
    gain: float = np.float32(0.5)
    sensors = {{"s": ("0", "1")}}
    actions = ("a",)
    def world(self, starts, seed): return W()

class W(World):
    def observe(self, robot): return (0,)
    def act(self, robot, action): ...
    def collect(self, robot): return {}
    def pose(self, robot): return Pose(np.float32(1), np.float32(2))
"""


def test_a_task_may_use_numpys_numbers(lab, tmp_path):
    scenario = lab(WORLD.format("np.float32(1.5)"), 'task: "own.py:T"')
    result = json.loads(command("run", scenario, "--json", "--save", "s").stdout)
    assert (result["reward"], result["robots"][0]["y"]) == (3, 2)
    assert result["scenario"]["task"]["gain"] == 0.5
    assert len(list(tmp_path.glob("s/*.json"))) == 3


def test_a_reward_that_is_no_number_names_its_place(lab):
    refused = command("run", lab(WORLD.format("None"), 'task: "own.py:T"'), status=1)
    assert "own.py:20 returned None from collect, which is no number" in refused.stderr


LEARNER = """
class L(Learner):
    @dataclass
    class Settings:
        epsilon: float = 1.0
    def step(self, observation, reward):
        self.settings.epsilon /= 2
        return 0
    def state(self): return {{"epsilon": self.settings.epsilon}}
    def rules(self): return {}
"""


def test_each_learner_has_settings_of_its_own(lab):
    swarm = Swarm(scenario := load(lab(LEARNER.format([]), 'learner: "own.py:L"')))
    swarm.run()
    assert swarm.host.capture(2).state["learner"] == {"epsilon": 0.25}
    assert scenario.learner.settings.epsilon == 1


@pytest.mark.parametrize("rules", ["['a']", "[Rule((), (), (), 'g', float('nan'), 0)]", "None"])
def test_bad_rules_cost_neither_the_state_nor_the_recording(lab, tmp_path, rules):
    scenario = lab(LEARNER.format(rules), 'learner: "own.py:L"')
    run = command("run", scenario, "--save", "s", "--record", "r.mcap")
    assert "r1 is saved without its rules: rules() must return" in run.stderr
    assert json.loads((tmp_path / "s/r1.json").read_text())["state"]["learner"] == {"epsilon": 0.25}
    command("rules", "s")


def test_runs_of_edited_code_do_not_share_a_row_and_no_run_counts_twice(lab, tmp_path):
    for number in 1, 2:
        code = f"class C(Controller):\n    def step(self, robot): robot.report('v', {number})"
        command("run", lab(code, 'controller: "own.py:C"'), "--save", f"s{number}")
    paths = [tmp_path / name for name in ("s1", "s2", "s2/run.result.json")]
    arms = saved_arms(paths, load("lab.yaml"))
    assert [("other code" in arm.label, len(arm.results)) for arm in arms] == [(1, 1), (0, 1)]


def test_each_file_imports_the_modules_of_its_own_folder(tmp_path):
    for name in "ab":
        (tmp_path / name).mkdir()
        (tmp_path / name / "lab_helper.py").write_text(
            f"{HEAD}class C(Controller):\n    def step(self, robot): robot.report('from', '{name}')"
        )
        (tmp_path / name / f"{name}.py").write_text("from lab_helper import C")
    robots = [{"name": name, "controller": f"{name}/{name}.py:C"} for name in "ab"]
    robots = Swarm(parse({"steps": 1, "robots": robots}, [tmp_path])).run().robots
    assert [(r.controller, r.reports[0].value) for r in robots] == [
        ("a.py:C", "a"),
        ("b.py:C", "b"),
    ]


def test_mistaken_files_and_faults_are_refused(tmp_path):
    (junk := tmp_path / "junk.yaml").write_text("hello")
    with pytest.raises(SwarmError, match="a scenario is a mapping"):
        load(junk, ["steps=2"])
    assert "is not a trace" in command("run", "foraging", "--trace", junk, status=1).stderr
    assert junk.read_text() == "hello"
    with pytest.raises(SwarmError, match="with no hierarchy there is no leader"):
        load("foraging", ["hierarchy=false", "faults=[{step: 1, do: kill}]"])


@pytest.mark.parametrize("method", ["observe", "pose"])
def test_a_world_that_returns_the_wrong_type_is_told_where(lab, method):
    code = re.sub(rf"(def {method}\(.*?return) [^\n]*", r"\1 2.5", WORLD.format("1"), flags=re.S)
    refused = command("run", lab(code, 'task: "own.py:T"'), status=1)
    assert re.search(rf"own.py:\d+ returned 2.5 from {method}, ", refused.stderr)


def test_a_value_that_cannot_travel_names_the_users_line(lab):
    code = "class C(Controller):\n def step(self, robot): robot.publish('at', robot.position)"
    result = Swarm(load(str(lab(code, 'controller: "own.py:C"')))).run(1)
    assert re.match(r"own.py:\d+ raised TypeError: .*z.real", result.robots[0].failure)


def test_a_key_outside_its_section_is_pointed_there():
    with pytest.raises(SwarmError, match=r"did you mean radio\.loss\?"):
        load("foraging", ["loss=0.5"])
