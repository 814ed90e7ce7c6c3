"""A role with subordinates, on the robot that holds it: section V of Vorobiev and Rovbo (2019).

A functional system reads its subordinates' forecasts, follows the plan that promises most, and
learns from the result. Nothing here blocks, and a subordinate may be any number of hops away.
"""

import math
from collections.abc import Iterator
from dataclasses import replace

from swarm_spi.common.text import counted
from swarm_spi.roles.auction import BODY_LOAD
from swarm_spi.roles.group import Group
from swarm_spi.roles.messages import Attempt, Plan, RoleRecord, Tally
from swarm_spi.roles.plan_kinds import DELAY_STEPS, SEARCH_STEPS, has_failed, last_steps, plan_of
from swarm_spi.roles.plans import Plans, is_proven, promise
from swarm_spi.roles.records import RoleRecords
from swarm_spi.roles.requests import Request
from swarm_spi.roles.tree import ROOT
from swarm_spi.roles.worker import Patience, Worker

#: Stands in for a forecast that is zero or missing, so that any real one is preferred.
FAINT = 1e-30
#: A request is given up if no holder has taken it up for this many steps.
UNANSWERED_STEPS = 10
#: The same if it has been taken up, but no result has come.
SILENT_STEPS = 4 * SEARCH_STEPS
#: After this many steps without success, a system tells its superior, and its status says why.
FRUITLESS_STEPS = 2 * SEARCH_STEPS

#: The sub-goals last reached, each with the robot that reached it.
Steps = tuple[tuple[int, int], ...]


class FunctionalSystem:
    def __init__(
        self,
        role: int,
        plans: Plans,
        records: RoleRecords,
        worker: Worker,
        group: Group,
        numbers: Iterator[int],
    ) -> None:
        """``numbers`` are for its attempts. They are further apart than a plan has steps."""
        self.role = role
        self.request: Request | None = None
        #: The number of the last request that it was to carry out, and the result.
        self.answered = 0
        self.result: bool | None = None
        self.attempt: Attempt | None = None
        self._plans, self._records, self._worker, self._group = plans, records, worker, group
        self._clock, self._numbers = worker.clock, numbers
        self._percepts, self._successes = worker.percepts, 0
        self._success_time = self._request_time = self._result_time = self._clock.now
        self._patience = Patience(self._clock, 0)
        #: The time by which to credit a goal that has been sensed.
        self._deadline: float | None = None
        self._recent: Steps = ()
        #: The plans to credit if the goal now follows, and those that it may also be due to.
        self._under_test: list[Plan] = []
        self._ambiguous: list[Plan] = []
        #: The subordinates that gave up when they were last asked.
        self._failed: set[int] = set()

    @property
    def is_at_work(self) -> bool:
        """Whether the sub-goals are reached, so that the rest is up to this robot's body."""
        attempt = self.attempt
        return bool(
            attempt and attempt.active and attempt.done == len(attempt.plan) and not self.result
        )

    def forecast(self) -> float:
        return self._forecast(self._tally()) if self.attempt else 0.0

    def update(self, request: Request | None, successes: int) -> None:
        """``successes`` counts how often the free robots have reached the goal in this attempt."""
        self.request = request
        sensed = self._sense(successes)
        if request and request.now and request.number != self.answered:
            self.answered, self._request_time = request.number, self._clock.now
            if not (request.keep and self.attempt and self.attempt.keep):
                # Only an attempt that has just failed leads on to the next.
                follows = self.result is False and self.role == ROOT
                self.result, self._under_test = None, []
                self._recent = self._recent if follows else ()
                self._choose()
        elif not request:
            self.attempt = None
        elif not request.now or (self.result is not None and not request.keep):
            if not self.attempt or self.attempt.active:
                self._choose()
        elif self.result:
            self._keep()
        elif not (self.attempt and self.attempt.active):
            self._choose()
        else:
            self._work(sensed)

    def problem(self) -> str:
        """Why it does not succeed, if it has been trying for long."""
        if not self.attempt or self._clock.now - self._success_time < FRUITLESS_STEPS:
            return ""
        plans, tree, robots = self._plans, self._plans.tree, self._group.size
        tried, name = plans.tried(self.role), tree.names[self.role]
        if needs := [n for t in tried if is_proven(t) and (n := plans.robots_for(t.plan)) > robots]:
            return f"{name}: its plan needs {min(needs)} robots, and the group has {robots}"
        if self._failed:
            return f"{name}: no robot reaches '{tree.goals[min(self._failed)]}'"
        if not self.attempt.searching:
            return ""
        few = f" with {counted(robots, 'robot')}" * (robots < len(tree.branches[self.role]))
        return f"{name}: no plan works{few}; {len(tried)} tried so far"

    def _tally(self) -> Tally:
        assert self.attempt
        return self._plans.tally(self.role, self.attempt.plan)

    def _forecast(self, tally: Tally) -> float:
        records = map(self._records.live, tally.plan)
        return promise(tally) * math.prod((r and r.forecast) or FAINT for r in records)

    def _sense(self, successes: int) -> bool:
        """Whether this robot or a free one has reached the goal since the last tick."""
        worker = self._worker
        is_new, self._percepts = (
            worker.percepts > self._percepts,
            max(worker.percepts, self._percepts),
        )
        has_risen, self._successes = successes > self._successes, successes
        # After other plans, the free robots' successes may be left over from those.
        if has_risen and self.attempt and not self.attempt.plan:
            has_risen = not has_failed(self._tally())
        return has_risen or (is_new and bool(worker.reached >> self.role & 1))

    def _choose(self) -> None:
        """Of the best plans, take the one for which the subordinates' forecasts are highest."""
        plans, robots, request = self._plans, self._group.size, self.request
        best = plans.best(self.role, robots, sharing=not self._group.strict)
        proven = is_proven(best[0])
        offered = (
            (plans.challengers(best[0], robots) or best) if proven else self._informative(best)
        )
        plan = max(offered, key=self._forecast).plan
        active = bool(request and request.now and self.result is None)
        self._result_time, self._deadline = self._clock.now, None
        last = self.attempt
        if plan.together or not plan:
            # Robots will reach goals in no known order, so what came before leads on to nothing.
            self._recent = ()
        # Robots that keep their goals, or work for this one, need not be asked again.
        if active and last and last.is_open and last.plan == plan:
            self.attempt = replace(last, searching=not proven)
        else:
            keep = bool(active and request and request.keep)
            self.attempt = Attempt(next(self._numbers), plan, 0, active, keep, not proven)
            self._successes = 0
        self._begin_last_part()

    def _informative(self, tallies: list[Tally]) -> list[Tally]:
        """Of the plans with the most robots in place, those that test the most untried orders."""

        def merit(plan: Plan) -> tuple[int, int]:
            recent, orders, missing = self._recent, 0, 0
            for step, branch in enumerate(plan):
                holder = self._records.live(plan.doer(step))
                free = holder if holder and holder.load < BODY_LOAD else None
                missing += not free
                recent = _extended(recent, branch, free.robot if free else -branch)
                orders += sum(not self._plans.tally(self.role, t).trials for t in _tails(recent, 1))
            return -missing, orders

        merits = [merit(tally.plan) for tally in tallies]
        return [tally for tally, own in zip(tallies, merits, strict=True) if own == max(merits)]

    def _work(self, sensed: bool) -> None:
        assert self.attempt
        now = self._clock.now
        if self.attempt.done < len(self.attempt.plan):
            sensed &= not self.attempt.plan.together
        elif self.attempt.keep:
            sensed |= self._worker.meets(self.role)
        if sensed and self._deadline is None:
            self._deadline = now + DELAY_STEPS + self._clock.steps_in(self._hops())
            # Sensed so soon after a result, the goal may be due to that one or to the next.
            soon = now <= self._result_time + 1 and not self._tally().hits
            self._ambiguous = self._under_test if soon else []
        done, plan = self.attempt.done, self.attempt.plan
        gave_up = done < len(plan) and not self._take_results()
        is_last_part = self.attempt.done == len(plan)
        if self._deadline is not None:
            if is_last_part or gave_up or self.attempt.done > done or now >= self._deadline:
                self._succeed()
        elif (
            is_last_part and self._is_met_for_others() and (self.role != ROOT or not plan.together)
        ):
            # This robot's own next percept may show the same success.
            self._percepts, self._ambiguous = self._worker.percepts + 1, []
            self._succeed()
        elif is_last_part and self._patience.is_over(self._own_forecast()):
            if self.attempt.is_open:
                self._plans.count_trial(self.role, plan)
            self._fail()
        elif gave_up:
            self._fail()

    def _hops(self) -> int:
        """The most hops that a result may make on its way up through the roles below."""
        tree = self._plans.tree
        below = tree.members(tree.below[self.role])
        return sum(self._records.hops(role) * (1 + bool(tree.branches[role])) for role in below)

    def _own_forecast(self) -> float:
        return self._worker.forecast(self.role) if self._clock.has_acted else 0.0

    def _answer(self, step: int) -> RoleRecord | None:
        """The record of the holder that has taken up the request for that step."""
        assert self.attempt
        record = self._records.live(self.attempt.plan.doer(step))
        return record if record and record.request == self.attempt.number + step else None

    def _is_met_for_others(self) -> bool:
        """Whether the robot that did the last step senses this role's goal."""
        assert self.attempt
        steps = len(self.attempt.plan)
        return bool(steps and (record := self._answer(steps - 1)) and record.achieved)

    def _take_results(self) -> bool:
        """Take the result of the step that is under way. Return False if that step has failed."""
        assert self.attempt
        plan, step = self.attempt.plan, self.attempt.done
        branch, record = plan.subgoals[step], self._answer(step)
        if not (record and record.result):
            waited = self._clock.now - self._result_time
            if record and record.result is None and waited < SILENT_STEPS:
                return True
            if not record and (waited < UNANSWERED_STEPS or self._was_answered(step)):
                return True
            # One failure of a sub-goal may be bad luck, so only a second counts against the plan.
            # A goal that is to be kept may also fail because it does not last.
            if branch in self._failed or plan.together:
                self._plans.count_trial(self.role, plan)
            if not plan.together:
                self._failed.add(branch)
            return False
        self._failed.discard(branch)
        self.attempt = replace(self.attempt, done=step + 1)
        self._result_time = self._clock.now
        self._under_test = []
        if not plan.together:
            self._recent = _extended(self._recent, branch, record.robot)
            # Earlier sub-goals may have mattered too, so each suffix of the recent ones counts as
            # tried. Suffixes of a plan that works do not: they would share its success unearned.
            if not is_proven(self._tally()):
                self._try(_tails(self._recent, 1))
            elif step + 1 == len(plan):
                self._try(_tails(self._recent, len(plan)))
        self._begin_last_part()
        return True

    def _was_answered(self, step: int) -> bool:
        """Whether a holder took up the request, and has been out of reach only for a short time."""
        assert self.attempt
        doer = self.attempt.plan.doer(step)
        last, age = self._records.last(doer), self._records.age(doer)
        is_recent = self._clock.steps_in(age) < UNANSWERED_STEPS
        return bool(last and last.request == self.attempt.number + step and is_recent)

    def _begin_last_part(self) -> None:
        """After the sub-goals, robots have some steps to reach the goal itself."""
        self._patience = Patience(self._clock, last_steps(self._tally()))

    def _succeed(self) -> None:
        assert self.attempt
        plan, done = self.attempt.plan, self.attempt.done
        if plan.together or not plan:
            self._ambiguous = []
            self._try([plan])
        elif done < len(plan) and is_proven(self._tally()):
            self._try(_tails(self._recent, done)[:1] if done else [])
        for credited in dict.fromkeys(self._ambiguous + self._under_test):
            self._plans.count_hit(self.role, credited)
        self._under_test, self._ambiguous, self._deadline = [], [], None
        self.result, self._success_time = True, self._clock.now
        self._patience = Patience(self._clock, DELAY_STEPS)

    def _fail(self) -> None:
        self._under_test = []
        if self._clock.now - self._request_time > FRUITLESS_STEPS:
            self.result = False
        self._choose()

    def _keep(self) -> None:
        """Go on with the plan that reached the goal, and begin again once the goal is lost."""
        if self._worker.meets(self.role) or self._is_met_for_others():
            self._success_time = self._clock.now
        elif self._clock.now - self._success_time > DELAY_STEPS:
            self.result, self._request_time = None, self._clock.now
            self._choose()

    def _try(self, plans: list[Plan]) -> None:
        self._under_test = plans
        for plan in plans:
            self._plans.count_trial(self.role, plan)


def _extended(recent: Steps, branch: int, robot: int) -> Steps:
    """Append a sub-goal, and keep the longest suffix in which none is repeated.

    Reaching the latest one again is taken to change nothing.
    """
    if recent and recent[-1][0] == branch:
        return recent
    branches = [reached for reached, _ in recent]
    return (*recent[branches.index(branch) + 1 if branch in branches else 0 :], (branch, robot))


def _tails(recent: Steps, shortest: int) -> list[Plan]:
    return [plan_of(recent[-length:]) for length in range(shortest, len(recent) + 1)]
