import click

from swarm_spi.cli import options


@click.command("stop")
@options.scenario
@options.real_or_simulated
@options.overrides
def command(source: str, real: bool | None, overrides: tuple[str, ...]) -> None:
    """Stop every robot until the next start, and name any that does not confirm."""
    from swarm_spi import scenario as scenarios
    from swarm_spi.cli.operating import hold

    hold(scenarios.load(source, overrides), real, lambda operator: operator.stop(), "Stopped")
