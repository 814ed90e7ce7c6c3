import click

from swarm_spi.cli import options


@click.command("check")
@options.scenario
@options.real_or_simulated
@options.overrides
def command(source: str, real: bool | None, overrides: tuple[str, ...]) -> None:
    """Say where each robot goes, how long the run takes, and what is wrong with any robot."""
    from swarm_spi import scenario as scenarios
    from swarm_spi.cli import checking

    scenario = scenarios.load(source, overrides)
    checking.print_plan(scenario)
    checking.print_findings(scenario, real)
