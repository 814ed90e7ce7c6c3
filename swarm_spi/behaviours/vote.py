"""The controller ``vote``: the swarm agrees on the option that most of its robots prefer."""

from collections import Counter
from dataclasses import dataclass

from swarm_spi.control import Controller, RobotView
from swarm_spi.settings import setting


@dataclass
class Vote(Controller):
    """Agree on the option that most robots prefer. Each ballot is in the shared table, so the count
    is exact once it has spread.
    """

    prefers: int | str | None = setting(
        None,
        "The option that this robot finds best; null abstains.",
        maxLength=100,
        minimum=-(10**18),
        maximum=10**18,
    )

    def __post_init__(self) -> None:
        #: The option with the most votes so far, or None.
        self.choice: int | str | None = None
        self._counted_revision = -1

    def step(self, robot: RobotView) -> None:
        robot.publish("vote", self.prefers)
        if robot.table.revision == self._counted_revision:
            return
        self._counted_revision = robot.table.revision
        ballots = robot.published("vote").values()
        count = Counter(ballot for ballot in ballots if isinstance(ballot, int | str))
        # All robots read the ballots in the same order, so they break a tie alike.
        self.choice = max(count, key=count.__getitem__, default=None)
        robot.report("choice", self.choice)
        robot.report("votes", max(count.values(), default=0))
