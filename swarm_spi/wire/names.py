"""The names of topics that recordings share with ROS."""

STATUS_TOPIC = "status"
ARENA_TOPIC = "arena"


def topic_root(swarm: str, real: bool) -> str:
    """Simulations and hardware share no swarm topic, even under one name."""
    return f"/swarm/{'real' if real else 'sim'}/{swarm}"
