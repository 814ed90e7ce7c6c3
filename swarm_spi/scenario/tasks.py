"""The tasks that a scenario may give by a plain name."""

from swarm_spi.behaviour_tasks import Rescue
from swarm_spi.tasks import TASKS, Task

BUNDLED_TASKS: dict[str, type[Task]] = {**TASKS, "rescue": Rescue}
