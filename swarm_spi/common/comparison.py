"""What ``compare`` needs to know of the runs that it compares, for swarms and stations alike."""

import math
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

from swarm_spi.common.charts import Style
from swarm_spi.common.outputs import Contents, OutputFolder, tell

if TYPE_CHECKING:
    from matplotlib.axes import Axes

R = TypeVar("R")
#: One line of a table, by column.
Row = dict[str, Any]

#: The seconds at which a run was measured under ``time``, and each measure's values at those.
Timeline = Mapping[str, Sequence[float | None]]

_FILES = re.compile(
    r"(summary|episodes|runs|timeline|schedule)\.csv|(curves|schedule|against-.+)\.png|runs\.jsonl"
)


@dataclass
class BaseArm(ABC, Generic[R]):
    """An arm of an experiment: the results of runs that differ only in seed, in that order."""

    label: str
    results: list[R] = field(default_factory=list)
    #: The value of each key that is varied, as it was typed.
    varied: Mapping[str, str] = field(default_factory=dict, kw_only=True)
    #: Those of the keys that take text, which stays as it is even if it looks like a number.
    text_keys: frozenset[str] = field(default=frozenset(), kw_only=True)
    #: For each seed whose run ended with no result, the cause.
    errors: dict[int, str] = field(default_factory=dict, kw_only=True)
    timelines: dict[int, Timeline] = field(default_factory=dict, kw_only=True)

    #: The title of the plot of learning curves, and the label of its x axis.
    CURVE_TEXT: ClassVar[tuple[str, str]]

    @property
    def description(self) -> dict[str, str]:
        """What sets it apart from other arms: its learner, and each varied key."""
        return {"learner": self.label, **self.varied}

    @property
    def name(self) -> str:
        return name_of(self.description)

    @property
    def key_columns(self) -> Row:
        """The columns with which each of its rows in a CSV file begins."""
        return {"learner": self.label} | {
            key: text if key in self.text_keys else number_in(text)
            for key, text in self.varied.items()
        }

    @abstractmethod
    def summary(self) -> Row:
        """Its row in ``summary.csv``."""

    @abstractmethod
    def json_row(self) -> Row:
        """The summary with its learning curve."""

    @staticmethod
    @abstractmethod
    def table(arms: Sequence[Any]) -> Iterator[Row]:
        """The printed table, with a row for each of these arms."""

    @abstractmethod
    def captions(self) -> Iterator[str]:
        """What a reader needs to know to read its row."""

    @abstractmethod
    def tables(self) -> Mapping[str, Iterator[Row]]:
        """The figures from which the summary is made, by the name of their CSV file."""

    @abstractmethod
    def measures(self) -> Mapping[int, Mapping[str, float]]:
        """The measures of each seed that did not fail."""

    @property
    @abstractmethod
    def has_curve(self) -> bool:
        """Whether it has a learning curve."""

    @abstractmethod
    def draw_curve(self, axes: "Axes", style: Style) -> None:
        """Plot its learning curve."""

    @property
    def legend(self) -> dict[str, str]:
        """As ``description``, with what else a reader of a plot needs to know."""
        return self.description

    @staticmethod
    def more_files(arms: Sequence[Any]) -> Contents:
        """Any files that these arms add to the tables and the plot."""
        return {}


def name_of(description: Mapping[str, str]) -> str:
    """As ``--learner`` would take it, such as ``fs,radio.loss=0.3``."""
    return ",".join(v if key == "learner" else f"{key}={v}" for key, v in description.items())


def number_in(text: str) -> int | float | str:
    """The text itself, unless it is a number."""
    for kind in int, float:
        with suppress(ValueError, OverflowError):
            if math.isfinite(number := kind(text)):
                return number
    return text


class ResultsFolder(OutputFolder):
    """The folder of ``--out``."""

    def __init__(self, path: Path) -> None:
        super().__init__(path, lambda file: bool(_FILES.fullmatch(file.name)))

    def write_and_tell(self, contents: Contents) -> None:
        if contents:
            self.write(contents)
            tell(f"Wrote {', '.join(contents)} in {self.path}")
