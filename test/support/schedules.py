"""Checks a schedule against a station task. It shares no code with the engine.

The task is plain data, as in YAML. A schedule is rows of (agent, station, start, end).
"""

from collections import Counter, defaultdict, namedtuple
from itertools import combinations, pairwise, product

import networkx as nx

Row = namedtuple("Row", "agent station start end who where")


def waiting_time(schedule):
    last = max(end for *_, end in schedule)
    busy = {(agent, step) for agent, _, start, end in schedule for step in range(start, end + 1)}
    agents = {agent for agent, *_ in schedule}
    return sum(pair not in busy for pair in product(agents, range(1, last + 1)))


def violations(task, schedule):
    """The names of the kinds of constraint that the schedule breaks."""
    agents, stations = _instances(task["agents"]), _instances(task["stations"])
    rows = [Row(a, s, start, end, agents[a], stations[s]) for a, s, start, end in schedule]
    rows.sort(key=lambda row: row.start)
    checks = (visits, lengths, space, counts, journeys, order, ties, releases)
    return {check.__name__ for check in checks if not all(check(task, rows))}


def visits(task, rows):
    for row in rows:
        yield row.where in task["agents"][row.who]["visits"]


def lengths(task, rows):
    for row in rows:
        times = [task["agents"][row.who].get("time"), task["stations"][row.where].get("time")]
        yield row.end - row.start + 1 == min(filter(None, times))


def space(task, rows):
    taken = Counter()
    for row in rows:
        if room := task["stations"][row.where].get("space"):
            for step in range(row.start, row.end + 1):
                taken[row.station, step] += task["agents"][row.who].get("size") or room
                yield taken[row.station, step] <= room


def counts(task, rows):
    made = Counter(key for r in rows for key in (r.agent, r.station, (r.agent, r.station)))
    for section in ("agents", "stations"):
        for name, kind in _instances(task[section]).items():
            yield task[section][kind].get("frequency", 0) in (0, made[name])
    for agent, who in _instances(task["agents"]).items():
        for station, where in _instances(task["stations"]).items():
            if where in task["agents"][who]["visits"]:
                for party in (task["agents"][who], task["stations"][where]):
                    yield party.get("necessity", 0) in (0, made[agent, station])


def journeys(task, rows):
    roads = nx.MultiGraph()
    roads.add_nodes_from(task["stations"])
    for road in task.get("roads", ()):
        roads.add_edge(*road["between"], weight=road.get("length", 0))
    distance = nx.floyd_warshall(roads)
    for own in _by(rows, "agent"):
        agent = task["agents"][own[0].who]
        speed = agent.get("speed")
        steps = {(a, b): distance[a][b] / speed if speed else 0 for a in distance for b in distance}
        starts = agent.get("starts") or agent["visits"]
        yield own[0].start - 1 >= min(steps[start, own[0].where] for start in starts)
        for earlier, later in pairwise(own):
            yield later.start - earlier.end - 1 >= steps[earlier.where, later.where]


def order(task, rows):
    for first, second in (r["between"] for r in task.get("roads", ()) if r.get("ordered")):
        for own in _by(rows, "agent"):
            places = [row.where for row in own]
            if second in places and first in task["agents"][own[0].who]["visits"]:
                yield first in places[: places.index(second)]


def ties(task, rows):
    """Among visits that begin together, every need must pair with one of another visit."""
    edges = [
        [(end, number if end in tie.get("essential_to", ()) else "any") for end in tie["between"]]
        for number, tie in enumerate(task.get("ties", ()))
    ]
    needs = {need for edge in edges for need in edge}
    for together in _by(rows, "start"):
        graph = nx.Graph()
        graph.add_nodes_from((r, n) for r in together for n in needs if n[0] in (r.who, r.where))
        for (one, mine), (other, theirs) in combinations(list(graph), 2):
            if one != other and ([mine, theirs] in edges or [theirs, mine] in edges):
                graph.add_edge((one, mine), (other, theirs))
        yield nx.is_perfect_matching(graph, nx.max_weight_matching(graph))


def releases(task, rows):
    """Before its first visit, each target needs an early enough source visit all to itself."""
    first = {}
    for row in rows:
        first.setdefault((row.agent, row.who), row.start)
        first.setdefault((row.station, row.where), row.start)
    graph, gates = nx.Graph(), set()
    for (number, release), ((name, kind), start) in product(
        enumerate(task.get("releases", ())), first.items()
    ):
        if kind == release["target"]:
            gates.add(gate := (name, number if release.get("essential") else "any"))
            graph.add_node(gate)
            for row in rows:
                in_time = row.start + release.get("delay", 0) <= start
                if release["source"] in (row.who, row.where) and in_time:
                    graph.add_edge(gate, (number, row))
    yield gates <= nx.bipartite.maximum_matching(graph, gates).keys()


def _instances(section):
    return {
        kind if each.get("count", 1) == 1 else f"{kind} {number}": kind
        for kind, each in section.items()
        for number in range(1, each.get("count", 1) + 1)
    }


def _by(rows, field):
    groups = defaultdict(list)
    for row in rows:
        groups[getattr(row, field)].append(row)
    return groups.values()
