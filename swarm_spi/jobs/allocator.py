"""The leader's matching of jobs to the offers that have risen to it.

It keeps no state, so any robot can take over. What it decides goes back down in the shared table.
"""

from collections.abc import Iterator

from swarm_spi.jobs.bidder import AGEING
from swarm_spi.jobs.context import Context
from swarm_spi.jobs.entry import Entry
from swarm_spi.jobs.matching import match
from swarm_spi.jobs.offers import Offer, tag_of
from swarm_spi.jobs.shares import openings

#: A robot's forecast for the job that it has counts as this much less, so that a job moves only
#: to a robot that is much better placed. It is a share, and then seconds.
HYSTERESIS_SHARE, HYSTERESIS = 0.2, 3.0
#: The most seconds for which a new job waits for offers, and more for each robot of the swarm.
BIDDING_TIME, BIDDING_TIME_PER_ROBOT = 3.0, 0.05
#: Seconds past its forecast for which a robot that is out of touch keeps its job.
GRACE = 60.0
#: A divided job is done when its last part is, so a way to a part of this many seconds counts
#: double, and a longer one more.
LONG_WAY = 10.0


def release_overdue(context: Context) -> None:
    """Take jobs from robots that are not heard, and should have been done or have answered."""
    board, now, offers = context.board, context.now, context.relay.offers
    for entry in board.held():
        answer_due, offer = entry.changed_at + BIDDING_TIME, offers.get(entry.robot)
        if entry.due:
            is_overdue = not offer and now > entry.due + GRACE
        else:
            is_overdue = not (offer and offer.made_at > entry.changed_at) and now > answer_due
        if entry.robot and is_overdue:
            board.write(entry.released(now, lost=entry.robot))
        elif entry.yielding and entry.yielding not in offers and now > answer_due:
            board.write(entry.changed(now, yielding=0))


def allocate(context: Context) -> None:
    board, now = context.board, context.now
    for entry in board.open.values():
        if entry.lost and not entry.robot:
            context.relay.withdraw(entry.lost, entry.changed_at)
    if not (offers := dict(_usable_offers(context))):
        return
    on_offer = openings(board)
    newest = now if _has_heard_all(context) else now - _bidding_time(context)
    held = (entry for entry in board.held() if entry.robot and entry.robot not in offers)
    withheld = {on_offer[entry.job.id].name for entry in held if entry.job.id in on_offer}
    entries = {
        tag_of(job_id): entry
        for job_id, opening in on_offer.items()
        if opening.name not in withheld
        and ((entry := board.open[job_id]).robot or entry.accepted_at <= newest)
    }
    bids: dict[tuple[int, str], tuple[float, str]] = {}
    for robot, offer in offers.items():
        for tag in offer.seconds.keys() & entries.keys():
            opening = on_offer[(entry := entries[tag]).job.id]
            if robot in (opening.robots or [robot]) or robot == entry.robot:
                bid = _cost(entry, robot, offer.seconds[tag], now), entry.job.id
                bids[robot, opening.name] = min(bid, bids.get((robot, opening.name), bid))
    priorities = {name: on_offer[job_id].priority for (_, name), (_, job_id) in bids.items()}
    matched = match({pair: cost for pair, (cost, _) in bids.items()}, priorities)
    robots = {bids[robot, name][1]: robot for name, robot in matched.items()}
    for entry in entries.values():
        if (robot := robots.get(entry.job.id, 0)) != entry.robot:
            _give(context, entry, robot)


def _give(context: Context, entry: Entry, robot: int) -> None:
    """Whoever may still be working on the job must first say that it has stopped."""
    is_back = entry.lost in context.relay.offers or context.hears(entry.lost)
    yielding = entry.yielding or entry.robot or (entry.lost if is_back else 0)
    given = {"robot": robot, "given_by": context.me.id, "due": 0.0, "yielding": yielding}
    context.board.write(entry.changed(context.now, lost=entry.lost * (not yielding), **given))


def _cost(entry: Entry, robot: int, seconds: float, now: float) -> float:
    if entry.robot == robot:
        seconds -= HYSTERESIS_SHARE * seconds + HYSTERESIS
    if entry.job.share and seconds > 0:
        seconds *= 1 + min(seconds / LONG_WAY, 10)
    return seconds - AGEING * (now - entry.accepted_at)


def _usable_offers(context: Context) -> Iterator[tuple[int, Offer]]:
    """Those that still fit what the board says of their robots."""
    for robot, offer in context.relay.offers.items():
        if offer.bids and all(
            tag_of(entry.job.id) in ((offer.load,) if entry.committed else offer.seconds)
            for entry in context.board.held_by(robot)
        ):
            yield robot, offer


def _has_heard_all(context: Context) -> bool:
    """Whether each robot of the group has offered, and each idle one knew of every job."""
    board, offers, size = context.board, context.relay.offers, context.member.size
    is_young = context.now < _bidding_time(context) and size < len(context.setup.fleet)
    return (
        not is_young
        and len(offers) >= size
        and all(
            offer.known >= len(board.entries) or board.held_by(robot)
            for robot, offer in offers.items()
        )
    )


def _bidding_time(context: Context) -> float:
    return BIDDING_TIME + BIDDING_TIME_PER_ROBOT * len(context.setup.fleet)
