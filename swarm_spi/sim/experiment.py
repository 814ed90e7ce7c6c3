"""Learners side by side over seeds: the experiment of Vorobiev and Rovbo (2019), section IV."""

import random
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from operator import itemgetter
from pathlib import Path
from statistics import fmean, pstdev
from typing import TYPE_CHECKING

from swarm_spi.common.charts import Style, draw_means
from swarm_spi.common.comparison import BaseArm, Row
from swarm_spi.common.errors import SettingError
from swarm_spi.control import Controller
from swarm_spi.core.host import Host
from swarm_spi.core.measures import (
    TASK_PREFIX,
    has_rewards,
    jobs_of,
    means,
    measures_of,
    reports_of,
)
from swarm_spi.core.results import Result
from swarm_spi.core.status import CONTACTS, EPISODE
from swarm_spi.scenario import LearnerChoice, Scenario, loading
from swarm_spi.scenario.classes import import_class
from swarm_spi.scenario.controllers import BUNDLED, LEARNER
from swarm_spi.settings.schema import declared
from swarm_spi.tasks import Depots, Foraging
from swarm_spi.tasks.empty import Empty

if TYPE_CHECKING:
    from matplotlib.axes import Axes

#: As in the paper.
SEEDS = 10
PAPER = ("random", "q", *(f"spi,epsilon={epsilon}" for epsilon in (0, 0.05, 0.1, 0.5)))
#: The columns that the printed table leaves out if no robot has learned or earned anything.
REWARD_COLUMNS = "sharing", "reward", "sd", "min", "max", f"first_{EPISODE}", f"last_{EPISODE}"


@dataclass
class Arm(BaseArm[Result]):
    """The runs of one learner or controller. Those in which a controller failed are in no mean."""

    #: A change to the scenario that the user did not ask for, as it would follow the label.
    implied: str = ""

    CURVE_TEXT = f"reward per robot in each {EPISODE} steps", f"Episode of {EPISODE} steps"

    @property
    def description(self) -> dict[str, str]:
        if self.varied.keys() & {"controller", "controller.name"}:
            return dict(self.varied)
        return {"learner": self.label + self.implied, **self.varied}

    @property
    def legend(self) -> dict[str, str]:
        """Where ``run`` would share too, nothing in the description says so."""
        shares = any(result.sharing for result in self.results) and "share" not in self.name
        return self.description | ({"share": "true"} if shares else {})

    def summary(self) -> Row:
        succeeded = self._succeeded
        rewards, curve = [result.reward for result in succeeded], self._curve()
        row: Row = {
            "sharing": any(result.sharing for result in self.results),
            "runs": len(self.results) + len(self.errors),
            "steps": self.results[0].steps if self.results else None,
            "reward": fmean(rewards) if rewards else None,
            "sd": pstdev(rewards) if rewards else None,
            "min": min(rewards, default=None),
            "max": max(rewards, default=None),
            f"first_{EPISODE}": curve[0][1] if curve else None,
            f"last_{EPISODE}": curve[-1][1] if curve else None,
        }
        keys, failed = self.key_columns, len(self._failures)
        last = self._reports() | {"label": self.name, "failed_runs": failed}
        for name, mean in means({**r.measures, **jobs_of(r)} for r in succeeded).items():
            # A task may give a measure the name of one of our own columns.
            row[TASK_PREFIX * (name in (*keys, *row, *last, "episodes")) + name] = mean
        return keys | row | self._contacts() | last

    def json_row(self) -> Row:
        return self.summary() | {"episodes": self._curve()}

    @staticmethod
    def table(arms: Sequence["Arm"]) -> Iterator[Row]:
        rewarded = any(has_rewards(result) for arm in arms for result in arm.results)
        for arm in arms:
            row = arm.summary() | {name: f"{mean:.4g}" for name, mean in arm._reports().items()}
            row["learner"], row["sharing"] = row.pop("label"), "on" if row["sharing"] else "off"
            if failed := row.pop("failed_runs"):
                row["runs"] = f"{row['runs']} ({failed} failed)"
            hidden = {*arm.varied, *(() if rewarded else REWARD_COLUMNS)} - {"learner"}
            yield {name: row[name] for name in row if name not in hidden}

    def captions(self) -> Iterator[str]:
        for seed, failure in sorted(self._failures)[:1]:
            first = f"With seed {seed}, {failure}"
            yield f"{self.name}: failed runs are left out of the figures. {first}"

    def tables(self) -> Mapping[str, Iterator[Row]]:
        return {"runs.csv": self._runs(), "episodes.csv": self._episodes()}

    def measures(self) -> Mapping[int, Mapping[str, float]]:
        """Saved runs may have the same seed, so those are numbered."""
        if not self.timelines:
            return dict(enumerate(map(measures_of, self._succeeded)))
        return {result.seed: measures_of(result) for result in self._succeeded}

    @property
    def has_curve(self) -> bool:
        return any(map(has_rewards, self.results)) and bool(self._whole_episodes())

    def draw_curve(self, axes: "Axes", style: Style) -> None:
        draw_means(axes, dict(enumerate(self._whole_episodes(), 1)), style)

    @property
    def _succeeded(self) -> list[Result]:
        return [result for result in self.results if not failure_of(result)]

    @property
    def _failures(self) -> list[tuple[int, str]]:
        """The seed and the cause of each run that failed."""
        failed = [(r.seed, failure) for r in self.results if (failure := failure_of(r))]
        return [*failed, *self.errors.items()]

    def _runs(self) -> Iterator[Row]:
        keys = self.key_columns
        rows = [keys | {"seed": seed, "failure": error} for seed, error in self.errors.items()]
        for result in self.results:
            run = {"seed": result.seed, "steps": result.steps, "failure": failure_of(result)}
            rows.append(keys | run | beside(keys, measures_of(result)))
        yield from sorted(rows, key=itemgetter("seed"))

    def _episodes(self) -> Iterator[Row]:
        for result in self.results:
            run = self.key_columns | {"sharing": result.sharing, "body": result.body}
            run["seed"], failed = result.seed, bool(failure_of(result))
            for number, reward in enumerate(result.episodes, 1):
                yield run | {"episode": number, "reward": reward, "failed": failed}

    def _contacts(self) -> Row:
        """Totals over all the runs, failed ones too. A mean could round a contact away."""
        counts = [result.measures for result in self.results if result.body == "wheels"]
        return {name: round(sum(c.get(name, 0) for c in counts)) for name in CONTACTS if counts}

    def _reports(self) -> Row:
        """Each numeric report's last value, averaged over the live robots and then the runs."""
        return means(map(reports_of, self._succeeded))

    def _whole_episodes(self) -> list[list[float]]:
        """For each episode, the rewards of the runs that reached its end."""
        wholes = [result.episodes[: result.steps // EPISODE] for result in self._succeeded]
        longest = max(map(len, wholes), default=0)
        return [[w[i] for w in wholes if i < len(w)] for i in range(longest)]

    def _curve(self) -> list[tuple[float, float, float]]:
        return [(min(each), fmean(each), max(each)) for each in self._whole_episodes()]


def failure_of(result: Result) -> str:
    """How the first robot that failed did so, if any did."""
    return next((f"{r.name} failed: {r.failure}" for r in result.robots if r.failure), "")


def beside(keys: Row, measures: Mapping[str, float | None]) -> Row:
    """Measures as further columns of a row that begins with these keys. A count has no point."""
    return {
        TASK_PREFIX * (name in keys) + name: int(v) if v is not None and v == v // 1 < 1e15 else v
        for name, v in measures.items()
    }


def make_arm(
    label: str, scenario: Scenario, source: str, overrides: Sequence[str], last: Sequence[str] = ()
) -> tuple[Scenario, Arm]:
    """The variant of the scenario that ``NAME,key=value,…`` asks for, and an arm for its runs.

    The label's changes come after the ``overrides``, and before those that are ``last``.
    """

    def variant(changes: Sequence[str]) -> Scenario:
        return loading.load(source, [*overrides, *asked_by(label, changes), *last])

    name, *changes = (part.strip() for part in label.split(","))
    as_it_is = name == deciders(scenario) != scenario.learner.name
    if as_it_is or name in BUNDLED or _is_controller(name, source):
        fresh = [] if as_it_is else _with_controller(name, scenario)
        return variant([*fresh, *_under("controller", changes)]), Arm(label)
    fresh = [*_with_controller(LEARNER.name, scenario), f"learner.name={name}"]
    fresh = [] if scenario.learns else fresh
    alone, as_run_would = (
        variant([*fresh, *changes_for(label, scenario.learner, overrides, share=share)])
        for share in (False, True)
    )
    return alone, Arm(label, implied=",share=false" * (shares(alone) != shares(as_run_would)))


def asked_by(label: str, changes: Sequence[str]) -> list[str]:
    """So that an error in one of them names the option ``--learner``."""
    return [loading.Override.of(change, f"--learner {label}") for change in changes]


def deciders(scenario: Scenario) -> str:
    """The names of the robots' controllers and learner, joined by ``+``."""
    return "+".join(dict.fromkeys(scenario.decider_of(robot)[0] for robot in scenario.roster))


def default_learners(scenario: Scenario) -> list[str]:
    """A swarm with controllers is run as it is.

    Otherwise these are the paper's learners on the paper's task, or ``random`` on another, and then
    the scenario's own learner and the task's script.
    """
    if deciders(scenario) != scenario.learner.name:
        return [deciders(scenario)]
    if isinstance(scenario.task, Depots):
        return ["random", "chains", "scripted"]
    names = [*(PAPER if isinstance(scenario.task, Foraging) else ["random"]), scenario.learner.name]
    with suppress(SettingError):
        scenario.task.script(random.Random())
        names.append("scripted")
    return list(dict.fromkeys(names))


def changes_for(
    learner: str, own: LearnerChoice, overrides: Sequence[str], *, share: bool = False
) -> list[str]:
    """The changes that replace the scenario's ``own`` learner with ``NAME,key=value,…``.

    As in the paper, robots share no evidence unless told to, or unless ``share`` leaves that to the
    scenario. ``chains`` always shares, since its agents learn one chain together.
    """
    name, *changes = (part.strip() for part in learner.split(","))
    fresh = [] if name == own.name else [f"learner={name}"]
    if any(change.startswith("learner") and "share" in change for change in overrides):
        sharing = [f"learner.share={own.share}"]
    else:
        sharing = [] if share or own.name == "chains" else ["learner.share=false"]
    return [*fresh, *sharing, *_under("learner", changes)]


def shares(scenario: Scenario) -> bool:
    """Whether its robots pool their evidence. Only some learners can."""
    learners = [spec for spec in scenario.roster if scenario.controller_of(spec) == LEARNER]
    return bool(learners) and any(
        robot.status().sharing
        for robot in Host(scenario, learners[:1], random.Random()).robots.values()
    )


def _under(section: str, changes: Sequence[str]) -> list[str]:
    """A key belongs to that section unless it is one of the scenario's own."""
    own = {*declared(Scenario), "runs"}
    return [c if c.split("=")[0].split(".")[0] in own else f"{section}.{c}" for c in changes]


def _is_controller(name: str, source: str) -> bool:
    """If the name is of no class that can be imported, loading it as a learner will say why."""
    with suppress(SettingError):
        return bool(import_class(name, Controller, [loading.locate(source).parent, Path()]))
    return False


def _with_controller(name: str, scenario: Scenario) -> list[str]:
    """The overrides that give every robot that controller, and keep the task."""
    own = [f"robots.{n}.controller=null" for n, r in enumerate(scenario.roster) if r.controller]
    # The default task depends on whether any robot learns, so it has to be named.
    task = {Empty: ["task.name=empty"], Foraging: ["task.name=foraging"]}.get(type(scenario.task))
    fresh = [] if name == scenario.controller.name else [f"controller={name}"]
    return [*fresh, *own, *(task or [])]
