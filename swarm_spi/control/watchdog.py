"""Runs users' controllers on a worker thread, so that one which blocks holds up only its robot.

One worker takes the robots in turn, which costs far less than a thread for each. If it stays in
one controller for long, it is left there and a new worker takes the others.
"""

import ctypes
import sys
import time
import traceback
import weakref
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from threading import Event, Thread
from typing import Protocol, TypeVar, cast

from swarm_spi.control.failure import ControllerError, Failure

T = TypeVar("T")

#: Seconds between looks at a controller that has not returned.
POLL_PERIOD = 0.01
#: Once one controller has timed out in a tick, each further one holds up the others for only this
#: share of the timeout. Otherwise an endless loop that many robots run would be waited for in turn.
OVERLAP_SHARE = 0.1
BLOCKED = "blocked for longer than controller_timeout"


class Controlled(Protocol):
    #: Set from when its turn is queued until that turn is over.
    busy: bool

    def control(self) -> None:
        """Step the controller."""

    def fail(self, failure: Failure) -> None:
        """Stop the controller for good. Only the first call counts."""


@dataclass
class _Turn:
    robot: Controlled
    began: float


class _Worker(Thread):
    """Takes the queued turns, sets each queued event, and ends at None."""

    def __init__(self) -> None:
        super().__init__(name="controllers", daemon=True)
        self.queue: SimpleQueue[Controlled | Event | None] = SimpleQueue()
        self.turn: _Turn | None = None
        self.start()

    def run(self) -> None:
        while item := self.queue.get():
            if isinstance(item, Event):
                item.set()
                continue
            self.turn = _Turn(item, time.monotonic())
            try:
                item.control()
            except BaseException as error:  # Even sys.exit() ends only this controller.
                item.fail(Failure.of(error))
            self.turn, item.busy = None, False


class _Call:
    """One call of a function, as a turn."""

    def __init__(self, function: Callable[[], object]) -> None:
        self._function, self.busy = function, False
        self.result: object = None
        self.failure: Failure | None = None

    def control(self) -> None:
        self.result = self._function()

    def fail(self, failure: Failure) -> None:
        self.failure = self.failure or failure


def call_within(timeout: float, function: Callable[[], T]) -> T:
    """Call a user's code outside a step. Raises ``ControllerError`` if it raises or blocks."""
    Watchdog(timeout).run([call := _Call(function)], None)
    if call.failure:
        raise ControllerError(call.failure)
    return cast(T, call.result)


class Watchdog:
    def __init__(self, timeout: float) -> None:
        """A controller that has not returned after ``timeout`` seconds is stopped for good."""
        self._timeout = timeout
        #: The last one takes new turns. Each of the others was left in a controller.
        self._workers = [_Worker()]
        weakref.finalize(self, lambda workers: workers[-1].queue.put(None), self._workers)

    def run(self, robots: Iterable[Controlled], seconds: float | None) -> None:
        """Give a turn to each robot that is not busy, and wait for them for at most that long.

        With no limit, turns do not overlap unless one times out, so that a run repeats exactly.
        """
        began, queue = time.monotonic(), self._workers[-1].queue
        for robot in robots:
            if not robot.busy:
                robot.busy = True
                queue.put(robot)
        queue.put(done := Event())
        patience = self._timeout if seconds is None else 0.0
        while seconds is None or time.monotonic() - began <= seconds:
            is_done = done.wait(POLL_PERIOD)
            for worker in list(self._workers):
                if self._inspect(worker, patience):
                    patience = min(patience, OVERLAP_SHARE * self._timeout)
            if is_done:
                if seconds is not None or not any(worker.turn for worker in self._workers):
                    return
                time.sleep(POLL_PERIOD)

    def _inspect(self, worker: _Worker, patience: float) -> bool:
        """Whether its turn has timed out. After ``patience`` seconds, another takes its queue."""
        if not worker.is_alive():
            self._workers.remove(worker)
        if not (turn := worker.turn) or (age := time.monotonic() - turn.began) < POLL_PERIOD:
            return False
        if not (frame := sys._current_frames().get(worker.ident or 0)):
            return False
        frames = [frame for frame, _ in traceback.walk_stack(frame)]
        if any(frame.f_globals.get("__name__") in ("bdb", "pydevd") for frame in frames):
            turn.began = time.monotonic()  # A debugger has stopped it.
        if worker is self._workers[-1] and age > patience:
            self._replace(worker)
        if age <= self._timeout or worker.turn is not turn:
            return False
        stack = traceback.extract_stack(frame)
        turn.robot.fail(Failure.at(BLOCKED, stack))
        self._workers.remove(worker)
        _interrupt(worker)
        return True

    def _replace(self, worker: _Worker) -> None:
        self._workers.append(successor := _Worker())
        with suppress(Empty):
            while True:
                successor.queue.put(worker.queue.get_nowait())
        worker.queue.put(None)


def _interrupt(thread: Thread) -> None:
    """Raise ``SystemExit`` in the thread, so that an endless loop stops using the processor."""
    identity = ctypes.c_ulong(thread.ident or 0)
    ctypes.pythonapi.PyThreadState_SetAsyncExc(identity, ctypes.py_object(SystemExit))
