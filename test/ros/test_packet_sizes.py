"""Sizes as ROS really serialises them."""

from collections import defaultdict
from dataclasses import replace

import pytest
from rclpy.serialization import deserialize_message, serialize_message

from swarm_spi import msg, wire
from swarm_spi.comms.encoding import LARGEST_VALUE, unpack_message
from swarm_spi.comms.messages import LONGEST_CHANNEL, Envelope, MessageBatch
from swarm_spi.comms.packet import Packet, batches
from swarm_spi.comms.table.records import BUCKETS, Record
from swarm_spi.comms.table.service import TableUpdate
from swarm_spi.comms.table.view import LONGEST_KEY
from swarm_spi.hierarchy.values import LONGEST_NAME, MOST_NAMES, Total, TreeValues, Value
from swarm_spi.learning.sharing.gossip import LONGEST_RECORD, Evidence, Experience
from swarm_spi.roles.messages import (
    MOST_RECORDS,
    MOST_TALLIES,
    Appointments,
    Attempt,
    Plan,
    RoleRecord,
    RoleState,
    Tally,
)
from swarm_spi.scenario import load
from swarm_spi.sim.swarm import Swarm
from swarm_spi.wire.session import Session

#: What RTPS, with a timestamp, UDP and IP put around a message.
HEADERS = 56 + 8 + 20
EMPTY = Packet(1, "s" * 32, 1, 0.0, 0.0)
NAME = "n" * LONGEST_NAME
BIG, VALUE = 2**32 - 1, bytes(LARGEST_VALUE)
RECORDS = Record(2**64 - 1, BIG, bytes(LONGEST_KEY), VALUE), Record(2**64 - 1, BIG, b"k", b"v")
ENVELOPES = Envelope("c" * LONGEST_CHANNEL, BIG, VALUE), Envelope("c", BIG, b"v")
PLAN = Plan(tuple(range(8)), (0,) * 8)
ATTEMPT = Attempt(BIG, PLAN, 8, True, True, True)
FULLEST = [
    RoleState(
        *(BIG, BIG, BIG, 0.5, 0.5, True, 0.5, BIG, BIG),
        (
            RoleRecord(
                63, *[BIG] * 3, 6400, BIG, 1000, 0.5, 0.5, 0.5, BIG, True, True, ATTEMPT, (0.5, 0.5)
            ),
        )
        * MOST_RECORDS,
        (255,) * MOST_RECORDS,
        (Tally(BIG, BIG, BIG, 63, PLAN),) * MOST_TALLIES,
        Appointments(63, 2**64 - 1, (BIG,) * 8, 63),
    ),
    TreeValues(
        *(BIG, BIG, BIG),
        (Value(NAME, 1.0),) * MOST_NAMES,
        (Total(NAME, 1.0, 1.0, 1.0, BIG),) * MOST_NAMES,
    ),
    Evidence(BIG, BIG, (Experience(BIG, BIG, bytes(LONGEST_RECORD)),)),
    TableUpdate(2**64 - 1, 2**64 - 1, (BIG,) * BUCKETS, ()),
    *(TableUpdate(2**64 - 1, 2**64 - 1, (), *batches([one] * 999, 1)) for one in RECORDS),
    *(MessageBatch(BIG, BIG, *batches([one] * 999, 1)) for one in ENVELOPES),
]


def serialised(packet):
    """As on hardware, with its signature."""
    message = wire.encode(packet.packed(), lambda name, fields: getattr(msg, name)(**fields))
    message.auth = Session(b"key", 0).sign("radio", wire.content(message), 0)
    return serialize_message(message)


@pytest.mark.parametrize("message", FULLEST, ids=lambda message: type(message).__name__)
def test_the_fullest_packet_fits_a_datagram_and_arrives_whole(message):
    packet = replace(EMPTY, service="messages")
    packet.message = message
    assert len(serialised(packet)) + HEADERS <= 1200
    arrived = wire.decode(Packet, deserialize_message(serialised(packet), msg.Packet))
    assert unpack_message(type(message), arrived.payload) == message


def test_sharing_stays_within_two_kilobytes_in_every_second_even_when_teaching_a_newcomer():
    overrides = ["steps=40", "robots=20", f"name={'s' * 32}", "faults=[{step: 20, do: reboot}]"]
    swarm, sent = Swarm(load("foraging", overrides)), defaultdict(list)
    hear = swarm.host.hear

    def metered(packet):
        if packet.beacon:
            sent[packet.sender].append(0)
        elif packet.service == "pool":
            sent[packet.sender][-1] += len(serialised(packet)) + HEADERS
        hear(packet)

    swarm.host.hear = metered
    swarm.run()
    seconds = [sum(sizes[i : i + 5]) for sizes in sent.values() for i in range(len(sizes))]
    assert 1500 < max(seconds) <= 2000
