from functools import partial
from itertools import count
from pathlib import Path

import click

from swarm_spi.cli import options
from swarm_spi.common.errors import SwarmError


@click.command("compare")
@options.scenario
@click.option(
    "--learner",
    "learners",
    multiple=True,
    metavar="NAME[,KEY=VALUE…]",
    help="A learner or controller, such as spi,epsilon=0.1 or flock or file.py:Class. Repeatable.",
)
@click.option(
    "--vary",
    "varied",
    multiple=True,
    metavar="KEY=A,B,C",
    help="Run each value of a scenario key, such as radio.loss=0,0.3. Repeatable.",
)
@click.option("--seeds", type=click.IntRange(1, 10_000), help="Runs of each row.")
@click.option(
    "--trial",
    "trials",
    multiple=True,
    type=click.Path(exists=True, path_type=Path),
    help="Add a run that was saved, from the floor or Gazebo. Repeatable.",
)
@click.option(
    "--out",
    type=options.FOLDER,
    help="Folder for CSV and plots; a new one by default. Runs that it holds are not repeated.",
)
@click.option("--dask", metavar="ADDRESS", help="Run on the workers of that Dask scheduler.")
@options.overrides
@options.as_json
def command(
    source: str,
    learners: tuple[str, ...],
    varied: tuple[str, ...],
    seeds: int | None,
    trials: tuple[Path, ...],
    out: Path | None,
    dask: str | None,
    overrides: tuple[str, ...],
    as_json: bool,
) -> None:
    """Compare settings, learners or controllers over seeds.

    With neither --vary nor --learner, foraging gives the experiment of Vorobiev and Rovbo (2019),
    in which robots share no evidence.
    """
    from swarm_spi.cli.comparing import Comparison
    from swarm_spi.cli.progress import counting_runs
    from swarm_spi.cli.running import run_job, stdout_to_stderr
    from swarm_spi.scenario import Scenario, load
    from swarm_spi.sim import experiment, parallel, sweep
    from swarm_spi.sim.saved_runs import saved_arms
    from swarm_spi.stations.experiment import REPETITIONS

    runner: parallel.Runner = parallel.run_all
    if dask:
        from swarm_spi.sim import cluster

        runner = partial(cluster.run_all, dask)
    points = sweep.points(varied)
    if "seed" in points[0] and (seeds := seeds or 1) > 1:
        raise SwarmError("--vary seed and --seeds both choose the seeds; give only one")
    with stdout_to_stderr(as_json):
        scenarios, arms = zip(*sweep.variants(source, overrides, learners, points), strict=True)
        is_swarm = isinstance(scenarios[0], Scenario)
        if trials and not is_swarm:
            raise SwarmError("--trial adds a swarm's run; a station scenario has none")
        saved = saved_arms(trials, load(source, overrides)) if trials else []
    seeds = seeds or (experiment.SEEDS if is_swarm else REPETITIONS)
    out = out or _new_folder(f"{Path(source).name.split('.')[0]}-compared")
    comparison = Comparison(scenarios, [*arms, *saved], seeds, out, runner)
    run_job(comparison, counting_runs(comparison.total), as_json=as_json)


def _new_folder(name: str) -> Path:
    """The first of ``name``, ``name-2`` and so on that does not exist."""
    numbered = (Path(f"{name}-{number}" if number > 1 else name) for number in count(1))
    return next(path for path in numbered if not path.exists())
