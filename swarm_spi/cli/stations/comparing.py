"""Learners side by side on a station scenario: a table, CSV files and charts."""

import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import click
from rich.table import Table

from swarm_spi.cli import terminal
from swarm_spi.cli.stations.running import last_failure, write_schedule
from swarm_spi.files import check_writable, write_atomically
from swarm_spi.scenario.stations import StationScenario
from swarm_spi.sim.stations import REPETITIONS, Experiment, repeat
from swarm_spi.sim.stations.experiment import best_of
from swarm_spi.tables import write_csv
from swarm_spi.text import counted, plain

DEFAULT_LEARNERS = ("random", "chains,form=literal", "chains")


def compare(
    variants: Mapping[str, StationScenario], *, repetitions: int | None, out: Path, as_json: bool
) -> None:
    """The paper's experiment for each variant, by its label."""
    from swarm_spi.sim.stations import charts

    check_writable(out)
    experiments = {
        label: repeat(scenario, repetitions or REPETITIONS) for label, scenario in variants.items()
    }
    rows = [_summary(label, experiment) for label, experiment in experiments.items()]
    if as_json:
        curves = ({"best_so_far": experiment.curve} for experiment in experiments.values())
        learners = [row | curve for row, curve in zip(rows, curves, strict=True)]
        click.echo(json.dumps({"learners": learners, "folder": str(out)}))
    else:
        terminal.console().print(_summary_table(rows))
    write_csv(out / "summary.csv", [rows[0], *(row.values() for row in rows)])
    write_csv(out / "runs.csv", _runs(experiments))
    best = best_of(experiment.best for experiment in experiments.values())
    scenario = next(each.scenario for each in experiments.values() if each.best is best)
    if best is None:
        failure = last_failure(next(iter(experiments.values())).repetitions[0])
        click.echo("\n".join(map(plain, failure)), err=True)
    write_atomically(out / "curves.png", charts.curves(scenario.name, experiments))
    click.echo(f"Wrote summary.csv, runs.csv and curves.png in {out}", err=True)
    write_schedule(out, scenario, best)


def _summary(label: str, experiment: Experiment) -> dict[str, Any]:
    first_rule, share = next(iter(experiment.first_rules.items()), (None, None))
    return {
        "learner": label,
        "repetitions": len(experiment.repetitions),
        "from_run": experiment.judged.start + 1,
        "to_run": experiment.judged.stop,
        "waiting_time": experiment.waiting_time,
        "standard_error": experiment.standard_error,
        "makespan": experiment.makespan,
        "failed": experiment.failed,
        "best": experiment.best and experiment.best.waiting_time,
        "first_rule": first_rule,
        "first_rule_share": share,
    }


def _summary_table(rows: Sequence[Mapping[str, Any]]) -> Table:
    def shown(value: object, form: str) -> str:
        return "" if value is None else form.format(value)

    table = terminal.table(["learner", "waiting", "makespan", "failed", "best", "first rule"])
    judged = ", ".join(dict.fromkeys(f"{row['from_run']}–{row['to_run']}" for row in rows))
    repetitions = counted(rows[0]["repetitions"], "repetition")
    table.caption = f"Means of runs {judged} in {repetitions}, ± standard error"
    for row in rows:
        table.add_row(
            plain(row["learner"]),
            shown(row["waiting_time"], "{:.1f}") + shown(row["standard_error"], "±{:.1f}"),
            shown(row["makespan"], "{:.1f}"),
            shown(row["failed"], "{:.1%}"),
            shown(row["best"], "{}"),
            shown(row["first_rule"], "{}") + shown(row["first_rule_share"], " {:.0%}"),
        )
    return table


def _runs(experiments: Mapping[str, Experiment]) -> Iterator[Sequence[object]]:
    yield "learner", "seed", "run", "waiting_time", "makespan", "best_so_far"
    for label, experiment in experiments.items():
        for seed, each in enumerate(experiment.repetitions, experiment.scenario.seed):
            figures = zip(each.waiting_times, each.makespans, each.best_so_far, strict=True)
            for number, row in enumerate(figures, 1):
                yield label, seed, number, *row
