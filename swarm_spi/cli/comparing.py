"""Compared learners as a table, CSV files and a plot."""

import json
from bisect import insort
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import cycle
from pathlib import Path
from statistics import fmean, pstdev
from typing import TYPE_CHECKING

import click
from rich.progress import track
from rich.table import Table

from swarm_spi import colours, results
from swarm_spi.cli import terminal
from swarm_spi.files import check_writable, write_atomically
from swarm_spi.scenario import Scenario
from swarm_spi.sim.experiment import Arm, run_all
from swarm_spi.status import EPISODE
from swarm_spi.tables import write_csv
from swarm_spi.text import plain

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def compare(
    variants: Mapping[str, Scenario],
    trials: Sequence[Path],
    *,
    seeds: int,
    out: Path,
    as_json: bool,
) -> None:
    """Run each variant, by its label, and set the saved trials beside them."""
    arms, saved = list(map(Arm, variants)), dict[object, Arm]()
    for result in map(results.read, trials):
        label = f"{result.learner} (saved, {result.body})"
        saved.setdefault((label, result.sharing), Arm(label)).results.append(result)
    check_writable(out)
    errors = terminal.console(stderr=True)
    for number, result in track(
        run_all(list(variants.values()), seeds),
        "Running",
        total=seeds * len(arms),
        auto_refresh=False,  # its thread must not be running when the workers are forked
        console=errors,
        transient=True,
        disable=not errors.is_terminal,
    ):
        insort(arms[number].results, result, key=lambda result: result.seed)
    arms += saved.values()
    if as_json:
        rows = [summary(arm) | {"episodes": arm.curve()} for arm in arms]
        click.echo(json.dumps({"learners": rows, "folder": str(out)}))
    else:
        terminal.console().print(table(arms))
    write(arms, next(iter(variants.values())).name, out)
    click.echo(f"Wrote summary.csv, episodes.csv and curves.png in {out}", err=True)


def summary(arm: Arm) -> dict[str, object]:
    rewards, curve = [result.reward for result in arm.results], arm.curve()
    names = dict.fromkeys(name for result in arm.results for name in result.measures)
    return {
        "learner": arm.label,
        "sharing": arm.sharing,
        "runs": len(rewards),
        "steps": min(result.steps for result in arm.results),
        "reward": fmean(rewards),
        "sd": pstdev(rewards),
        "min": min(rewards),
        "max": max(rewards),
        f"first_{EPISODE}": curve[0][1] if curve else None,
        f"last_{EPISODE}": curve[-1][1] if curve else None,
        **{n: fmean(r.measures[n] for r in arm.results if n in r.measures) for n in names},
    }


def table(arms: Sequence[Arm]) -> Table:
    rows = list(map(summary, arms))
    columns = list(dict.fromkeys(key for row in rows for key in row))
    shown = terminal.table([plain(column).replace("_", "\n") for column in columns])
    for row in rows:
        shown.add_row(*(_cell(row.get(column)) for column in columns))
    return shown


def write(arms: Sequence[Arm], title: str, folder: Path) -> None:
    from swarm_spi.pictures import png

    rows = list(map(summary, arms))
    columns = list(dict.fromkeys(key for row in rows for key in row))
    write_csv(folder / "summary.csv", [columns, *([r.get(c) for c in columns] for r in rows)])
    episodes = [
        (arm.label, result.sharing, result.body, result.seed, number, reward)
        for arm in arms
        for result in arm.results
        for number, reward in enumerate(result.episodes, 1)
    ]
    heading = ("learner", "sharing", "body", "seed", "episode", "reward")
    write_csv(folder / "episodes.csv", [heading, *episodes])
    write_atomically(folder / "curves.png", png((9, 4.5), partial(_draw, arms, title)))


def _cell(value: object) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    return f"{value:.1f}" if isinstance(value, float) else plain(str(value or ""))


def _draw(arms: Sequence[Arm], title: str, axes: "Axes") -> None:
    for arm, colour in zip(arms, cycle(colours.SERIES)):
        if not (curve := arm.curve()):
            continue
        low, mean, high = zip(*curve, strict=True)
        episodes, on_grid = range(1, len(curve) + 1), arm.results[0].body == "grid"
        label = f"{arm.label}, sharing {_cell(arm.sharing)}"
        style = ("-" if len(curve) > 1 else "o") if on_grid else "o--"
        axes.plot(episodes, mean, style, color=colour, label=label, markersize=4)
        axes.fill_between(episodes, low, high, color=colour, alpha=0.13, linewidth=0)
    axes.set(xlabel=f"Episode of {EPISODE} steps", ylabel="Reward per robot")
    axes.set_title(f"{title}: mean of the runs, and their min–max band", loc="left")
    axes.grid(axis="y", alpha=0.25)
    if axes.lines:
        axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
