"""The option by which an order names its swarm."""

import click

real_or_simulated = click.option(
    "--real/--sim",
    default=None,
    help="Hardware or a simulation. With neither: hardware, unless that swarm is simulated here.",
)
