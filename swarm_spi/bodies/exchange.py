"""Carrying claims between the robots of one process."""

import random
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

from swarm_spi.comms.radio import Radio, RadioSettings
from swarm_spi.core.faults import Faults
from swarm_spi.motion.separation.claims import Claims
from swarm_spi.motion.separation.message import Claim
from swarm_spi.motion.separation.occupants import Claimant, Occupant, Occupants
from swarm_spi.motion.separation.regions import Region


class SharedClaims(Claimant):
    """A robot's claims where no message is lost or late.

    Every voter would then have the same view and give the same answer. So the robots share one
    view, and a free region is granted at once.
    """

    def __init__(self, robot: int, view: Occupants, overlapping: set[int]) -> None:
        """``overlapping`` is shared too. It has each robot whose floor another may hold as well."""
        super().__init__(robot, view)
        self._overlapping = overlapping

    def age(self, occupant: Occupant) -> float:
        return 0.0

    def ask(self, region: Region) -> None:
        if self.held and not self.lost and self._view.is_free(region, self._me):
            self.add_granted(region)

    def withdraw(self) -> None:
        """No claim is ever pending."""

    def hold(self, regions: tuple[Region, ...]) -> None:
        super().hold(regions)
        if intruders := super().intruders():
            self._overlapping.update([self._me.id], (robot for robot, _ in intruders))

    def intruders(self) -> list[tuple[int, Region]]:
        if self._me.id in self._overlapping and (intruders := super().intruders()):
            return intruders
        self._overlapping.discard(self._me.id)
        return []


class ClaimRadio:
    """Brings claims to these robots at any range; late or never if ``lossy_safety`` is set.

    Scripted faults then cut claims too, but only to a robot that has heard where all the others
    are. It would wait for ever for one that died first, with no operator to take that one away.
    """

    def __init__(self, claims: Mapping[int, Claims], settings: RadioSettings, seed: int) -> None:
        settings = replace(settings, one_way=0.0) if settings.lossy_safety else RadioSettings()
        self._claims, self._suffers_faults = claims, settings.lossy_safety
        self._down: Collection[int] = ()
        self._sides: Mapping[int, int] = {}
        self._radio: Radio[Claim] = Radio(settings, random.Random(f"{seed} claims").getrandbits(32))
        for robot in claims:
            self._radio.place(robot, 0.0, 0.0)

    def apply_faults(self, faults: Faults) -> None:
        if self._suffers_faults:
            self._down = frozenset(faults.down)
            self._sides = dict(zip(faults.apart, faults.sides, strict=False))

    def carry(self, messages: Iterable[Claim]) -> None:
        """Call once a tick, with the messages that were sent since the last."""
        for message in messages:
            self._radio.send(message.robot, 0.0, 0.0, message)
        for robot, arrived in self._radio.deliver().items():
            claims = self._claims[robot]
            may_be_cut = (self._down or self._sides) and claims.knows_everyone
            for message in arrived:
                if not (may_be_cut and self._is_cut(message.robot, robot)):
                    claims.receive(message)

    def _is_cut(self, one: int, other: int) -> bool:
        down, side = self._down, self._sides.get
        return one in down or other in down or side(one) != side(other)


class ClaimExchange:
    """The claims of a whole swarm in one process. Call ``tick`` after every robot has driven."""

    def __init__(self, robots: Collection[int], settings: RadioSettings, seed: int) -> None:
        self._voters: dict[int, Claims] = {}
        self._claimants: Mapping[int, Claimant] = self._voters
        if settings.lossy_safety:
            boots, period = random.Random(f"{seed} boots"), 1 / settings.rate
            for robot in robots:
                self._voters[robot] = Claims(robot, robots, boots.randrange(1, 2**32), period)
        else:
            view, overlapping = Occupants(), set[int]()
            self._claimants = {robot: SharedClaims(robot, view, overlapping) for robot in robots}
        self.radio = ClaimRadio(self._voters, settings, seed)

    def __getitem__(self, robot: int) -> Claimant:
        return self._claimants[robot]

    def tick(self) -> None:
        self.radio.carry([voter.tick() for voter in self._voters.values()])
