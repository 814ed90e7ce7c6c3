"""The acceptor of results: it expects of each situation what an action has mostly brought there.

An unbroken run of surprises that is too long to be chance means that the action has changed, as
when left and right are swapped, or food turns bad.
"""

#: An action has changed when its run of surprises is less likely than this. Surprises come in
#: clusters, where a new place looks like known ones, so the run must also have this length.
#: Among many situations it must be longer.
CHANGE_CHANCE, SHORTEST_RUN = 1e-4, 8
#: The result of a step that had no effect. Expecting that tells nothing about an action.
NOTHING = -1


class Acceptor:
    """For one action, and one kind of result."""

    def __init__(self) -> None:
        #: Each situation's most common result and its lead over all others (Boyer and Moore),
        #: and when it took that lead.
        self.expected: dict[int, tuple[int, int, int]] = {}
        self._surprises, self._trials = 1, 2
        #: The occasions of the present run, each with the time of its first surprise.
        self._run: dict[int, int] = {}

    def compare(self, situation: int, result: int, occasion: int, time: int) -> int | None:
        """When the action changed, if this shows that it has. An occasion surprises only once."""
        common, lead, since = self.expected.get(situation, (NOTHING, 0, 0))
        if not lead:
            common, since = result, time
        self.expected[situation] = common, lead + (1 if result == common else -1), since
        if lead < 2 or common == NOTHING:
            return None
        # A run ends when an older expectation comes true, or when a younger one fails as well.
        if self._run and (result == common) == (since < min(self._run.values())):
            self._surprises += len(self._run)
            self._trials += len(self._run)
            self._run.clear()
        if result == common:
            self._trials += 1
            return None
        self._run.setdefault(occasion, time)
        chance = (self._surprises / self._trials) ** len(self._run)
        is_long = len(self._run) >= max(SHORTEST_RUN, (len(self.expected) / 2) ** 0.5)
        return min(self._run.values()) if is_long and chance < CHANGE_CHANCE else None
