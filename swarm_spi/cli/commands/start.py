from pathlib import Path

import click

from swarm_spi.cli import options


@click.command("start")
@options.scenario
@options.real
@click.option("--trial", metavar="NAME", help="Begin this trial afresh, or go back to it.")
@click.option("--seed", type=click.IntRange(0, 2**64 - 1), help="A new trial's seed.")
@options.load
@options.overrides
def command(
    source: str,
    real: bool,
    trial: str | None,
    seed: int | None,
    load: Path | None,
    overrides: tuple[str, ...],
) -> None:
    """Start real robots, or resume any swarm after pause or stop.

    With --real it stays in the foreground, and the robots move only while they hear it.
    """
    from swarm_spi import scenario as scenarios
    from swarm_spi.cli import starting

    scenario = scenarios.load(source, overrides)
    if real:
        starting.start_hardware(scenario, trial, seed, load)
    elif (trial, seed, load) != (None, None, None):
        raise click.UsageError("--trial, --seed and --load are for real robots; add --real")
    else:
        starting.start_simulation(scenario)
