"""Shows progress: redrawn in place on a terminal, and as a line now and then anywhere else."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console, RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table

from swarm_spi.cli import terminal
from swarm_spi.common.interruption import mute_lost_output
from swarm_spi.common.outputs import tell
from swarm_spi.common.text import counted

#: Seconds between frames on a terminal, and at most between lines anywhere else.
FRAME, LINE = 0.15, 10.0
#: Seconds before the first count of runs, so that a short command prints none.
FIRST_COUNT = 1.0


class Display:
    def __init__(self, console: Console, delay: float) -> None:
        """Nothing is due for the first ``delay`` seconds."""
        self._console, self._due = console, time.monotonic() + delay
        self._live = Live(console=console, auto_refresh=False, transient=True)

    @property
    def is_due(self) -> bool:
        return time.monotonic() >= self._due

    def show(self, line: str, frame: Callable[[], RenderableType]) -> None:
        """Draw the frame on a terminal, and print the line anywhere else."""
        with _optional_output():
            if self._console.is_terminal:
                self._live.start()
                self._live.update(frame(), refresh=True)
            else:
                self._console.out(line)
        self._due = time.monotonic() + (FRAME if self._console.is_terminal else LINE)

    def close(self) -> None:
        with _optional_output():
            self._live.stop()


def with_bar(done: float, total: int, words: str, *title: RenderableType) -> Table:
    row = Table.grid(padding=(0, 2))
    row.add_row(*title, ProgressBar(total, done, width=20), words)
    return row


@contextmanager
def counting_runs(total: int) -> Iterator[Callable[[float], None]]:
    """Gives a function that shows on standard error how many runs are done."""
    display, latest = Display(terminal.console(stderr=True), FIRST_COUNT), 0.0

    def show(done: float) -> None:
        nonlocal latest
        latest = done
        if display.is_due:
            words = f"{done / total:.0%}: {int(done):,} of {counted(total, 'run')} done"
            display.show(words, lambda: with_bar(done, total, words))

    try:
        yield show
    finally:
        display.close()
        if latest < total:
            tell(f"Ended after {int(latest):,} of {counted(total, 'run')}")


@contextmanager
def _optional_output() -> Iterator[None]:
    """A run goes on if its progress cannot be shown."""
    try:
        yield
    except OSError:
        mute_lost_output()
