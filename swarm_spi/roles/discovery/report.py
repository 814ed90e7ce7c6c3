"""The roles that a swarm found, in the form that a scenario takes."""

import math
from collections import Counter
from collections.abc import Sequence

import yaml

from swarm_spi.roles.status import HeldRole
from swarm_spi.roles.tree import Role


def held_roles(statuses: Sequence[Sequence[HeldRole]]) -> list[Role]:
    """From the roles that each robot holds. Groups that have parted may differ; one is taken."""
    held = [role for roles in statuses for role in roles]
    goals = {role.name: role.goal for role in held}
    roots = Counter(Role(r.name, r.goal, r.subordinates) for r in held if not r.superior)
    if not roots:
        return []
    root = roots.most_common(1)[0][0]
    # A role may have no holder at this moment. It is named after its goal.
    return [root, *(Role(name, goals.get(name, name)) for name in root.subordinates)]


def roles_in_yaml(roles: Sequence[Role]) -> str:
    if not roles:
        return "# The swarm has found no roles.\nroles: []"
    lines = ["# The roles that the swarm found:", "roles:"]
    for role in roles:
        entry = {"name": role.name, "goal": role.goal, "subordinates": list(role.subordinates)}
        given = {key: value for key, value in entry.items() if value}
        text = yaml.safe_dump(given, default_flow_style=True, sort_keys=False, width=math.inf)
        lines.append(f"  - {text.strip()}")
    return "\n".join(lines)
