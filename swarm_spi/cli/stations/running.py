"""One learner's runs of a station scenario."""

import json
from collections.abc import Iterator
from dataclasses import asdict, astuple, fields
from pathlib import Path
from statistics import fmean

import click

from swarm_spi import storage
from swarm_spi.cli.progress import INTERRUPTED
from swarm_spi.files import check_writable, write_atomically
from swarm_spi.interruption import interruption
from swarm_spi.learning.chains import make_chains
from swarm_spi.learning.chains.chooser import GOAL
from swarm_spi.scenario.stations import StationScenario
from swarm_spi.sim.stations import Repetition, play
from swarm_spi.sim.stations.experiment import mean
from swarm_spi.tables import write_csv
from swarm_spi.tasks.stations import Outcome, Visit
from swarm_spi.text import counted, plain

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
        learned = storage.read_by(path, scenario.learner.name)
        with storage.loading(path):
            learner.restore(learned.state["learner"])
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
        write_schedule(out, scenario, repetition.best)
    if interrupted.is_set():
        raise SystemExit(INTERRUPTED)


def last_failure(repetition: Repetition) -> Iterator[str]:
    if repetition.failures:
        times, (number, (cause, *undone)) = repetition.waiting_times, repetition.failures[-1]
        yield f"{times.count(None)} of {len(times)} runs failed. Run {number}: {cause}"
        yield from (f"  {line}" for line in undone[:MOST_CAUSES])
        if undone[MOST_CAUSES:]:
            yield f"  … and {len(undone) - MOST_CAUSES} more; see run --json"


def write_schedule(folder: Path, scenario: StationScenario, best: Outcome | None) -> None:
    from swarm_spi.sim.stations import charts

    if best is None:
        click.echo("No run succeeded, so there is no schedule to write", err=True)
        return
    heading = [field.name for field in fields(Visit)]
    write_csv(folder / "schedule.csv", [heading, *map(astuple, best.visits)])
    write_atomically(folder / "schedule.png", charts.gantt(scenario.name, scenario.task, best))
    click.echo(f"Wrote the best run as schedule.csv and schedule.png in {folder}", err=True)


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
    yield from last_failure(repetition)
    if best := repetition.best:
        yield f"Best run: waiting time {best.waiting_time}, makespan {best.makespan}"
    yield f"Chain: {repetition.learner.network.chain}"
