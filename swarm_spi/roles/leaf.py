"""A role with no subordinates, on the robot that holds it."""

from swarm_spi.roles.plans import SEARCH_STEPS
from swarm_spi.roles.requests import Request
from swarm_spi.roles.worker import Patience, Worker


class Leaf:
    """It answers each request by pursuing the goal with the robot's own body."""

    def __init__(self, role: int, worker: Worker) -> None:
        self.role = role
        self.request: Request | None = None
        #: The number of the last request that it was to carry out, and the result.
        self.answered = 0
        self.result: bool | None = None
        #: How many requests in a row it has given up.
        self.failures = 0
        self._worker = worker
        self._percepts = 0
        self._patience = Patience(worker.clock, SEARCH_STEPS)

    @property
    def is_at_work(self) -> bool:
        """Whether it is to reach its goal now, or to keep it."""
        request = self.request
        return bool(request and request.now and (request.keep or self.result is None))

    def forecast(self) -> float:
        return self._worker.forecast(self.request.goal) if self.request else 0.0

    def update(self, request: Request | None) -> None:
        self.request, worker = request, self._worker
        if not (request and request.now):
            return
        if request.number != self.answered:
            self.answered, self._percepts = request.number, worker.percepts
            self._begin()
        met = worker.meets(request.goal)
        if request.keep and self.result and not met:
            self._begin()
        is_new, self._percepts = worker.percepts != self._percepts, worker.percepts
        if self.result is None or (request.keep and met):
            # A goal that is left over from before the request counts only if it is to be kept.
            if met and (request.keep or (is_new and worker.clock.has_acted)):
                self.result, self.failures = True, 0
            elif is_new and self._patience.is_over(self.forecast()):
                self.result, self.failures = False, self.failures + 1

    def _begin(self) -> None:
        self.result, self._patience = None, Patience(self._worker.clock, SEARCH_STEPS)
