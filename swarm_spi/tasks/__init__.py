"""What robots can be set to do. Subclass ``GridTask`` or ``Task`` to bring your own."""

from swarm_spi.tasks.foraging import Foraging
from swarm_spi.tasks.grid import FIRST_ITEM, Cell, GridTask, GridWorld
from swarm_spi.tasks.pills import Pills
from swarm_spi.tasks.task import STAY, Policy, Task, World

TASKS: dict[str, type[Task]] = {"foraging": Foraging, "pills": Pills}

__all__ = [
    "FIRST_ITEM",
    "STAY",
    "TASKS",
    "Cell",
    "Foraging",
    "GridTask",
    "GridWorld",
    "Pills",
    "Policy",
    "Task",
    "World",
]
