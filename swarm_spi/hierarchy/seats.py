"""The limit L on a robot's tree links: which of the robots that chose it become its children."""

from swarm_spi.hierarchy.links import Link


class Seats:
    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._ticks_unseated = 0
        self.children: list[Link] = []
        self.room = 1  # as in the beacon

    def assign(self, suitors: list[Link], leading: bool, seated: bool, hold: int) -> None:
        """Admit present children first, then the largest subtrees.

        A robot without a seat of its own offers none. It keeps its children for a hold, which
        is enough to change parents, and then frees them to look elsewhere.
        """
        if not self._limit:
            self.children = suitors
            return
        self._ticks_unseated = 0 if seated else self._ticks_unseated + 1
        seats = self._limit if leading else self._limit - 1
        queue = [link for link in self.children if link in suitors]
        if seated:
            newcomers = [link for link in suitors if link not in queue]
            queue += sorted(newcomers, key=lambda link: (-link.beacon.weight, -link.id))
        self.children = queue[:seats] if self._ticks_unseated <= hold else []
        self.room = max(-1, min(seats - len(queue), 1)) if seated else 0
