"""fs, with its defaults, beside tabular Q, tuned for each task, on Gymnasium's own environments."""

from functools import partial
from itertools import product
from statistics import fmean

import click
import gymnasium

from swarm_spi.learning import make_learner
from swarm_spi.tasks.environments import play, sizes

#: How to make each environment, and how many episodes it is played for.
TASKS = {
    "Taxi": (partial(gymnasium.make, "Taxi-v4"), 400),
    "FrozenLake": (partial(gymnasium.make, "FrozenLake-v1"), 2000),
    "FrozenLake-firm": (partial(gymnasium.make, "FrozenLake-v1", is_slippery=False), 300),
    "FrozenLake8x8-firm": (partial(gymnasium.make, "FrozenLake8x8-v1", is_slippery=False), 500),
}
GRID = {"alpha": (0.1, 0.3, 1.0), "gamma": (0.9, 0.99), "epsilon": (0.0, 0.02, 0.1)}
TUNING_SEEDS, FIRST_SEED = range(3), 1000


def returns(task, name, seeds, **settings):
    """The mean return per episode while learning: over the whole run and over its last fifth."""
    make, episodes = TASKS[task]
    runs = []
    for seed in seeds:
        environment = make()
        learner = make_learner(name, *sizes(environment), seed, **settings)
        runs.append(list(play(environment, learner, episodes, seed)))
    return fmean(map(fmean, runs)), fmean(fmean(run[-episodes // 5 :]) for run in runs)


@click.command(help=__doc__)
@click.argument("tasks", type=click.Choice(list(TASKS)), nargs=-1)
@click.option("--seeds", type=click.IntRange(1), default=10, show_default=True)
def main(tasks, seeds):
    fresh = range(FIRST_SEED, FIRST_SEED + seeds)
    for task in tasks or TASKS:
        grid = [dict(zip(GRID, values, strict=True)) for values in product(*GRID.values())]
        _, best = max((returns(task, "q", TUNING_SEEDS, **s), n) for n, s in enumerate(grid))
        for name, settings in ("fs", {}), ("q", grid[best]), ("random", {}):
            whole, last = returns(task, name, fresh, **settings)
            click.echo(f"{task:20}{name:8}{whole:9.2f}, last fifth {last:8.2f}  {settings or ''}")


if __name__ == "__main__":
    main()
