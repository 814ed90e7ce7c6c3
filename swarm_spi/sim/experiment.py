"""Learners side by side over seeds: the experiment of Vorobiev and Rovbo (2019), section IV."""

import os
import random
import signal
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from multiprocessing import Pool
from statistics import fmean

from swarm_spi.errors import SettingError
from swarm_spi.results import Result
from swarm_spi.scenario import LearnerChoice, Scenario
from swarm_spi.schema import declared
from swarm_spi.sim.swarm import Swarm
from swarm_spi.status import EPISODE
from swarm_spi.tasks import Depots, Foraging

PAPER = ("random", "q", *(f"spi,epsilon={epsilon}" for epsilon in (0, 0.05, 0.1, 0.5)))


@dataclass
class Arm:
    """The runs of one learner."""

    label: str
    results: list[Result] = field(default_factory=list)

    @property
    def sharing(self) -> bool:
        return any(result.sharing for result in self.results)

    def curve(self) -> list[tuple[float, float, float]]:
        """For each whole episode, the least, mean and greatest of the runs that reached it."""
        wholes = [result.episodes[: result.steps // EPISODE] for result in self.results]
        columns = ([w[i] for w in wholes if i < len(w)] for i in range(max(map(len, wholes))))
        return [(min(column), fmean(column), max(column)) for column in columns]


def default_learners(scenario: Scenario) -> list[str]:
    """The paper's on its task, else chance; then the scenario's learner and the task's script."""
    if isinstance(scenario.task, Depots):
        return ["random", "chains", "scripted"]
    names = [*(PAPER if isinstance(scenario.task, Foraging) else ["random"]), scenario.learner.name]
    with suppress(SettingError):
        scenario.task.script(random.Random())
        names.append("scripted")
    return list(dict.fromkeys(names))


def overrides_for(learner: str, own: LearnerChoice, overrides: Sequence[str]) -> list[str]:
    """What turns a scenario whose learner is ``own`` into one for ``NAME,key=value,…``.

    As in the paper, robots share no evidence unless told to. ``chains`` is collective by nature.
    """
    name, *changes = (part.strip() for part in learner.split(","))
    fresh = [] if name == own.name else [f"learner={name}"]
    asked = [change for change in overrides if change.startswith("learner.share")]
    sharing = asked or ([] if own.name == "chains" else ["learner.share=false"])
    elsewhere = {*declared(Scenario), "runs"}
    keyed = [c if c.split("=")[0].split(".")[0] in elsewhere else f"learner.{c}" for c in changes]
    return [*overrides, *fresh, *sharing, *keyed]


def run_all(scenarios: Sequence[Scenario], seeds: int) -> Iterator[tuple[int, Result]]:
    """Each scenario's number with each of its results, as they finish on all the cores."""
    jobs = [
        (number, replace(scenario, seed=scenario.seed + offset))
        for offset in range(seeds)
        for number, scenario in enumerate(scenarios)
    ]
    workers = min(len(jobs), os.cpu_count() or 1)
    with Pool(workers, signal.signal, (signal.SIGINT, signal.SIG_IGN)) as pool:
        yield from pool.imap_unordered(_run, jobs)


def _run(job: tuple[int, Scenario]) -> tuple[int, Result]:
    number, scenario = job
    # The radio takes most of a run's time, and is left out where no reward can depend on it.
    swarm = Swarm(scenario if scenario.cooperates else replace(scenario, hierarchy=False))
    return number, Result.of(scenario, swarm.run(), "grid")
