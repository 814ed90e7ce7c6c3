"""What ``run``, ``compare`` and ``rules`` do for station scenarios and rule chains."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, astuple, fields
from pathlib import Path
from statistics import fmean
from typing import Any

import click
from rich import box
from rich.table import Table

from swarm_spi import storage
from swarm_spi.cli import terminal
from swarm_spi.cli.progress import INTERRUPTED
from swarm_spi.errors import SwarmError
from swarm_spi.files import check_writable, write_atomically
from swarm_spi.interruption import interruption
from swarm_spi.learning.chains import ChainRule, Chains, ChainSettings, Strategy, make_chains
from swarm_spi.learning.chains.chooser import GOAL
from swarm_spi.scenario.stations import StationScenario
from swarm_spi.schema import build
from swarm_spi.sim.stations import REPETITIONS, Experiment, Repetition, play, repeat
from swarm_spi.sim.stations.experiment import best_of, mean
from swarm_spi.tables import write_csv
from swarm_spi.tasks.stations import Outcome, Visit
from swarm_spi.text import counted, plain

DEFAULT_LEARNERS = ("random", "chains,form=literal", "chains")
#: The agents share one network, which is saved as if it were a robot of this name.
AGENTS = "agents"
#: Lines of a failure that are shown. ``--json`` has them all.
MOST_CAUSES = 20


def run(
    scenario: StationScenario,
    *,
    as_json: bool = False,
    save: Path | None = None,
    load: Path | None = None,
    out: Path | None = None,
) -> None:
    """Play the scenario to its end or to Ctrl-C, and give the result either way."""
    learner = make_chains(scenario.chain_settings, scenario.seed)
    if load:
        path = storage.file_of(load, AGENTS)
        _restore(learner, path, storage.read(path), scenario.learner.name)
    if save:
        storage.check_replaceable(storage.file_of(save, AGENTS))
    for folder in filter(None, (save, out)):
        check_writable(folder)
    with interruption() as interrupted:
        repetition = play(scenario, learner, interrupted.is_set)
    if save:
        choice, state = scenario.learner, {"learner": learner.state()}
        learned = storage.Learned(choice.name, asdict(choice.settings), {}, (GOAL,), state)
        storage.write(storage.file_of(save, AGENTS), learned)
    if as_json:
        click.echo(json.dumps(_result(repetition)))
    else:
        click.echo("\n".join(map(plain, _account(scenario, repetition))))
    if out:
        _write_schedule(out, scenario, repetition.best)
    if interrupted.is_set():
        raise SystemExit(INTERRUPTED)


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
        failure = _last_failure(next(iter(experiments.values())).repetitions[0])
        click.echo("\n".join(map(plain, failure)), err=True)
    write_atomically(out / "curves.png", charts.curves(scenario.name, experiments))
    click.echo(f"Wrote summary.csv, runs.csv and curves.png in {out}", err=True)
    _write_schedule(out, scenario, best)


def restored(path: Path, learned: storage.Learned) -> Chains:
    """The learner that a file of ``chains`` holds, from a station scenario or a robot."""
    try:
        learner = make_chains(build(ChainSettings, learned.settings))
    except ValueError as error:
        raise SwarmError(f"{path}: cannot be loaded: {error}") from None
    _restore(learner, path, learned, "chains")
    return learner


def print_rules(path: Path, learned: storage.Learned) -> None:
    """The chain, and the network's probabilities."""
    learner, console = restored(path, learned), terminal.console()
    network, runs = learner.network, counted(learner.runs, "run")
    console.out(plain(f"{path.stem}, learner chains, learned from {runs}"), style="bold")
    console.out(f"Chain: {network.chain}", style="bold cyan")
    if network.selected_value:
        table = _table(["subject", "P(subject)", *(f"P({each.value})" for each in Strategy)])
        for subject, share in network.selected_value.items():
            chances = (network.apply_rule[ChainRule(subject, each)] for each in Strategy)
            table.add_row(subject.name, *(f"{chance:.2f}" for chance in (share, *chances)))
        console.print(table)


def _restore(learner: Chains, path: Path, learned: storage.Learned, name: str) -> None:
    if learned.learner != name:
        raise SwarmError(f"{path}: was learned by {learned.learner}, not by {name}")
    try:
        learner.restore(learned.state["learner"])
    except (KeyError, ValueError) as error:
        raise SwarmError(f"{path}: cannot be loaded: {error}") from None


def _result(repetition: Repetition) -> dict[str, object]:
    """The keys of a swarm's result, with agents for robots and runs for episodes, and more."""
    no_tree = {"leader": None, "parent": None, "role": ""}
    return {
        "reward": fmean(repetition.rewards.values()),
        "episodes": repetition.episodes,
        "robots": [
            {"id": number, "name": name, **no_tree, "reward": reward}
            for number, (name, reward) in enumerate(repetition.rewards.items(), 1)
        ],
        "waiting_times": repetition.waiting_times,
        "makespans": repetition.makespans,
        "chain": list(map(str, repetition.learner.network.chain)),
        "failures": [{"run": run, "causes": causes} for run, causes in repetition.failures],
    }


def _account(scenario: StationScenario, repetition: Repetition) -> Iterator[str]:
    times, agents = repetition.waiting_times, counted(len(repetition.rewards), "agent")
    yield f"{scenario.name}: {agents}, learner {scenario.learner.name}, seed {scenario.seed}"
    size = -(-len(times) // 10)
    for first in range(0, len(times), size):
        part = times[first : first + size]
        figures = [] if (waited := mean(part)) is None else [f"mean waiting time {waited:.1f}"]
        figures += [f"{part.count(None)} failed"] * (None in part)
        runs = f"runs {first + 1}–{first + len(part)}" if part[1:] else f"run {first + 1}"
        yield f"{runs}: {', '.join(figures)}"
    yield from _last_failure(repetition)
    if best := repetition.best:
        yield f"Best run: waiting time {best.waiting_time}, makespan {best.makespan}"
    yield f"Chain: {repetition.learner.network.chain}"


def _last_failure(repetition: Repetition) -> Iterator[str]:
    if repetition.failures:
        times, (number, (cause, *undone)) = repetition.waiting_times, repetition.failures[-1]
        yield f"{times.count(None)} of {len(times)} runs failed. Run {number}: {cause}"
        yield from (f"  {line}" for line in undone[:MOST_CAUSES])
        if undone[MOST_CAUSES:]:
            yield f"  … and {len(undone) - MOST_CAUSES} more; see run --json"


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

    table = _table(["learner", "waiting", "makespan", "failed", "best", "first rule"])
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


def _table(headings: Sequence[str]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True, show_edge=False)
    for heading in headings:
        table.add_column(heading, justify="right" if table.columns else "left", overflow="fold")
    return table


def _runs(experiments: Mapping[str, Experiment]) -> Iterator[Sequence[object]]:
    yield "learner", "seed", "run", "waiting_time", "makespan", "best_so_far"
    for label, experiment in experiments.items():
        for seed, each in enumerate(experiment.repetitions, experiment.scenario.seed):
            figures = zip(each.waiting_times, each.makespans, each.best_so_far, strict=True)
            for number, row in enumerate(figures, 1):
                yield label, seed, number, *row


def _write_schedule(folder: Path, scenario: StationScenario, best: Outcome | None) -> None:
    from swarm_spi.sim.stations import charts

    if best is None:
        click.echo("No run succeeded, so there is no schedule to write", err=True)
        return
    heading = [field.name for field in fields(Visit)]
    write_csv(folder / "schedule.csv", [heading, *map(astuple, best.visits)])
    write_atomically(folder / "schedule.png", charts.gantt(scenario.name, scenario.task, best))
    click.echo(f"Wrote the best run as schedule.csv and schedule.png in {folder}", err=True)
