import json
from itertools import count
from pathlib import Path

import click

from swarm_spi.cli import options

#: As in Vorobiev and Rovbo (2019).
SEEDS = 10


@click.command("compare")
@options.scenario
@click.option(
    "--learner",
    "learners",
    multiple=True,
    metavar="NAME[,KEY=VALUE…]",
    help="Such as spi,epsilon=0.1 or fs,share=true. Repeatable.",
)
@click.option("--seeds", type=click.IntRange(1, 10_000), help="Runs of each learner.")
@click.option(
    "--trial",
    "trials",
    multiple=True,
    type=click.Path(exists=True, path_type=Path),
    help="Add a run that was saved, from the floor or Gazebo. Repeatable.",
)
@click.option("--out", type=options.FOLDER, help="Folder for CSV and plots; a new one by default.")
@options.overrides
@options.as_json
def command(
    source: str,
    learners: tuple[str, ...],
    seeds: int | None,
    trials: tuple[Path, ...],
    out: Path | None,
    overrides: tuple[str, ...],
    as_json: bool,
) -> None:
    """Compare learners over seeds: table, CSV and plot.

    On foraging, the default is the experiment of Vorobiev and Rovbo (2019), in which robots share
    no evidence.
    """
    from rich.progress import track

    from swarm_spi import results
    from swarm_spi import scenario as scenarios
    from swarm_spi.cli import comparison, terminal
    from swarm_spi.files import check_writable
    from swarm_spi.sim import experiment

    scenario = scenarios.load(source, overrides)
    out = out or _new_folder(f"{scenario.name}-compared")
    labels = list(dict.fromkeys(learners)) or experiment.default_learners(scenario)
    variants = [experiment.variant(source, overrides, label) for label in labels]
    arms, saved = [experiment.Arm(label) for label in labels], dict[object, experiment.Arm]()
    for result in map(results.read, trials):
        label = f"{result.learner} (saved, {result.body})"
        saved.setdefault((label, result.sharing), experiment.Arm(label)).results.append(result)
    check_writable(out)

    seeds, errors = seeds or SEEDS, terminal.console(stderr=True)
    for number, result in track(
        experiment.run_all(variants, seeds),
        "Running",
        total=seeds * len(arms),
        auto_refresh=False,  # its thread must not be running when the workers are forked
        console=errors,
        transient=True,
        disable=not errors.is_terminal,
    ):
        arms[number].results.append(result)
        arms[number].results.sort(key=lambda result: result.seed)
    arms += saved.values()
    if as_json:
        rows = [comparison.summary(arm) | {"episodes": arm.curve()} for arm in arms]
        click.echo(json.dumps({"learners": rows, "folder": str(out)}))
    else:
        terminal.console().print(comparison.table(arms))
    comparison.write(arms, scenario.name, out)
    errors.out(f"Wrote summary.csv, episodes.csv and curves.png in {out}")


def _new_folder(name: str) -> Path:
    """One that holds no earlier results."""
    numbered = (Path(f"{name}-{number}" if number > 1 else name) for number in count(1))
    return next(path for path in numbered if not path.exists())
