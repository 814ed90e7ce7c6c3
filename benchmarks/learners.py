"""The figures in docs/learners.md: ``python benchmarks/learners.py --help``."""

import gc
import pkgutil
from contextlib import ExitStack
from dataclasses import replace
from functools import cache, partial
from statistics import fmean, stdev
from unittest.mock import patch

import click
from learner_peers import PEERS
from learner_tasks import CELLS, MOVES, TASKS, THINGS, minigrid
from rich.console import Console

from swarm_spi.cli.rulebook import goal_tree
from swarm_spi.learning import Spaces, fs, make_learner
from swarm_spi.tasks.environments import play

#: Each constant of ``fs``, a value that takes away its effect, and a short task that shows it.
ABLATIONS = [
    ("HORIZON", 10, "radius-2", 500),
    ("LEAST_GROWTH", 2, "foraging", 100),
    ("MOST_GROWTH", 0.25, "battery", 1000),
    ("FIRST_ROWS", 0, "foraging", 100),
    ("SWEEP_WAIT", 100, "Taxi", 8000),
    ("REGULAR", 0, "foraging", 500),
    ("FEW", 0, "Taxi", 8000),
    ("NOVELTY", 0, "foraging", 100),
    ("OPTIMISM", 0, "Taxi", 8000),
    ("TRUST_POWER", 1, "foraging", 500),
    ("RETRY", 0, "gamble", 1000),
    ("INDIRECT", 1, "radius-2", 500),
    ("LEAST_VARIANCE", 0, "foraging", 500),
    ("PRUNING_CASES", 0, "foraging", 100),
    ("THRESHOLDS", 1, "battery", 1000),
    ("RETURN", 1, "DoorKey-6x6", 6000),
    ("HEADING", 0, "compass", 500),
    ("BLOCKED_CHANCE", 0, "crowded", 1000),
    ("CHANGE_CHANCE", 0, "swapped", 1000),
    ("SHORTEST_RUN", 1, "foraging", 500),
]


def maker(name, steps, settings):
    """What builds that learner from sensors, actions and a seed; None for the task's script."""
    if name in PEERS:
        return lambda sensors, actions, seed: PEERS[name](Spaces.of(sensors, actions), steps, seed)
    return None if name == "scripted" else partial(make_learner, name, **settings)


def measure(task, make, seed):
    """The score, the early score, and the mean µs and the most ms of CPU time for a step."""
    # As in a robot's node, collecting garbage is not to search all that was loaded at the start.
    gc.unfreeze()
    gc.collect()
    gc.freeze()
    total, early, players = task.run(make, seed)
    seconds = [each for player in players for each in player.seconds] or [0]
    return total, early, fmean(seconds) * 1e6, max(seconds) * 1e3


@click.group()
def main():
    pass


@main.command()
@click.argument("tasks", type=click.Choice(list(TASKS)), nargs=-1)
@click.option("--learner", "names", multiple=True, default=["fs"], help="Or scripted, xcsf, dqn.")
@click.option("--seeds", type=click.IntRange(2), default=5, show_default=True)
@click.option("--first-seed", default=4000, show_default=True, help="Tuning used those below 100.")
@click.option("--share", is_flag=True, help="Every robot takes every other's experience at once.")
@click.option("--set", "changes", multiple=True, metavar="KEY=NUMBER", help="A learner's setting.")
def score(tasks, names, seeds, first_seed, share, changes):
    """Each task's score, with sensors, values and actions shuffled.

    `early` is a robot's reward in its first 100 steps, or the score in half as many steps.
    """
    settings = {key: float(value) for key, value in (change.split("=") for change in changes)}
    columns = "score", "SD", "least", "early", "µs/step", "most ms"
    click.echo(f"{'task':16}{'learner':10}" + "".join(f"{column:>9}" for column in columns))
    for label in tasks or TASKS:
        task = replace(TASKS[label], share=True) if share else TASKS[label]
        runs = {name: [] for name in names}
        # Taking turns spreads any other load on the machine over all the learners.
        for seed in range(first_seed, first_seed + seeds):
            for name in names:
                runs[name].append(measure(task, maker(name, task.steps, settings), seed))
        for name, results in runs.items():
            totals, early, mean, most = zip(*results, strict=True)
            figures = (
                fmean(totals),
                stdev(totals),
                min(totals),
                fmean(early),
                fmean(mean),
                max(most),
            )
            click.echo(f"{label:16}{name:10}" + "".join(f"{figure:9.3g}" for figure in figures))


@main.command()
@click.argument("constants", type=click.Choice([name for name, *_ in ABLATIONS]), nargs=-1)
@click.option("--seeds", type=click.IntRange(1), default=3, show_default=True)
def ablate(constants, seeds):
    """The score and the µs of CPU time for a step, with each constant of fs and without it."""
    names = [module.name for module in pkgutil.iter_modules(fs.__path__)]
    modules = [getattr(fs, name) for name in names]

    def scores(label, steps):
        task = replace(TASKS[label], steps=steps)
        runs = [measure(task, maker("fs", steps, {}), seed) for seed in range(1, seeds + 1)]
        score, _, micros, _ = map(fmean, zip(*runs, strict=True))
        return f"{score:9.3g}{micros:6.0f} µs"

    unchanged = cache(scores)
    for name, value, label, steps in ABLATIONS:
        if name in constants or not constants:
            before = unchanged(label, steps)
            with ExitStack() as patches:
                for module in modules:
                    if hasattr(module, name):
                        patches.enter_context(patch.object(module, name, value))
                change = f"{name}={value}"
                click.echo(f"{change:20}{label:12}{steps:6}{before}  ->{scores(label, steps)}")


@main.command()
@click.argument("name", default="DoorKey-5x5")
@click.option("--episodes", default=300, show_default=True)
@click.option("--seed", default=1000, show_default=True)
def rules(name, episodes, seed):
    """What fs learns in a MiniGrid environment."""
    learner = make_learner("fs", dict.fromkeys(CELLS, THINGS), MOVES, seed)
    returns = list(play(minigrid(name), learner, episodes, seed))
    heading = f"{name}: {fmean(returns[-episodes // 4 :]):.2f} in the last quarter"
    Console(width=300).print(goal_tree(heading, learner.rules(), everything=False))


if __name__ == "__main__":
    main()
