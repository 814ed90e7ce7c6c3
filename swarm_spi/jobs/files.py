"""A list of jobs in a YAML or CSV file."""

import csv
import io
import json
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from swarm_spi.common.errors import SettingError, SwarmError
from swarm_spi.common.files import read_within
from swarm_spi.common.text import plain
from swarm_spi.jobs.job import MOST_OPEN, Job, Kinds, check_predecessors, read_jobs
from swarm_spi.settings.document import LARGEST_FILE, Document
from swarm_spi.settings.schema import build, read_word

#: A place may take a column for each of its numbers, such as ``to_x`` and ``to_y``.
_AXES = {"x": 0, "y": 1, "yaw": 2}
_HEADING = "must name the columns, such as to_x and to_y; delete any title above them"
_TEXT_COLUMNS = ("id", "kind", "model")
#: Columns that are for people, and the names of a spreadsheet's row of sums.
_NOTES = re.compile("(note|remark|comment|description)s?")
_SUMS = re.compile(r"((grand|sub) ?)?(total|sum)s?:?", re.IGNORECASE)
_DECIMAL_COMMA = re.compile(r"[-+]?\d+,\d+")
#: It is a thousand times as much in some countries as in others.
_MAYBE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_WORKBOOKS = (".xlsx", ".xls", ".ods", ".numbers")


class JobFile:
    def __init__(self, path: Path, kinds: Kinds, prefix: str) -> None:
        """A job with no id gets the prefix and its place in the file."""
        self._path = path
        if path.suffix.lower() in _WORKBOOKS:
            raise SwarmError(plain(f"{path}: is a workbook; save its sheet as CSV UTF-8"))
        content = read_within(path, LARGEST_FILE)
        is_csv = path.suffix.lower() in (".csv", ".tsv")
        listed, self._place = self._rows(content) if is_csv else self._yaml(content)
        if not listed:
            raise SwarmError(plain(f"{path}: holds no jobs"))
        if len(listed) > MOST_OPEN:
            raise SwarmError(plain(f"{path}: has {len(listed):,} jobs; the limit is {MOST_OPEN:,}"))
        with self._locating():
            self.jobs: tuple[Job, ...] = read_jobs(listed, kinds, prefix)
            for number, job in enumerate(self.jobs):
                if job.at:
                    raise SettingError((number, "at"), "is only for a scenario's own jobs")

    def check_predecessors(self, known: Iterable[str]) -> None:
        with self._locating():
            check_predecessors(self.jobs, known)

    @contextmanager
    def _locating(self) -> Iterator[None]:
        try:
            yield
        except SettingError as error:
            within = SettingError(error.key[1:], error.problem)
            raise SwarmError(plain(f"{self._place(error.key)}: {within}")) from None

    def _yaml(self, content: bytes) -> tuple[list[Any], Callable[[Any], str]]:
        """A list of jobs, such a list under ``jobs``, or one job."""
        document = Document(content, str(self._path))
        data = document.data or []
        if isinstance(data, dict) and "jobs" not in data:
            return [data], lambda key: document.place(key[1:])
        section, listed = (("jobs",), data["jobs"] or []) if isinstance(data, dict) else ((), data)
        if not isinstance(listed, list):
            raise SwarmError(plain(f"{self._path}: must be a list, such as '- {{to: [6, 1]}}'"))
        return listed, lambda key: document.place((*section, *key))

    def _rows(self, content: bytes) -> tuple[list[Any], Callable[[Any], str]]:
        try:
            text = unicodedata.normalize("NFC", content.decode(json.detect_encoding(content)))
        except UnicodeError:
            raise SwarmError(plain(f"{self._path}: is not Unicode; save it as CSV UTF-8")) from None
        text = re.sub(r"\Asep=.\r?\n", "\n", text)  # Excel's note of its separator
        heading = text.strip().splitlines()[0] if text.strip() else ""
        delimiter = max(",;\t", key=heading.count)
        reader = csv.reader(
            io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True
        )
        names: list[str] = []
        jobs, lines = [], []
        try:
            for row in reader:
                if not any(cells := [cell.strip() for cell in row]):
                    continue
                if not names:
                    names = _column_names(cells)
                else:
                    jobs.append(_job_in(names, cells, delimiter))
                    lines.append(reader.line_num)
        except (csv.Error, ValueError) as error:
            raise SwarmError(plain(f"{self._path}:{reader.line_num}: {error}")) from None
        return jobs, lambda key: f"{self._path}:{lines[key[0]]}"


def _column_names(cells: list[str]) -> list[str]:
    names = [re.sub(r"[\s.-]+", "_", cell.lower()) for cell in cells]
    names = [f"to_{name}" if name in _AXES else name for name in names]
    if not any(name[:1].isalpha() for name in names):
        raise ValueError(f"the first row {_HEADING}")
    if repeated := [name for name in names if name and names.count(name) > 1]:
        raise ValueError(f"two columns are called {repeated[0]}")
    if twice := [name for name in names if f"{name}_x" in names]:
        raise ValueError(f"the columns {twice[0]} and {twice[0]}_x give the same place; delete one")
    return names


def _job_in(names: list[str], cells: list[str], delimiter: str) -> dict[str, Any]:
    """An empty cell leaves its key out."""
    job: dict[str, Any] = {}
    places: dict[str, dict[int, object]] = {}
    for number, cell in enumerate(cells):
        if not cell:
            continue
        if not (name := names[number] if number < len(names) else ""):
            raise ValueError(f"column {number + 1} has no name in the first row, which {_HEADING}")
        if _NOTES.fullmatch(name):
            continue
        if name == "id" and _SUMS.fullmatch(cell):
            raise ValueError(f"{cell!r} looks like a row of sums; delete it, or give it another id")
        is_in_doubt = name == "priority" or (delimiter == "," and "," in cell)
        if is_in_doubt and name not in _TEXT_COLUMNS and _MAYBE_THOUSANDS.fullmatch(cell):
            raise ValueError(f"{name}: {cell} is ambiguous; write it with no thousands separator")
        place, _, axis = name.rpartition("_")
        if place and axis in _AXES:
            places.setdefault(place, {})[_AXES[axis]] = build(float, _value(cell), name)
        else:
            job[name] = _cell(name, cell)
    for place, numbers in places.items():
        if missing := [axis for axis in "xy" if _AXES[axis] not in numbers]:
            raise ValueError(f"{place}_{missing[0]} is missing")
        job[place] = [numbers[axis] for axis in sorted(numbers)]
    return job


def _cell(name: str, cell: str) -> object:
    if name in _TEXT_COLUMNS:
        return cell
    if name == "after":
        return [one.strip() for one in re.split("[,;]", cell) if one.strip()]
    if name in ("to", "from", "area"):
        return numbers_in(cell)
    return _value(cell)


def numbers_in(text: str) -> list[object]:
    """A place as people type it. Where spaces or semicolons part it, a comma may be a point."""
    text = text.strip("[](), ")
    return list(map(_value, re.split(r"\s*[,;]?\s+|;" if re.search(r"[;\s]", text) else ",", text)))


def _value(cell: str) -> object:
    return read_word(cell.replace(",", ".") if _DECIMAL_COMMA.fullmatch(cell) else cell)
