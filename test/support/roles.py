"""Real roles over the radio model, on bodies that reach any goal in one step."""

import math
from itertools import chain

from support.network import Network

from swarm_spi.comms.radio import RadioSettings
from swarm_spi.core.status import Status
from swarm_spi.learning import Spaces
from swarm_spi.roles.conduct import Surroundings
from swarm_spi.roles.messages import Plan
from swarm_spi.roles.plans import Plans
from swarm_spi.roles.service import Roles
from swarm_spi.roles.tree import Role, RoleTree
from swarm_spi.tasks import STAY

PLACES = ("home", "a", "b", "c", "d", "e", "f")
SPACES = Spaces.of({"here": PLACES}, PLACES)
TICKS_PER_STEP = RadioSettings().ticks_per_step


def role_tree(**subordinates):
    """``top="ab", a="c"``: a role seeks the place of its name, or else the reward."""
    names = dict.fromkeys([*subordinates, *"".join(subordinates.values())])
    goals = {name: f"{name} here" if name in PLACES else "reward" for name in names}
    return RoleTree([Role(n, goals[n], tuple(subordinates.get(n, ""))) for n in names], SPACES)


FLAT = role_tree(top="abcd")
DEEP = role_tree(top="ab", a="cd", b="ef")


class Lock:
    """Rewards everyone when the latest visits spell the order. ``visits`` are (robot, place).

    ``by`` is how many different robots must have made those visits, if that matters.
    """

    def __init__(self, order, by=None):
        self.order, self.by, self.visits, self.opened, self._since = order, by, [], 0, []
        self.places = {}

    def visit(self, robot, place):
        self.visits.append((robot, place))
        if not self._since or self._since[-1][1] != place:
            self._since.append((robot, place))
        robots, places = zip(*self._since[-len(self.order) :], strict=True)
        if "".join(places) == self.order and self.by in (None, len(set(robots))):
            self.opened, self._since = self.opened + 1, []


class InstantSkills:
    """``Skills`` that need no learning."""

    def __init__(self):
        self.forecasts = {}
        self.stuck = False

    def sense(self, observation, reward, ended):
        return reward > 0

    def forecast(self, goal):
        return self.forecasts.get(goal, 0.5)

    def chance(self, goal, action):
        return float(goal == f"{PLACES[action]} here")

    def act(self, goal, barred):
        action = 0 if goal == "reward" or self.stuck else PLACES.index(goal.split()[0])
        return 0 if action in barred else action


class Worker:
    """A robot's roles and body, as a service of a ``Network``. A visit lasts for one step."""

    def __init__(self, member, tree, lock, **options):
        self.member, self.skills = member, InstantSkills()
        self.roles = Roles(Plans(tree), self.skills, member, **options)
        self._lock, self._rewarded, self._here, self._ticks = lock, lock.opened, 0, 0

    def receive(self, sender, messages):
        for message in messages:
            self.roles.receive(sender, message)

    def tick(self):
        self._ticks += 1
        if self._ticks % TICKS_PER_STEP == 1:
            reward, self._rewarded = self._lock.opened - self._rewarded, self._lock.opened
            self.roles.sense([self._here], reward)
        elif self._ticks % TICKS_PER_STEP == 0:
            self._here = max(self.roles.decide(), 0)
            if self._here:
                self._lock.visit(self.member.id, PLACES[self._here])
        return self.roles.tick()

    def status(self):
        fields = self.roles.status()
        return Status(self.member.id, "", None, **fields | {"problems": tuple(fields["problems"])})


class Miner(Worker):
    """It stays where it is while it waits, and alone earns for work while a and b are occupied."""

    def tick(self):
        self._ticks += 1
        lock, robot = self._lock, self.member.id
        if self._ticks % TICKS_PER_STEP == 1:
            self.roles.sense([self._here], self._rewarded)
        elif self._ticks % TICKS_PER_STEP == 0:
            action = self.roles.decide()
            self._here = self._here if action == STAY else action
            lock.places[robot] = PLACES[self._here]
            self._rewarded = int(action == 0 and {"a", "b"} <= set(lock.places.values()))
            lock.opened += self._rewarded
        return self.roles.tick()


class RoleNetwork(Network):
    def __init__(self, places, tree=FLAT, order="cab", *, by=None, strict=False, **options):
        super().__init__(places, **options)
        self.lock = Lock(order, by)
        self._yaws = {robot: robot * math.tau / len(places) for robot in self.members}
        if tree:
            self.start_roles(tree, strict=strict)

    def start_roles(self, tree, *, strict=False, worker=Worker):
        """Start these roles afresh on the tree as it stands."""
        self.role_tree, around = tree, Surroundings(len(self.members))
        self._service = lambda m: worker(m, tree, self.lock, strict=strict, around=around)
        self.services = {robot: self._service(member) for robot, member in self.members.items()}
        return self

    def wander(self, metres, side):
        """Each robot goes on a little, turning at random, within a square."""
        for robot, (x, y) in self.places.items():
            yaw = self._yaws[robot] = self._yaws[robot] + self.random.gauss(0, 0.2)
            place = x + metres * math.cos(yaw), y + metres * math.sin(yaw)
            self.move(robot, tuple(min(max(value, 0), side) for value in place))

    def roles(self, robot):
        return self.services[robot].roles

    def holders(self):
        """The robot that holds each role, by its name."""
        return {name: robot for robot in self.services for name in self.roles(robot).held}

    def is_assigned(self):
        """Whether each role has one holder, and no robot has two while another has none."""
        held = [worker.roles.held for worker in self.services.values()]
        is_even = all(held) or max(map(len, held)) == 1
        return is_even and sorted(chain(*held)) == sorted(self.role_tree.names)

    def plan(self, names):
        return Plan(tuple(map(self.role_tree.names.index, names)))

    def tally(self, robot, names):
        return self.roles(robot).plans.tally(0, self.plan(names))

    def rules(self):
        """The plans as the root's holder prints them."""
        return self.roles(self.holders()["top"]).plans.rules()

    def problems(self):
        return [
            problem for worker in self.services.values() for problem in worker.status().problems
        ]
