"""Plays runs on all the cores of this machine.

Each run has a process and a pipe of its own, since a pool hangs when a worker is killed.
"""

import signal
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing import Pipe, Process, set_forkserver_preload
from multiprocessing.connection import Connection, wait
from typing import Any, NamedTuple

from swarm_spi.common.cores import cores
from swarm_spi.common.errors import SwarmError
from swarm_spi.common.interruption import SIGNALS
from swarm_spi.control.failure import Failure
from swarm_spi.sim.parcel import Parcel
from swarm_spi.sim.runs import Run, play

#: Seconds between a process's reports of progress, and at most between the yields of a ``Runner``.
POLL = 0.2


class Request(NamedTuple):
    """A run to be played, for the arm of that number."""

    arm: int
    parcel: Parcel
    seed: int


#: The runs that have just ended, each with its arm, and the progress of those still being played.
News = tuple[list[tuple[int, Run]], float]
#: It yields also while nothing ends, so that the caller can stop at any moment by closing it.
Runner = Callable[[Iterable[Request]], Generator[News, None, None]]


@dataclass
class _Worker:
    request: Request
    process: Process
    runs_done: float = 0.0


def run_all(requests: Iterable[Request]) -> Generator[News, None, None]:
    set_forkserver_preload([__name__, "swarm_spi.sim.wheels.body"])
    waiting = deque(requests)
    workers: dict[Any, _Worker] = {}
    try:
        while waiting or workers:
            while waiting and len(workers) < cores():
                request, (ours, theirs) = waiting.popleft(), Pipe(duplex=False)
                process = Process(target=_work_for, args=(request, ours, theirs))
                process.start()
                theirs.close()
                workers[ours] = _Worker(request, process)
            ended = []
            for pipe in wait(list(workers), POLL):
                if isinstance(message := receive(pipe), float):
                    workers[pipe].runs_done = message
                    continue
                request, process = workers[pipe].request, workers.pop(pipe).process
                # A thread that the user's code has left behind would keep the process alive.
                process.join(POLL if message else None)
                process.kill()
                process.join()
                ended.append((request.arm, message or crashed(request, process.exitcode)))
            yield ended, sum(worker.runs_done for worker in workers.values())
    finally:
        for worker in workers.values():
            worker.process.kill()
            worker.process.join()


def work(request: Request, writer: Connection) -> None:
    """All that a run's process does. It sends its progress now and then, and at last the run."""
    for number in SIGNALS:
        signal.signal(number, signal.SIG_IGN)
    due = time.monotonic() + POLL

    def report(runs: float) -> None:
        nonlocal due
        if time.monotonic() >= due:
            writer.send(float(runs))
            due = time.monotonic() + POLL

    try:
        with request.parcel.opened(request.seed) as scenario:
            run = play(scenario, report)
    except SwarmError as error:
        run = Run(request.seed, error=str(error))
    except Exception as error:
        run = Run(request.seed, error=str(Failure.of(error)))
    with suppress(OSError):  # The command has been killed, so nobody wants the result.
        writer.send(run)


def receive(pipe: Any) -> Run | float | None:
    """What ``work`` has sent next, or None if its process has ended without a word."""
    message = None
    with suppress(EOFError, OSError):
        message = pipe.recv()
    if not isinstance(message, float):
        pipe.close()
    return message


def crashed(request: Request, status: int | None) -> Run:
    how = f"by signal {-status}" if status and status < 0 else f"with status {status}"
    return Run(request.seed, error=f"the run's process ended {how}")


def _work_for(request: Request, reader: Connection, writer: Connection) -> None:
    reader.close()
    work(request, writer)
