"""Each table in the terminal has headings, and fits 80 columns."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.command import invoke

from swarm_spi.cli import terminal
from swarm_spi.cli.commands.check import _print_plan
from swarm_spi.core.status import Snapshot, Status
from swarm_spi.geometry import Pose
from swarm_spi.scenario import load


@pytest.fixture(autouse=True)
def eighty_columns(monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")


def table_in(printed, headings):
    """The lines from those headings on."""
    lines = printed.splitlines()
    return lines[[line.split() for line in lines].index(headings.split()) :]


@pytest.mark.parametrize(
    ("line", "headings"),
    [
        ("run foraging --set steps=20", "robot reward state"),
        ("run team --set steps=20", "robot reward role state"),
        ("run wedge --set duration=3", "robot controller state"),
    ],
)
def test_the_robots_at_the_end_of_a_run(line, headings):
    *table, _totals = table_in(invoke(line).stdout, headings)
    assert len(table) > 6
    assert max(map(len, table)) <= 80


def test_the_starts_of_real_robots(capsys):
    _print_plan(load("lab", ["robots.0.name=the_first_burger"]))
    table = table_in(capsys.readouterr().out, "robot model right up x, y, yaw facing")
    assert max(map(len, table)) <= 80


def test_a_chain_of_robots_with_long_names_loses_no_word():
    robots = tuple(
        Status(n, f"robot_{n:026}", Pose(0, 0), leader=1, parent=n - 1, problems=("so hot " * 20,))
        for n in range(1, 20)
    )
    lines = [line.plain for line in terminal.forest(Snapshot(0, None, robots), 80)]
    assert max(map(len, lines)) <= 80
    assert all(robot.name in "".join(lines) for robot in robots)
    assert " ".join(lines).split().count("hot") == 19 * 20


@settings(max_examples=20)
@given(st.lists(st.integers(1, 100), min_size=3, max_size=9), st.integers(1, 2))
def test_figures_of_any_width_fit_and_are_all_shown(widths, labels):
    table = terminal.FigureTable(["heading"] * len(widths), labels)
    table.add_row(*(str(n) * width for n, width in enumerate(widths)))
    with (console := terminal.console()).capture() as printed:
        console.print(table)
    assert max(map(len, printed.get().splitlines())) <= 80
    assert all(printed.get().count(str(n)) >= width for n, width in enumerate(widths))


def test_the_list_of_commands_is_not_cut_short():
    listed = table_in(invoke("--help").stdout, "Commands:")
    assert max(map(len, listed)) <= 80
    assert not any(line.endswith("...") for line in listed)
