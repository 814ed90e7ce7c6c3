"""Robot swarms that organise themselves and learn rules a person can read."""

import pkgutil

# colcon generates ``swarm_spi.msg`` in its install space, away from these sources.
__path__ = pkgutil.extend_path(__path__, __name__)
