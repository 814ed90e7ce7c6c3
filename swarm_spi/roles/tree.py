"""The ``roles`` of a scenario: a tree of functional systems, written out or discovered."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from swarm_spi.common.errors import SettingError, SwarmError
from swarm_spi.learning import Spaces, storage
from swarm_spi.learning.fs import FS
from swarm_spi.learning.fs.predicates import Vocabulary
from swarm_spi.settings import REQUIRED, setting
from swarm_spi.settings.schema import build, suggest

#: A set of roles travels in 64 bits.
MOST_ROLES = 64
#: A role searches the orders of its subordinates, and eight already have 40,320.
MOST_SUBORDINATES = 8
ROOT = 0
LONGEST_NAME = 40
#: The value of ``roles`` that has the swarm find them.
AUTO = "auto"
#: The name of the service that does so, and of its part of a saved file.
DISCOVERY = "discovery"

#: A set of roles, with one bit for each by its number.
RoleSet = int


@dataclass(frozen=True)
class Role:
    name: str = setting(
        REQUIRED, "What its holder's status shows.", minLength=1, maxLength=LONGEST_NAME
    )
    goal: str = setting(REQUIRED, "reward, or sensor values such as 'has_pill and food ahead'.")
    subordinates: tuple[str, ...] = setting(
        (), "The roles that it may ask to reach their goals.", maxItems=MOST_SUBORDINATES
    )


class RoleTree:
    """Checked roles, numbered from the root with superiors first."""

    def __init__(self, roles: Sequence[Role], spaces: Spaces) -> None:
        """Raises ``SettingError``, keyed from the list of roles down."""
        if len(roles) > MOST_ROLES:
            raise SettingError((), f"must have at most {MOST_ROLES} entries")
        places = _places(roles)
        root = _root(roles, places)
        self.vocabulary = Vocabulary(spaces, memory=0)
        goals = {role.name: self._goal(role, place) for place, role in enumerate(roles)}
        ordered = list(_from_the_top(root, {role.name: role for role in roles}))
        self.names = [role.name for role in ordered]
        self.goals = [goals[name] for name in self.names]
        self.branches = [tuple(map(self.names.index, role.subordinates)) for role in ordered]
        #: For each role, itself and all its superiors; and itself and all below it.
        self.above: list[RoleSet] = [1 << role for role in range(len(ordered))]
        self.below = self.above.copy()
        for role, branches in enumerate(self.branches):
            for branch in branches:
                self.above[branch] |= self.above[role]
            for superior in self.members(self.above[role]):
                self.below[superior] |= 1 << role
        self.signature = zlib.crc32(ascii((self.goals, self.branches)).encode())

    def __len__(self) -> int:
        return len(self.names)

    @classmethod
    def of(cls, roles: Sequence[Role] | str, spaces: Spaces) -> "RoleTree":
        """From the roles themselves, or from where an ``fs`` learner was saved."""
        return cls(_discovered(Path(roles), spaces) if isinstance(roles, str) else roles, spaces)

    def members(self, roles: RoleSet) -> list[int]:
        return [role for role in range(len(self)) if roles >> role & 1]

    def _goal(self, role: Role, place: int) -> str:
        try:
            return self.vocabulary.text(self.vocabulary.parse(role.goal))
        except ValueError as error:
            raise SettingError((place, "goal"), str(error)) from None


def roles_under_reward(goals: Sequence[str]) -> list[Role]:
    """A coordinator that seeks the reward, over a role for each goal that is named after it."""
    names = ["coordinator"]
    for goal in goals:
        fits = len(goal) <= LONGEST_NAME and goal not in names
        names.append(
            goal if fits else f"{goal[: LONGEST_NAME - 9]} {zlib.crc32(goal.encode()):08x}"
        )
    return [Role(names[0], "reward", tuple(names[1:])), *map(Role, names[1:], goals)]


def found_roles(path: Path, learned: storage.Learned) -> list[Role] | None:
    """The roles in a saved file, or None unless it is from a run with ``roles: auto``."""
    if DISCOVERY not in learned.state:
        return None
    with storage.loading(path):
        return list(build(tuple[Role, ...], learned.state[DISCOVERY]["roles"]))


def _places(roles: Sequence[Role]) -> dict[str, int]:
    places: dict[str, int] = {}
    for place, role in enumerate(roles):
        if places.setdefault(role.name, place) != place:
            raise SettingError((place, "name"), f"{role.name} is also another role's name")
    return places


def _root(roles: Sequence[Role], places: dict[str, int]) -> str:
    """The one role with no superior, if the roles form a tree."""
    superiors: dict[str, str] = {}
    for place, role in enumerate(roles):
        for entry, name in enumerate(role.subordinates):
            key = place, "subordinates", entry
            if name not in places:
                raise SettingError(key, f"no role is called {name!r}; {suggest(name, places)}")
            line = [role.name]
            while line[0] != name and line[0] in superiors:
                line.insert(0, superiors[line[0]])
            if line[0] == name:
                raise SettingError(key, f"closes a cycle: {' -> '.join([*line, name])}")
            if name in superiors:
                raise SettingError(key, f"{name} is already a subordinate of {superiors[name]}")
            superiors[name] = role.name
    root, *others = (name for name in places if name not in superiors)
    if others:
        raise SettingError(
            (places[others[0]], "name"),
            f"{others[0]} is nobody's subordinate, and neither is {root}; there is one root",
        )
    return root


def _from_the_top(name: str, roles: dict[str, Role]) -> Iterator[Role]:
    yield roles[name]
    for subordinate in roles[name].subordinates:
        yield from _from_the_top(subordinate, roles)


def _discovered(path: Path, spaces: Spaces) -> list[Role]:
    """The roles that a run with ``roles: auto`` found, or else the goals of one robot's learner.

    Each of those goals gives a role its name. A shared sub-goal goes to its highest superior.
    """
    try:
        path = storage.files_in(path)[0] if path.is_dir() else path
        learned = storage.read(path)
        learner, found = storage.learner_of(path, learned), found_roles(path, learned)
    except SwarmError as error:
        raise SettingError((), str(error)) from None
    if not isinstance(learner, FS):
        raise SettingError((), f"{path}: was learned by {learned.learner}; only fs finds sub-goals")
    if difference := learned.spaces.difference(spaces):
        raise SettingError((), f"{path}: is for other sensors or actions: {difference}")
    if found is not None:
        if not found:
            raise SettingError((), f"{path}: that run found no roles")
        return found
    subgoals = learner.goals()
    wanted, roles = [next(iter(subgoals))], []
    for goal in wanted:
        own = [subgoal for subgoal in subgoals[goal] if subgoal not in wanted][:MOST_SUBORDINATES]
        roles.append(Role(goal, goal, tuple(own)))
        wanted += own
    return roles
