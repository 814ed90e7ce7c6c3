"""What a robot remembers of its latest steps: enough to keep a heading, and to leave a loop.

Two places may look alike, so forecasts drawn from all experience can lead in a circle here and
now. An *attempt* lasts from one success, or the start of an episode, to the next.
"""

from collections.abc import Sequence

from swarm_spi.learning.fs.experience import Experience
from swarm_spi.learning.fs.theory import FEW, Theory

#: What is left of a situation's worth on coming back to it within an attempt.
RETURN = 0.8
#: Going on with a move is worth this many steps more than it forecasts, and undoing it less.
HEADING = 2
#: A robot counts as blocked when so long a run of steps with no effect has less than this chance.
BLOCKED_CHANCE = 0.003
#: An attempt remembers at most this many pairs.
MOST_PAIRS = 4096


class Habits:
    def __init__(self, experience: Experience) -> None:
        self._experience, actions = experience, range(experience.actions)
        #: For each action and the next: how often they followed, and how often the second undid.
        self._sequels = [[[FEW, 0] for _ in actions] for _ in actions]
        #: The square of that rate, which is small unless the second action is the first's inverse.
        self._undoes = [[0.0 for _ in actions] for _ in actions]
        #: The last situation and action, and whether that step was a move and nothing more.
        self._last: tuple[int, int, bool] | None = None
        #: In this attempt: each pair's latest result and how often that repeated, by situation;
        #: and what each situation was last worth.
        self._results: dict[int, dict[int, tuple[int, int]]] = {}
        self._worth: dict[int, float] = {}
        #: Steps in a row that changed nothing, and how many it takes to try something else.
        self._still, self._patience = 0, FEW
        #: The steps of this attempt.
        self._steps = 0

    def begin_attempt(self, afresh: bool = False) -> None:
        self._results.clear()
        self._worth.clear()
        self._steps = 0
        if afresh:
            self._last = None

    def note(self, before: int, action: int, after: int, success: bool) -> None:
        if self._last and self._last[2]:
            earlier, last, _ = self._last
            counts = self._sequels[last][action]
            counts[0] += 1
            counts[1] += after == earlier
            self._undoes[last][action] = (counts[1] / counts[0]) ** 2
        self._steps += 1
        self._last = before, action, before != after and not success
        self._still = self._still + 1 if before == after else 0
        results = self._results.setdefault(before, {})
        result, repeats = results.get(action, (-1, 0))
        results[action] = after, repeats + 1 if result == after else 0
        if success or len(self._results) > MOST_PAIRS:
            self.begin_attempt()

    def adjust(
        self,
        situation: int,
        appeals: list[float],
        allowed: Sequence[int],
        best: float,
        theory: Theory,
    ) -> None:
        """Change what each action promises by what this attempt has shown."""
        regularity, idle = self._experience.regularity.item, theory.idle
        results, blocked = self._results.get(situation, {}), []
        for action, (result, repeats) in results.items():
            if result == situation:
                if (
                    repeats
                    and self._experience.inertia(situation, action) ** repeats < BLOCKED_CHANCE
                ):
                    blocked.append(action)
                    results[action] = result, repeats - 1
            elif result in self._worth:
                # A regular action will lead where it just did, whatever it does elsewhere.
                sequel = idle + theory.discount * RETURN * (self._worth[result] - idle)
                trust = 1 - (1 - regularity(action)) ** (1 + repeats)
                appeals[action] += trust * min(sequel - appeals[action], 0)
        self._worth[situation] = max(map(appeals.__getitem__, allowed))
        if self._last and self._still >= self._patience:
            # However well standing still pays, it teaches nothing.
            blocked.append(self._last[1])
            self._still, self._patience = 0, 2 * self._patience
        for action in blocked:
            appeals[action] = min(appeals) - theory.scale
        if self._last:
            # An action that can be undone, and that brings the unforeseen, is a move to new ground.
            undoes = self._undoes[last := self._last[1]]
            step = (1 - theory.discount) * abs(best - idle) + theory.scale / 1000
            gain = HEADING * step * (1 - regularity(last)) ** 2
            if most := max(undoes):
                for action, rate in enumerate(undoes):
                    appeals[action] -= rate * gain
                appeals[last] += most * gain
            # After more steps than the theory sees, success is overdue: new ground is worth a step.
            if self._steps * (1 - theory.discount) > 1:
                for action in allowed:
                    appeals[action] += step * (1 - regularity(action))
