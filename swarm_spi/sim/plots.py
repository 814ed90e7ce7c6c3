"""A comparison's plots: a chart for each measure, over time and against each varied key."""

import math
import re
import textwrap
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from swarm_spi.common import charts
from swarm_spi.common.charts import MOST_LINES, Style
from swarm_spi.common.comparison import BaseArm, name_of, number_in
from swarm_spi.common.outputs import Contents
from swarm_spi.common.text import plain, shortened
from swarm_spi.core.status import CONTACTS

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MOST_CHARTS = 24
#: Inches: one chart among several, a chart that stands alone, and the legend beside them.
SMALL_CHART, LARGE_CHART, LEGEND_WIDTH = (4.0, 2.9), (7.2, 4.5), 2.9
#: Positive values that span this ratio, with most of them near the least, get a logarithmic axis.
LOGARITHMIC_SPAN = 20
#: With more values than this, not each of them has a tick.
MOST_TICKS = 8

_ROUTINE = {"groups", *CONTACTS}

Arms = Sequence[BaseArm[Any]]


class _Chart(NamedTuple):
    title: str
    x_label: str
    draw: Callable[["Axes"], None]


def plots(title: str, arms: Arms) -> Contents:
    """``curves.png``, and ``against-KEY.png`` for each varied key. No plot is empty."""
    figures = {"curves.png": _over_time(arms)}
    for key in arms[0].varied:
        safe = re.sub(r"[^\w.-]", "_", key)[:100]
        figures[f"against-{safe}.png"] = _against(key, [arm for arm in arms if arm.varied])
    return {name: partial(_png, title, *parts) for name, parts in figures.items() if parts[0]}


def _over_time(arms: Arms) -> tuple[list[_Chart], list[str]]:
    styled = [(arm, arm.measures(), Style.of(n)) for n, arm in enumerate(arms[:MOST_LINES])]

    def learning(axes: "Axes") -> None:
        for arm, _, style in styled:
            if arm.has_curve:
                arm.draw_curve(charts.whole_numbers(axes), style)

    def measure(name: str, axes: "Axes") -> None:
        for arm, succeeded, style in styled:
            charts.draw_means(axes, _samples(arm, name, succeeded), style)

    names = (name for arm, seeds, _ in styled for s in seeds for name in arm.timelines.get(s, ()))
    found = [_Chart(*arms[0].CURVE_TEXT, learning)] * any(arm.has_curve for arm in arms)
    for name in _in_order(names):
        if name != "time":
            found.append(_Chart(name, "Seconds", partial(measure, name)))
    return found, _labels([[arm] for arm in arms], "")


def _in_order(names: Iterable[str]) -> list[str]:
    """Each name once. What the user has asked to measure comes before what every run has."""
    return sorted(dict.fromkeys(names), key=lambda name: name in _ROUTINE)


def _samples(arm: BaseArm[Any], name: str, seeds: Mapping[int, object]) -> charts.Samples:
    """At the times that all those seeds have reached, so that no mean is of the slowest alone."""
    timelines = [arm.timelines[seed] for seed in seeds if name in arm.timelines.get(seed, ())]
    samples = defaultdict(list)
    for timeline in timelines:
        for time, value in zip(timeline["time"], timeline[name], strict=True):
            samples[time or 0.0].append(value)
    return {time: values for time, values in samples.items() if len(values) == len(timelines)}


def _against(key: str, arms: Arms) -> tuple[list[_Chart], list[str]]:
    """A line joins the arms that differ in nothing but that key."""
    # Varying the controller or the learner changes an arm's label too.
    decides = key.removesuffix(".name") in ("learner", "controller")
    lines = defaultdict(list)
    for arm in arms:
        others = (value for other, value in arm.varied.items() if other != key)
        lines[(*others, "" if decides else arm.label)].append(arm)
    values = list(dict.fromkeys(arm.varied[key] for arm in arms))
    numbers = {v: n for v in values if not isinstance(n := number_in(v), str)}
    is_numeric = len(numbers) == len(values)
    shown = list(lines.values())[:MOST_LINES]
    runs = {id(arm): list(arm.measures().values()) for arm in arms}

    def measure(name: str, axes: "Axes") -> None:
        for number, line in enumerate(shown):
            # Points that stand over one word are moved apart.
            shift = 0.4 * ((number + 0.5) / len(shown) - 0.5)
            places = numbers if is_numeric else {v: n + shift for n, v in enumerate(values)}
            samples = {places[a.varied[key]]: [r.get(name) for r in runs[id(a)]] for a in line}
            ordered = dict(sorted(samples.items()))
            charts.draw_points(axes, ordered, Style.of(number), joined=is_numeric)
        if is_numeric:
            _number_axis(axes, numbers)
        else:
            _word_axis(axes, values)

    names = _in_order(name for each in runs.values() for run in each for name in run)
    found = [_Chart(name, key, partial(measure, name)) for name in names]
    return found, _labels(list(lines.values()), key)


def _number_axis(axes: "Axes", numbers: Mapping[str, float]) -> None:
    ordered = sorted(numbers.values())
    least, middle, most = ordered[0], ordered[len(ordered) // 2], ordered[-1]
    if 0 < least * LOGARITHMIC_SPAN <= most and middle < most / 3:
        axes.set_xscale("log")
        axes.minorticks_off()
        ticks = ordered[:: math.ceil(len(ordered) / MOST_TICKS)]
        axes.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
    elif all(isinstance(number, int) for number in ordered):
        charts.whole_numbers(axes)


def _word_axis(axes: "Axes", values: Sequence[str]) -> None:
    labels = [shortened(plain(value), 40) for value in values]
    crowded = len(labels) * max(map(len, labels)) > 32
    slant: dict[str, Any] = {"rotation": 30, "ha": "right"} if crowded else {}
    axes.set_xticks(range(len(labels)), labels, **slant)
    axes.set_xlim(-0.5, len(labels) - 0.5)


def _labels(lines: Sequence[Arms], key: str) -> list[str]:
    """For each line, what its arms have in common besides that key, and how many runs failed."""
    labels = []
    for first, *others in lines:
        common = {
            name: value
            for name, value in first.legend.items()
            if name != key and all(arm.legend.get(name) == value for arm in others)
        }
        failed = sum(len(a.results) + len(a.errors) - len(a.measures()) for a in (first, *others))
        parts = [name_of(common), f"without {failed} that failed" * bool(failed)]
        labels.append(", ".join(filter(None, parts)))
    return labels


def _png(title: str, found: Sequence[_Chart], labels: Sequence[str]) -> bytes:
    from matplotlib.lines import Line2D

    shown = found[:MOST_CHARTS]
    columns = 2 if len(shown) == 4 else min(3, len(shown))
    rows = math.ceil(len(shown) / columns)
    width, height = SMALL_CHART if len(shown) > 1 else LARGE_CHART
    spaced = (re.sub(r",\s*", ", ", plain(text)) for text in labels[:MOST_LINES])
    texts = [textwrap.fill(shortened(text, 120), 36) for text in spaced]
    legend_height = 0.22 * sum(text.count("\n") + 1 for text in texts) + 0.6
    widths = [width] * columns + [LEGEND_WIDTH] * any(texts)
    heading = f"{shortened(title)}: means over the seeds, with 95% confidence intervals"
    if len(found) > MOST_CHARTS or len(labels) > MOST_LINES:
        heading += f"; only {len(shown)} measures and {len(texts)} lines are shown"

    def draw(figure: "Figure") -> None:
        figure.suptitle(plain(heading), x=0.01, ha="left")
        grid = figure.add_gridspec(rows, len(widths), width_ratios=widths)
        for number, chart in enumerate(shown):
            chart.draw(axes := figure.add_subplot(grid[divmod(number, columns)]))
            axes.set_title(shortened(plain(chart.title), round(10 * width)), loc="left", size=10)
            axes.set_xlabel(shortened(plain(chart.x_label), 48))
            axes.grid(axis="y", alpha=0.25)
        if any(texts):
            styles = map(Style.of, range(len(texts)))
            keys = [Line2D([], [], color=c, linestyle=d, marker=m) for c, d, m in styles]
            (beside := figure.add_subplot(grid[:, -1])).set_axis_off()
            beside.legend(keys, texts, loc="center left", frameon=False, fontsize=9)

    return charts.figure_png((sum(widths), max(rows * height + 0.3, legend_height)), draw)
