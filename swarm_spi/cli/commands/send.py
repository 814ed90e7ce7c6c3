from pathlib import Path
from typing import Any

import click

from swarm_spi.cli import options


@click.command("send", context_settings={"ignore_unknown_options": True})  # x may be negative
@options.scenario
@click.argument("what", nargs=-1, metavar="[X Y [YAW] | FILE]")
@click.option("--from", "start", nargs=2, type=float, metavar="X Y", help="Carry a load from here.")
@click.option("--id", "job_id", help="Its id. Sending a known id again does nothing.")
@click.option("--priority", type=int, help="Jobs with a higher one go first.")
@click.option("--after", multiple=True, metavar="ID", help="Wait for this job. Repeatable.")
@click.option("--model", help="The model of robot that it needs.")
@click.option("--cancel", multiple=True, metavar="ID", help="Cancel this job instead. Repeatable.")
@options.real_or_simulated
@options.overrides
def command(
    source: str,
    what: tuple[str, ...],
    start: tuple[float, float] | None,
    job_id: str | None,
    cancel: tuple[str, ...],
    real: bool | None,
    overrides: tuple[str, ...],
    **keys: Any,
) -> None:
    """Give a running swarm a job: a place to go to, or a YAML or CSV file of jobs."""
    from swarm_spi import scenario as scenarios
    from swarm_spi.cli import sending
    from swarm_spi.jobs.files import numbers_in
    from swarm_spi.settings.schema import Unquoted

    given = {k: v for k, v in (keys | {"from": start, "id": job_id}).items() if v not in (None, ())}
    place = numbers_in(" ".join(what))
    is_place = len(place) > 1 and all(isinstance(word, Unquoted) for word in place)
    if unknown := [word for word in what if word.startswith("--")]:
        raise click.NoSuchOption(unknown[0])
    if bool(cancel) == bool(what) or (what and not is_place and len(what) > 1):
        raise click.UsageError("give X Y, or a file of jobs, or --cancel ID")
    if given and not is_place:
        raise click.UsageError(f"--{next(iter(given))} is only for a job that is given as X Y")
    scenario = scenarios.load(source, overrides)
    if cancel:
        sending.cancel(scenario, real, cancel)
    else:
        sending.send(scenario, real, {"to": place, **given} if is_place else Path(what[0]))
