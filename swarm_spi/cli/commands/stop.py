import click

from swarm_spi.cli import options


@click.command("stop")
@options.scenario
@click.option("--real/--sim", default=None, help="Only the hardware, or only a simulation.")
@options.overrides
def command(source: str, real: bool | None, overrides: tuple[str, ...]) -> None:
    """Stop every robot until the next start, and name any that does not confirm."""
    from swarm_spi import scenario as scenarios
    from swarm_spi.cli import holding

    holding.stop(scenarios.load(source, overrides), real)
