"""Telling a neighbour that has died from one that has only driven out of range."""

from swarm_spi.comms.link import Link
from swarm_spi.jobs.context import Context

#: Metres by which a neighbour's place may be misjudged once it has fallen silent.
ERROR = 0.1


class FailureDetector:
    """It frees the jobs of a neighbour that fell silent where it should still have been heard."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._heard: list[Link] = []
        #: The silent neighbours that may be out of range.
        self._excused: set[int] = set()

    def step(self) -> None:
        context = self._context
        table, before = context.member.neighbour_table, self._heard
        self._heard = table.heard
        heard = {link.id for link in table.heard}
        for link in before:
            silence = table.now - link.heard_at
            if link.id not in heard:
                if link.id not in self._excused:
                    self._release(link.id)
                self._excused.discard(link.id)
            elif silence <= 1:
                self._excused.discard(link.id)
            elif silence <= table.suspect_timeout and not self._is_in_range(link, silence):
                self._excused.add(link.id)

    def _is_in_range(self, link: Link, ticks: int) -> bool:
        if not (packet := link.packet):
            return False
        setup = self._context.setup
        place = complex(packet.x, packet.y) + complex(packet.vx, packet.vy) * ticks * setup.tick
        return abs(place - self._context.me.point) < setup.radio_range - ERROR

    def _release(self, robot: int) -> None:
        board, now = self._context.board, self._context.now
        self._context.relay.withdraw(robot, now)
        for entry in board.involving(robot):
            if entry.robot == robot:
                board.write(entry.released(now, lost=robot))
            else:
                board.write(entry.changed(now, yielding=0))
