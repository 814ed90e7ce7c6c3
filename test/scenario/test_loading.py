import json
import os
import runpy
from dataclasses import dataclass
from typing import Any

import jsonschema
import pytest
import yaml
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support.readers import ODD, edits, one_line_at_worst

from swarm_spi.common.errors import SwarmError
from swarm_spi.common.files import SHARE
from swarm_spi.scenario import Scenario, as_data, load, parse
from swarm_spi.scenario.controllers import BUNDLED, bundled_class
from swarm_spi.scenario.loading import bundled, load_any
from swarm_spi.settings.document import Document
from swarm_spi.settings.schema import build, declared
from swarm_spi.sim.experiment import changes_for
from swarm_spi.sim.swarm import Swarm

CLEAN = """\
name: lab
radio:
  range: 5.0
  loss: 0.1
hierarchy: false
robots:
  - {name: tb1, start: {x: 1.25, y: 1.25}}
  - {name: tb2, id: 7}
"""


@pytest.fixture
def read(tmp_path):
    def read(content, *overrides):
        path = tmp_path / "lab.yaml"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return load(path, overrides)

    return read


@pytest.mark.parametrize(
    "variant",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        ("\ufeff" + CLEAN).encode("utf-16-be"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "  # рой 群れ 🤖\n"),
        CLEAN.replace("\n", " \t\n"),
        f"---\n\n{CLEAN}...\n",
        CLEAN.rstrip(),
        CLEAN.replace("5.0", "5"),
        CLEAN.replace("0.1", "1e-1"),
        CLEAN.replace("0.1", ".10"),
        CLEAN.replace("7", "007"),
        CLEAN.replace("7", "7.0"),
        CLEAN.replace("tb1", "/tb1"),
        CLEAN.replace("false", "No"),
        CLEAN.replace("false", "FALSE"),
        CLEAN.encode("utf-16-le"),
        CLEAN.replace(": ", ":\N{NO-BREAK SPACE}"),
        CLEAN.replace(":", "\N{NO-BREAK SPACE}:"),
        CLEAN.replace(" ", "\N{NO-BREAK SPACE}"),
        CLEAN.replace("\n", "\N{IDEOGRAPHIC SPACE}# 群れ\n"),
    ],
)
def test_a_file_as_people_save_it_is_the_clean_one(read, variant):
    assert read(variant) == read(CLEAN)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("  loss: 0.1", "  range: 1", r":4: 'range' is repeated; it is also on line 3"),
        ("loss", "los", r":4: radio.los: unknown key; did you mean loss\?"),
        ("  loss", "\tloss", r":4: a tab"),
        ("0.1", ".nan", r":4: radio.loss: must be a number, not '.nan'"),
        ("0.1", "1e999", r":4: radio.loss: must be a number"),
        ("0.1", "0,1", r":4: radio.loss: must be a number, not '0,1'"),
        ("0.1", "30", r":4: radio.loss: must be at most 1, not 30"),
        ("tb2", "/tb1", r":8: robots.1.name: tb1 is also another robot's name"),
        ("id: 7", "id: 1", r":8: robots.1.id: 1 is also another robot's id"),
        ("tb2", "01", r":8: robots.1.name: ROS cannot use '01' as a name"),
        ("lab", "007", r":1: name: ROS cannot use '007' as a name"),
        ("loss: ", "loss:", r":4: a key needs a colon and a space after it"),
        ("  loss", "   loss", r":4: a key cannot start here; check the indentation"),
        ("hierarchy", "---\nhierarchy", r":5: a second document starts here"),
        ("loss", '"lo\\nss"', r":4: radio.lo.ss: unknown key; did you mean loss\?"),
        ("name: lab", "floor: {namespaces: {tb1: a, /tb1: b}}", r":1: floor.*/tb1: is repeated"),
        ("tb2", "tb-2", r":8: robots.1.name: ROS cannot use 'tb-2' as a name"),
        ("x: 1.25", "x: 0.2", r":7: robots.0.start: is not on the floor, which spans x from 0.5"),
        ("id: 7}", "id: 7", r":9: did not find expected ',' or '}'"),
        ("name: lab", "task: forageing", r":1: task.name: .*did you mean foraging\?"),
        ("name: lab", "task: {vision: 99}", r":1: task.vision: must be at most 7"),
        ("name: lab", "learner: {name: q, depth: 2}", r":1: learner.depth: unknown key"),
        ("name: lab", "faults: [{step: 1, do: kill, robots: tb3}]", r":1: faults.0.robots: no rob"),
    ],
)
def test_a_mistake_gets_one_line_with_its_place_and_cause(read, old, new, message):
    with pytest.raises(SwarmError, match=r"lab\.yaml" + message) as refusal:
        read(CLEAN.replace(old, new))
    assert "\n" not in str(refusal.value)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("#" * 2**21, "over the limit of 1 MiB"),
        ("[" * 100_000, "nest"),
        ("a: &a [*a]", "nests deeper than 20"),
        (
            "\n".join(f"k{i}: &a{i} [{f'*a{i - 1},' * 9 if i else 1}]" for i in range(15)),
            "more than",
        ),
        ("robots: 1e9", "must be at most 5000"),
        ("\n# café".encode("latin-1"), ":2: is not Unicode; save it as UTF-8"),
        ("- 1", "a scenario is a mapping"),
        (f"a: &a {'x' * 500_000}\nb: [{'*a,' * 100_000}]", "more than"),
        (f"steps: {'1' * 500_000}x", "must be a whole number"),
        (f"seed: {'9' * 5000}", "must be a whole number"),
        (f"roles: {'x' * 300}", "roles: .*too long"),
        ("radio: {ticks_per_step: 1e12}", "ticks_per_step: must be at most"),
        ("robots: 5000", ":1: robots: .* messages a step, over the limit"),
        ("{robots: 1500, radio: {delay: 100}}", "messages a step, over the limit"),
        ("{robots: 5000, task: {size: 2000, vision: 7}, learner: {memory: 8}}", "GiB to learn"),
    ],
    ids=lambda value: repr(value[:20]),
)
def test_limits_are_refused(read, content, message):
    with pytest.raises(SwarmError, match=message):
        read(content)


@pytest.mark.parametrize("room", ["task.size=500", "radio.range=1", "hierarchy=false"])
def test_the_most_robots_are_allowed_where_they_have_room(room):
    assert len(load("foraging", ["robots=5000", room]).roster) == 5000


@pytest.mark.parametrize("word", ["007", "1_0", "0x10", "1.50", "1e3", "+1", "True", "no"])
def test_text_stays_as_it_was_typed(read, word):
    roles = f"[{{name: a, goal: reward, subordinates: [{word}]}}, {{name: {word}, goal: reward}}]"
    assert read(f"roles: {roles}").role_tree.names == ["a", word]
    assert read("", f"roles={roles}").role_tree.names == ["a", word]
    stations = f"task.stations={{{word}: {{frequency: 1}}}}", f"task.agents.a.visits=[{word}]"
    task = load_any("school", ["task=stations", *stations]).task
    assert task.agents["a"].visits == tuple(task.stations) == (word,)


def test_a_setting_that_takes_several_types_gets_the_plain_meaning():
    @dataclass
    class Own:
        anything: Any
        either: str | float
        listed: list

    own = build(Own, Document("{anything: {a: [07, true]}, either: 1.50, listed: [1]}", "").data)
    assert json.dumps(vars(own)) == '{"anything": {"a": [7, true]}, "either": 1.5, "listed": [1]}'


def test_a_slash_before_a_robots_name_changes_nothing_anywhere(read):
    text = CLEAN + "floor: {namespaces: {tb1: base}}\nfaults: [{step: 1, do: kill, robots: tb1}]"
    slashed = read(text.replace("tb1", "/tb1"))
    assert slashed == read(text)
    assert slashed.floor.namespace("tb1") == "/base"


def test_a_pipe_is_read_but_never_waited_for(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with pytest.raises(SwarmError, match="pipe: is a pipe with nothing in it"):
        load(pipe)
    reading, writing = os.pipe()
    with os.fdopen(reading), os.fdopen(writing, "w") as writer:
        writer.write("steps: 7")
        writer.close()
        assert load(f"/dev/fd/{reading}").steps == 7


def test_an_empty_file_is_the_defaults(read):
    assert read("# nothing yet\n") == load("foraging", ["name=swarm"])


def test_overrides_reach_into_sections_and_lists(read):
    scenario = read(CLEAN, "radio.loss=3e-1", "robots.1.name=/tb9", "learner=q", "learner.alpha=1")
    assert (scenario.radio.loss, scenario.radio.range) == (0.3, 5)
    assert scenario.roster[1].name == "tb9"
    assert scenario.learner.settings.alpha == 1


@pytest.mark.parametrize(
    ("override", "message"),
    [
        (
            "roles=true",
            "--set roles=true: roles: must be a list, auto, a saved file or false, not true",
        ),
        ("radio.loss=30", "--set radio.loss=30: radio.loss: must be at most 1"),
        ("radio.lose=0", "--set radio.lose=0: .*did you mean loss"),
        ("steps", "--set steps: write key.path=value"),
        ("robots.5.id=1", "numbered 0 to 1"),
        ("robots.0.name=01", "--set robots.0.name=01: .*ROS cannot use '01'"),
        ("radio={loss: 0, loss: 1}", "--set radio:1: 'loss' is repeated"),
        pytest.param("a." * 5000 + "a=1", "nests deeper than 20", id="deep"),
    ],
)
def test_a_wrong_override_is_blamed_and_not_the_file(read, override, message):
    with pytest.raises(SwarmError, match=message):
        read(CLEAN, override)


def test_a_key_under_a_switch_turns_it_on_however_it_was_spelled(read):
    assert read("hierarchy: off", "hierarchy.links=3").tree.links == 3


def test_changing_the_learner_by_name_keeps_the_bundled_scenario_valid():
    assert load("foraging", ["learner.name=random"]).learner.name == "random"


@pytest.mark.parametrize("name", bundled())
def test_bundled_scenarios_load_and_meet_the_shipped_schema(name):
    scenario = load_any(name)
    schema = json.loads((SHARE / "config/scenario.schema.json").read_bytes())
    jsonschema.validate(yaml.safe_load(bundled()[name].read_bytes()), schema)
    if isinstance(scenario, Scenario):
        assert parse(json.loads(json.dumps(as_data(scenario)))) == scenario


def test_the_schema_refuses_what_the_loader_does():
    schema = json.loads((SHARE / "config/scenario.schema.json").read_bytes())
    for wrong in {"radio": {"loss": 30}}, {"task": {"fod": 1}}, {"robots": [{"id": 1}]}:
        assert not jsonschema.Draft7Validator(schema).is_valid(wrong)


def test_the_schema_and_the_reference_page_are_up_to_date():
    for path, text in runpy.run_path(str(SHARE / "scripts/reference.py"))["generated"]().items():
        assert path.read_text(encoding="utf-8") == text, "run: python scripts/reference.py"


WORDS = [*declared(Scenario), "start", "x", "y", "size", "step", "do", "kill", "pills", "q", "id"]
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(WORDS) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(WORDS), inner),
    max_leaves=8,
)


@settings(max_examples=400, suppress_health_check=list(HealthCheck))
@given(
    content=st.binary()
    | st.dictionaries(st.sampled_from(WORDS), VALUES, max_size=2).map(yaml.dump)
    | st.builds(
        lambda i, text: CLEAN[:i] + text + CLEAN[i:], st.integers(0, len(CLEAN)), st.text()
    ),
    overrides=st.lists(st.builds("{}={}".format, st.sampled_from(WORDS), st.text()), max_size=1),
)
def test_any_input_gives_a_scenario_or_a_clean_error(read, content, overrides):
    with one_line_at_worst():
        assert read(content, *overrides).roster


@pytest.mark.parametrize("name", ["lab", "team", "depots", "production"])
@settings(max_examples=60, suppress_health_check=list(HealthCheck))
@given(data=st.data())
def test_any_value_under_any_key_gives_a_scenario_or_a_clean_error(tmp_path, name, data):
    scenario = load_any(name)
    whole = isinstance(scenario, Scenario)
    content = as_data(scenario) if whole else yaml.safe_load(bundled()[name].read_bytes())
    (tmp_path / "edited").write_text(json.dumps(data.draw(edits(content))))
    with one_line_at_worst():
        assert load_any(tmp_path / "edited").task


DRIVING = {
    "duration": 3,
    "controller_timeout": 5,
    "map": {"size": [4, 3], "cell": 0.5},
    "faults": [{"do": "kill", "at": 0.1}],
    "body": {"kind": "wheels", "obstacles": [{"x": 3, "y": 1, "size": [0.2, 0.3]}]},
}


@pytest.mark.parametrize("name", BUNDLED)
@settings(max_examples=15, suppress_health_check=list(HealthCheck))
@given(data=st.data())
def test_any_value_for_robots_that_drive_runs_or_gives_a_clean_error(tmp_path, name, data):
    own = {key: data.draw(st.sampled_from(ODD)) for key in keys_of(name, data)}
    content = {"robots": 2, "controller": {"name": name, **own}}
    content |= DRIVING if own else data.draw(edits(DRIVING))
    (tmp_path / "edited").write_text(json.dumps(content))
    with one_line_at_worst():
        assert not any(robot.failure for robot in Swarm(load(tmp_path / "edited")).run(1).robots)


def keys_of(controller, data):
    """At most one of its keys."""
    keys = [[key] for key in declared(bundled_class(controller))]
    return data.draw(st.sampled_from([*keys, []]))


@pytest.mark.parametrize(
    "change", ["{name: vote, prefers: 1e30}", "{name: disperse, reach: 1e200}"]
)
def test_a_number_that_a_controller_could_not_work_with_is_refused(change):
    with pytest.raises(SwarmError, match="must be at most"):
        load("wander", [f"controller={change}"])


@pytest.mark.parametrize("word", ["false", "off", "null"])
def test_roles_are_turned_off_by_a_word_that_names_no_file(word, tmp_path):
    (path := tmp_path / "s.yaml").write_text(f"roles: {word}")
    assert load("team", [f"roles={word}"]).roles == load(path).roles == ()


PIECES = st.sampled_from([*WORDS, "fs", "share", "gamma", "0", "01", "1e9", *",,==..[]{}:'\n "])


@given(st.lists(PIECES | st.text(max_size=2), max_size=8).map("".join), st.booleans())
def test_any_override_or_compared_learner_gives_a_scenario_or_a_clean_error(text, is_learner):
    own = load("foraging").learner
    with one_line_at_worst():
        assert load("foraging", changes_for(f"q,{text}", own, ()) if is_learner else [text])
