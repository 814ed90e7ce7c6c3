"""A role with no subordinates, on the robot that holds it."""

from swarm_spi.roles.plan_kinds import SEARCH_STEPS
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
        self._was_met = False
        self._patience = Patience(worker.clock, SEARCH_STEPS)

    @property
    def is_at_work(self) -> bool:
        """Whether it is to reach its goal now, or to keep it."""
        if not (self.request and self.request.now):
            return False
        return self.result is None or (self.result and self.request.keep)

    def forecast(self) -> float:
        return self._worker.forecast(self.request.goal) if self.request else 0.0

    def update(self, request: Request | None) -> None:
        self.request, worker = request, self._worker
        if not (request and request.now):
            return
        if request.number != self.answered:
            self.answered, self._percepts = request.number, worker.percepts
            self._begin()
        if worker.percepts == self._percepts:
            return
        self._percepts, met = worker.percepts, worker.meets(request.goal)
        was_met, self._was_met, has_acted = self._was_met, met, worker.clock.has_acted
        if request.keep and self.result and not met:
            self._begin()
        # A goal counts if an action has reached it or, to be kept, if it has lasted through a wait.
        elif self.result is None and met and has_acted != request.keep:
            self.result, self.failures = True, 0
        elif self.result is None and request.keep and was_met and not (met or has_acted):
            self.result = False
        elif self.result is None and self._patience.is_over(self.forecast()):
            self.result, self.failures = False, self.failures + 1

    def _begin(self) -> None:
        self.result, self._was_met = None, False
        self._patience = Patience(self._worker.clock, SEARCH_STEPS)
