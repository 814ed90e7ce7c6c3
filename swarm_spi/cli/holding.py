"""``swarm-spi pause`` and ``stop``."""

from concurrent.futures import ProcessPoolExecutor

import click

from swarm_spi.cli.operating import confirm, means_hardware, names_of, wait
from swarm_spi.floor.orders import ARENA_ID
from swarm_spi.ros.isolation import is_simulated_here
from swarm_spi.ros.operator import operating
from swarm_spi.scenario import Scenario

#: Seconds in which real robots must answer, where there may well be none. DDS announces every 3 s.
ANY_ANSWER = 4.0


def pause(scenario: Scenario, real: bool | None) -> None:
    with operating(scenario, real=means_hardware(scenario, real)) as operator:
        operator.pause()
        confirm(operator, names_of(scenario), "Paused")


def stop(scenario: Scenario, real: bool | None) -> None:
    """With neither flag, a simulation that runs here does not keep the order from real robots."""
    if real is None and is_simulated_here(scenario.name):
        # A process reads its DDS settings once, and a simulation has its own.
        with ProcessPoolExecutor(1) as aside:
            simulation = aside.submit(stop, scenario, False)
            _stop_any_hardware(scenario)
            simulation.result()
        return
    with operating(scenario, real=real is not False) as operator:
        operator.stop()
        confirm(operator, names_of(scenario), "Stopped")


def _stop_any_hardware(scenario: Scenario) -> None:
    with operating(scenario, real=True) as operator:

        def is_heard() -> bool:
            return any(report.robot != ARENA_ID for report in operator.reports)

        operator.stop()
        wait(operator, is_heard, ANY_ANSWER)
        if is_heard():
            confirm(operator, names_of(scenario), "Stopped on the real floor")
        else:
            click.echo("No real robot answered; --real waits for longer.", err=True)
