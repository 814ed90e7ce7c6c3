"""CSV files that a spreadsheet opens without running anything in them."""

import csv
import io
from collections.abc import Iterable
from pathlib import Path

from swarm_spi.files import write_atomically


def write_csv(path: Path, rows: Iterable[Iterable[object]]) -> None:
    text = io.StringIO()
    csv.writer(text).writerows(map(_inert, row) for row in rows)
    write_atomically(path, text.getvalue().encode("utf-8-sig"))


def _inert(cell: object) -> object:
    """Text that a spreadsheet would take for a formula gets the apostrophe that marks text."""
    formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if formula else cell
