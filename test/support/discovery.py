"""Tasks on which the discovery of roles is tested and measured."""

from dataclasses import dataclass

from swarm_spi.tasks.team import Team, TeamWorld


@dataclass(frozen=True)
class ChangingTeam(Team):
    """The lock takes a new order, which needs the former decoy, after that many actions."""

    change_after: int = 9000

    def second_order(self, seed):
        orders = (self.order(f"{seed} {attempt}") for attempt in range(100))
        return next(order for order in orders if set(order) != set(self.order(seed)))

    def world(self, starts, seed):
        return ChangingTeamWorld(self, starts, seed)


class ChangingTeamWorld(TeamWorld):
    def __init__(self, task, starts, seed):
        super().__init__(task, starts, seed)
        self._second_order = [task.things.index(colour) for colour in task.second_order(seed)]
