"""For the property that every reader gives a result or one line, and never a traceback."""

import json
import math
from contextlib import contextmanager

from hypothesis import strategies as st

from swarm_spi.common.errors import SwarmError

NUMBERS = [0, 1, -1, 2, 0.5, 99, 2**32, 2**64, 10**400, 1e-320, 1e299, -1e308, math.inf, math.nan]
ODD = [*NUMBERS, None, True, "", "1", "x\ny", "\0", "\ud800", "[/]", [], [[]], [0], {}, {"x": 1}]
GONE, TWICE = object(), object()


@contextmanager
def one_line_at_worst():
    try:
        yield
    except SwarmError as error:
        assert len(str(error).splitlines()) == 1


def places(value):
    """The path to each part, but to only the first entry and the last of a list."""
    yield ()
    ends = sorted({0, len(value) - 1}) if isinstance(value, list) and value else ()
    for key in value if isinstance(value, dict) else ends:
        yield from ((key, *rest) for rest in places(value[key]))


def edited(content, place, value):
    parent = content = json.loads(json.dumps(content))
    for key in place[:-1]:
        parent = parent[key]
    if value is GONE:
        del parent[place[-1]]
    elif value is not TWICE:
        parent[place[-1]] = value
    elif isinstance(parent, list):
        parent.append(parent[place[-1]])
    return content


def edits(content):
    """JSON values with one part left out, repeated, or changed to something odd."""
    content = json.loads(json.dumps(content))
    choices = map(st.sampled_from, (list(places(content))[1:], [*ODD, GONE, TWICE]))
    return st.tuples(*choices).map(lambda edit: edited(content, *edit))


def damaged(content):
    """A file's bytes with a stretch left out, or replaced by other bytes or by odd text."""
    places = st.integers(0, len(content))
    words = [str(value).encode(errors="replace") for value in (*ODD, *'",;\t\r\n#')]
    pieces = st.binary(max_size=4) | st.sampled_from(words)
    lengths = st.integers(0, 4) | st.just(len(content))
    return st.builds(
        lambda at, new, n: content[:at] + new + content[at + n :], places, pieces, lengths
    )
