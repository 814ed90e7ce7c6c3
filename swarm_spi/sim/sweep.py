"""``--vary``: a scenario, and an arm for its runs, for each combination of some keys' values."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict
from itertools import product
from typing import Any

import yaml

from swarm_spi.common.comparison import BaseArm
from swarm_spi.common.errors import SwarmError
from swarm_spi.common.text import plain, shortened
from swarm_spi.scenario import Scenario, as_data
from swarm_spi.scenario.loading import Override, key_of, load_any
from swarm_spi.settings.document import Document
from swarm_spi.sim import experiment
from swarm_spi.sim.runs import AnyScenario
from swarm_spi.stations import experiment as stations

MOST_COMBINATIONS = 1000
#: The sections that ``--learner`` replaces.
_DECIDERS = ("learner", "controller")

#: One combination: each varied key with one of its values, as typed.
Point = Mapping[str, str]
Variant = tuple[AnyScenario, BaseArm[Any]]


def points(options: Sequence[str]) -> list[Point]:
    """From each ``KEY=A,B,C``. The last key changes fastest, and no keys make one point."""
    values: dict[str, list[str]] = {}
    for option in options:
        key, origin = ".".join(map(str, key_of(option))), plain(f"--vary {shortened(option, 60)}")
        if key in values:
            raise SwarmError(f"{origin}: is repeated; give all the values of a key together")
        if not (all(key_of(option)) and (listed := _values(option.partition("=")[2], origin))):
            raise SwarmError(f"{origin}: write KEY=A,B,C, such as radio.loss=0,0.3,0.6")
        values[key] = listed
    if (count := math.prod(map(len, values.values()))) > MOST_COMBINATIONS:
        limit = f"over the limit of {MOST_COMBINATIONS:,}"
        raise SwarmError(f"--vary: the values make {count:,} combinations, {limit}")
    return [dict(zip(values, each, strict=True)) for each in product(*values.values())]


def variants(
    source: str, overrides: Sequence[str], labels: Sequence[str], sweep: Sequence[Point]
) -> list[Variant]:
    """For each point, one for each label. With no labels, a sweep runs the scenario as it is."""
    if labels and (keys := [k for k in sweep[0] if k.removesuffix(".name") in _DECIDERS]):
        raise SwarmError(f"--vary {keys[0]} and --learner both choose what decides; give only one")
    found = []
    for point in sweep:
        with _at(point):
            for scenario, arm in _variants(source, _with(point, overrides), labels, point):
                arm.varied, arm.text_keys = point, _text_keys(scenario, point)
                found.append((scenario, arm))
    if len({type(scenario) for scenario, _ in found}) > 1:
        raise SwarmError("--vary: a swarm cannot be compared with stations")
    return found


def _text_keys(scenario: AnyScenario, point: Point) -> frozenset[str]:
    """The keys whose values the scenario has read as text."""
    data = as_data(scenario) if isinstance(scenario, Scenario) else asdict(scenario)

    def is_text(key: str) -> bool:
        value: Any = data
        with suppress(LookupError, TypeError, ValueError):
            for part in key.split("."):
                value = value[part] if isinstance(value, Mapping) else value[int(part)]
            return isinstance(value, str)
        return False

    return frozenset(filter(is_text, point))


def _values(text: str, origin: str) -> list[str]:
    """A comma within brackets or quotes is part of a value."""
    listed = f"[{text}]"
    Document(listed, origin)  # It refuses what is not YAML, or is too large or too deep.
    with suppress(yaml.YAMLError):
        # Brackets in the text could have closed the list and made it a key.
        if isinstance(root := yaml.compose(listed, yaml.BaseLoader), yaml.SequenceNode):
            spans = ((node.start_mark.index, node.end_mark.index) for node in root.value)
            return list(dict.fromkeys(listed[start:end] for start, end in spans))
    return []


def _with(point: Point, overrides: Sequence[str]) -> list[str]:
    """A varied section replaces that section, so the keys inside it are changed afterwards."""
    changes = (f"{key}={point[key]}" for key in sorted(point, key=lambda key: key.count(".")))
    varied = [Override.of(change, f"--vary {change}") for change in changes]

    def is_inside(override: str) -> bool:
        key = ".".join(map(str, key_of(override)))
        return key not in point and any(key.startswith(f"{section}.") for section in point)

    before = [override for override in overrides if not is_inside(override)]
    return [*before, *varied, *filter(is_inside, overrides)]


def _variants(
    source: str, overrides: Sequence[str], labels: Sequence[str], point: Point
) -> Iterator[Variant]:
    if point and not labels:
        if isinstance(scenario := load_any(source, overrides), Scenario):
            yield scenario, experiment.Arm(experiment.deciders(scenario))
        else:
            yield scenario, stations.Experiment(scenario.learner.name, scenario=scenario)
        return
    # A varied key of the learner belongs to the one that the label names.
    last = [o for o in overrides if isinstance(o, Override) and key_of(o)[0] in _DECIDERS]
    first = [override for override in overrides if override not in last]
    if isinstance(scenario := load_any(source, first), Scenario):
        for label in dict.fromkeys(labels or experiment.default_learners(scenario)):
            yield experiment.make_arm(label, scenario, source, first, last)
        return
    for label in dict.fromkeys(labels or stations.DEFAULT_LEARNERS):
        changes = experiment.changes_for(label, scenario.learner, first)
        variant: Any = load_any(source, [*first, *experiment.asked_by(label, changes), *last])
        yield variant, stations.Experiment(label, scenario=variant)


@contextmanager
def _at(point: Point) -> Iterator[None]:
    """A value may be at odds with some other key, which the error would name alone."""
    try:
        yield
    except SwarmError as error:
        if not point or str(error).startswith("--vary"):
            raise
        values = ", ".join(f"{key}={value}" for key, value in point.items())
        raise SwarmError(plain(f"{error} (with {values})")) from None
