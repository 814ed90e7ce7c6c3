"""The manual's examples work, and its links lead somewhere."""

import csv
import json
import re
import runpy
import shlex
import shutil
import signal
import subprocess
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path
from pkgutil import resolve_name

import click
import pytest
import yaml
from click.testing import CliRunner
from support.ros import COMMAND, eventually, started

from swarm_spi.cli import cli
from swarm_spi.common.files import SHARE
from swarm_spi.scenario import Scenario
from swarm_spi.scenario.loading import load_any
from swarm_spi.settings.schema import declared

PAGES = [SHARE / "README.md", *sorted((SHARE / "docs").glob("*.md"))]
README, TUTORIAL = PAGES[0], SHARE / "docs/tutorial.md"
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
but_the_tutorial = pytest.mark.parametrize(
    "page", [page for page in PAGES if page != TUTORIAL], ids=lambda page: page.name
)
needs_ros = pytest.mark.skipif(not find_spec("rclpy"), reason="needs ROS 2")


def blocks(page, *languages):
    found = re.findall(r"^ *```(\w+)\n(.*?)^ *```", page.read_text("utf-8"), re.M | re.S)
    return [text for language, text in found if language in languages]


def commands(page):
    """The words after each ``swarm-spi`` that starts a line of a shell example."""
    for block in blocks(page, "console", "sh"):
        for line in re.findall(r"^(?:\S*\$ )?swarm-spi (.*)", block.replace("\\\n", ""), re.M):
            yield shlex.split(re.split(r" [&|>]", line)[0], comments=True)


def save_files(page):
    """Saves each example whose first line is a comment that names a file, as a reader would."""
    for block in blocks(page, "python", "yaml"):
        if named := re.match(r"# (\w+\.(?:py|yaml))\n", block):
            Path(named[1]).write_text(block, encoding="utf-8")


@pytest.fixture(autouse=True)
def in_a_checkout(tmp_path, monkeypatch):
    (tmp_path / "examples").symlink_to(SHARE / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(SHARE / "examples/own_task")


@but_the_tutorial
def test_python_examples_run(page):
    names = {}
    for block in blocks(page, "python"):
        exec(compile(block, page.name, "exec"), names)
    assert bool(names) == bool(blocks(page, "python"))


@each_page
def test_scenario_examples_load(page):
    save_files(page)
    for block in blocks(page, "yaml"):
        if yaml.safe_load(block).keys() & declared(Scenario).keys():
            Path("example.yaml").write_text(block, encoding="utf-8")
            assert load_any("example.yaml").task


@but_the_tutorial
def test_commands_are_understood_and_those_of_one_process_run(page):
    save_files(page)
    for name, *words in commands(page):
        command = cli.get_command(None, name)
        if isinstance(command, click.Group):
            command, words = command.get_command(None, words[0]), words[1:]
            words = words[: words.index("--ros-args")] if "--ros-args" in words else words
        command.make_parser(click.Context(command)).parse_args(list(words))
        if name in ("run", "compare", "rules") and not needs_more(words):
            result = CliRunner().invoke(cli, [name, *words, *shortened(name, words)])
            assert result.exit_code == 0, (name, words, result.output)


@but_the_tutorial
def test_commands_that_need_a_process_of_their_own_run(page):
    """Those of ROS nodes and those that write files. Gazebo's and the robots' have tests apart."""
    for name, *words in commands(page):
        on_ros = name == "run" and "--ros" in words and find_spec("rclpy")
        if on_ros or (name == "run" and "--record" in words):
            words += ["--set", "steps=5"]
        elif name != "configure" and "--screenshot" not in words:
            continue
        done = subprocess.run([*COMMAND, name, *words], capture_output=True, text=True, timeout=90)
        assert done.returncode == 0, (name, words, done.stderr)


def needs_more(words):
    """Whether a command needs ROS, or a file that only the reader has."""
    inputs = [words[0]] if "." in words[0] else []
    inputs += [value for flag, value in pairwise(words) if flag in ("--trial", "--load")]
    return {"--ros", "--gazebo"} & set(words) or not all(Path(path).exists() for path in inputs)


def shortened(name, words):
    if name == "rules":
        return []
    length = "steps=20" if isinstance(load_any(words[0]), Scenario) else "runs=10"
    return ["--set", length, *(["--seeds", "1"] if name == "compare" else [])]


def test_the_readmes_first_run_visibly_learns():
    printed = CliRunner().invoke(cli, next(commands(README))).stdout
    first, last = re.search(r"\((.+) in the first 100, (.+) in the last\)", printed).groups()
    assert float(last) > 2 * float(first) + 5


def test_the_tutorial_starts_from_the_readmes_controller():
    assert blocks(TUTORIAL, "python")[0] == blocks(README, "python")[0]


def tutorial(verb, *flags):
    """The tutorial's commands with that verb which have all of those flags."""
    save_files(TUTORIAL)
    return [words for words in commands(TUTORIAL) if words[0] == verb and {*flags} <= {*words}]


def result_of(words, *changes):
    sets = [word for change in changes for word in ("--set", change)]
    with started(*COMMAND, *words, *sets, "--json", stdout=subprocess.PIPE) as run:
        result = json.loads(run.communicate(timeout=100)[0])
    assert run.returncode == 0
    return result


def informed(result):
    return sum(robot["reports"]["informed"] for robot in result["robots"])


def test_the_tutorial_in_one_process():
    def result(words, seconds):
        done = CliRunner().invoke(cli, [*words, "--set", f"duration={seconds}", "--json"])
        return json.loads(done.stdout)

    plain, lossy, killed, in_rooms, searching = (
        words for words in tutorial("run") if not {"--ros", "--gazebo"} & {*words}
    )
    assert informed(result(plain, 2)) == informed(result(lossy, 4)) == 8
    assert Path("gather.gif").read_bytes().startswith(b"GIF")
    assert Path("trace.csv").read_text("utf-8-sig").split()[0].endswith(",informed")
    assert sum(robot["leader"] is None for robot in result(killed, 13)["robots"]) == 1
    assert informed(result(in_rooms, 3)) == 1
    assert informed(result(searching, 10)) > 1


def test_the_tutorials_sweep():
    (words,) = tutorial("compare")
    done = CliRunner().invoke(cli, [*words, "--seeds", "1", "--set", "duration=2"])
    assert re.search(r"^controller +radio.range +runs", done.stdout, re.M)
    assert max(map(len, done.stdout.splitlines())) <= 80
    with Path("sweep/runs.csv").open(encoding="utf-8-sig") as file:
        shares = [float(row["report.informed"]) for row in csv.DictReader(file)]
    assert len(shares) == 6
    assert min(shares) < max(shares)
    assert Path("sweep/against-radio.range.png").exists()


@needs_ros
def test_the_tutorial_as_ros_nodes_with_the_inspector():
    [run], [status], [inspect] = tutorial("run", "--ros"), tutorial("status"), tutorial("inspect")
    smaller = "--set", "robots=2", "--set", "radio.range=9", "--set", "ros.speed=1"

    def printed(*words):
        return subprocess.run([*COMMAND, *words], capture_output=True, text=True, timeout=60).stdout

    with started(*COMMAND, *run, *smaller, stdout=subprocess.PIPE) as swarm:
        next(line for line in swarm.stdout if "1 group" in line)
        eventually(lambda: printed(*status).count("informed true") == 2)
        printed(*inspect, "--export", "tree.dot")
        swarm.send_signal(signal.SIGINT)
        assert "no contacts" in swarm.communicate(timeout=60)[0]
    assert Path("tree.dot").read_text("utf-8").count("Gather") == 2
    menu = re.findall(r"<label>(.*)</label>", (SHARE / "plugin.xml").read_text("utf-8"))
    assert " > ".join(["Plugins", *menu]) in TUTORIAL.read_text("utf-8")


@needs_ros
@pytest.mark.skipif(not shutil.which("gz"), reason="run make gazebo-setup")
def test_the_tutorial_in_gazebo():
    (run,) = tutorial("run", "--gazebo")
    result = result_of(run, "robots=2", "radio.range=9", "duration=3", "gazebo.window=false")
    assert (result["body"], informed(result)) == ("gazebo", 2)


@each_page
def test_links_lead_to_a_file_and_a_heading(page):
    links = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8"))
    for target, anchor in links:
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


def imports_in(text):
    """The dotted name of all that the text imports from the package, or names in backquotes."""
    yield from re.findall(r"`(swarm_spi\.[a-z_.]+\.[A-Z]\w*)", text)
    for module, names in re.findall(r"^ *from (swarm_spi\S*) import (\([^)]*\)|.*)", text, re.M):
        yield from (f"{module}.{name}" for name in re.findall(r"(\w+)(?: as \w+)?", names))


def test_every_import_that_the_manual_shows_or_has_shown_is_public_and_works():
    listed = runpy.run_path(str(SHARE / "scripts/python_reference.py"))["listed"]()
    public = {f"{module}.{name}" for module, names in listed.items() for name in names}
    files = [*PAGES, *SHARE.glob("examples/**/*.py"), *SHARE.glob("test/released/*/imports.txt")]
    shown = {name for file in files for name in imports_in(file.read_text("utf-8"))}
    ros_types = {name for name in shown if name.startswith(("swarm_spi.msg.", "swarm_spi.action."))}
    assert {"swarm_spi.tasks.grid.HEADINGS", "swarm_spi.hierarchy.values.Values"} <= shown
    assert shown - ros_types - public == set()
    for name in public | (ros_types if find_spec("rclpy") else set()):
        resolve_name(name)


def test_the_readme_lists_every_page():
    readme = README.read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []
