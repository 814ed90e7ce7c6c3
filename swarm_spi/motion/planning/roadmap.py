"""Cheapest paths over a cost grid.

Open floor is merged into square blocks, as in a quadtree, so the graph is fine only beside walls
and obstacles. A path through its nodes is then pulled straight wherever that costs no more.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from swarm_spi.geometry.frames import Points
from swarm_spi.motion.planning.costs import CostGrid

#: The side of the largest block is usually ``2 ** LEVELS`` cells.
LEVELS = 4
#: By how much the cost of a metre on a shortcut may exceed any on the stretch that it replaces.
_GRAZE = 0.3


class Roadmap:
    """A node for each block of floor that has room, joined to the blocks that it touches."""

    def __init__(self, grid: CostGrid, levels: int = LEVELS) -> None:
        from scipy.sparse import csr_matrix  # It takes long to import, and many runs never plan.

        self.grid = grid
        self._nodes, self.points = _blocks(grid, levels)
        costs = grid.cost[grid.cells_of(self.points)]
        one, other = _touching(self._nodes)
        links = csr_matrix((np.ones(len(one), bool), (one, other)), (len(self.points),) * 2)
        one, other = np.repeat(np.arange(len(self.points)), np.diff(links.indptr)), links.indices
        weights = np.abs(self.points[one] - self.points[other]) * (costs[one] + costs[other]) / 2
        self._graph = csr_matrix((weights, links.indices, links.indptr), links.shape)

    def make_sums_exact(self) -> None:
        """Round each link's cost to a millionth or so. A path then costs the same either way."""
        self._graph.data = np.round(self._graph.data.astype(float) * 2**20) / 2**20

    def node_at(self, point: complex) -> int:
        """The point must have room."""
        return int(self._nodes[self.grid.cells_of(np.array(point))])

    def search(self, node: int) -> "PathTree":
        from scipy.sparse.csgraph import dijkstra

        costs, parents = dijkstra(self._graph, indices=node, return_predecessors=True)
        return PathTree(self, costs.astype(np.float32), parents)

    def components(self) -> NDArray[np.int32]:
        """A number for each node. Two nodes have the same number if a path joins them."""
        from scipy.sparse.csgraph import connected_components

        labels: NDArray[np.int32] = connected_components(self._graph, directed=False)[1]
        return labels


@dataclass(frozen=True)
class PathTree:
    """The cheapest path between one node, the root, and each of the others."""

    roadmap: Roadmap
    #: Infinite where there is no path.
    costs: NDArray[np.float32]
    parents: NDArray[np.int32]

    def to_root(self, node: int) -> Points:
        """The node's point, then those that lead to the root."""
        nodes, parents = [node], self.parents.data
        while (node := parents[node]) >= 0:
            nodes.append(node)
        return self.roadmap.points[nodes]


def straightened(grid: CostGrid, points: Points) -> list[complex]:
    """The corners after the first point, of a path that is no dearer and keeps as much room."""
    costs = grid.cost[grid.cells_of(points)]
    spent = np.append(0, np.cumsum(np.abs(np.diff(points)) * (costs[1:] + costs[:-1]) / 2))
    corners, at = [complex(points[0])], 0
    while at < len(points) - 1:
        dearest = np.maximum.accumulate(costs[at:]) + _GRAZE
        best, beyond = at + 1, len(points)
        while best + 1 < beyond:
            ends = _spread(best + 1, beyond - 1)
            line = grid.along(points[at], points[ends])
            direct = line.mean(axis=1) * (np.abs(points[ends] - points[at]) + 1e-9)
            is_cheaper = direct <= spent[ends] - spent[at] + grid.side / 10
            best = ends[is_cheaper & (line.max(axis=1) <= dearest[ends - at])].max(initial=best)
            beyond = ends[ends > best].min(initial=beyond)
        corners.append(complex(points[at := best]))
    for number in range(len(corners) - 1, 1, -1):
        corners[number - 1] = _soonest_turn(grid, *corners[number - 2 : number + 1])
    return corners[1:]


def _soonest_turn(grid: CostGrid, start: complex, corner: complex, end: complex) -> complex:
    """The corner, moved back along its leg as far as that keeps the way to the end as cheap.

    A corner in the middle of a large block may lie well beyond where the path could have turned.
    """
    metres = abs(corner - start)
    back = np.arange(0, min(metres, 2**LEVELS * grid.side), grid.side)
    if len(back) < 2 or grid.cost[grid.cells_of(np.array(corner))] > 1:
        return corner
    turns = corner + (start - corner) * back / metres
    line = grid.along(end, turns)
    costs = line.mean(axis=1) * np.abs(turns - end) - back
    return complex(turns[np.where(line.max(axis=1) <= line[0].max(), costs, np.inf).argmin()])


def _spread(first: int, last: int) -> NDArray[np.intp]:
    """Numbers from the first to the last, ever further apart."""
    count = last - first + 1
    return first - 1 + np.unique(np.rint(count ** np.linspace(0, 1, 8)).astype(np.intp))


def _blocks(grid: CostGrid, levels: int) -> tuple[NDArray[np.int32], Points]:
    """Each cell's node, which is −1 where there is no room, and the middle of each node's block."""
    rows, columns = grid.cost.shape
    padding = (0, -rows % 2**levels), (0, -columns % 2**levels)
    cost = np.pad(grid.cost, padding, constant_values=np.inf)
    whole, is_open = [np.isfinite(cost)], cost == 1
    for _ in range(levels):
        is_open = is_open[::2] & is_open[1::2]
        whole.append(is_open := is_open[:, ::2] & is_open[:, 1::2])
    nodes, count, middles = np.full(whole[-1].shape, -1, np.int32), 0, []
    for level in range(levels, -1, -1):
        row, column = np.nonzero(whole[level] & (nodes < 0))
        nodes[row, column] = np.arange(count, count := count + len(row))
        side = 2**level
        middles.append(grid.to_world((row + 0.5) * side - 0.5, (column + 0.5) * side - 0.5))
        if level:
            nodes = nodes.repeat(2, 1).repeat(2, 0)
    return nodes, np.concatenate(middles)


def _touching(nodes: NDArray[np.int32]) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """The pairs of nodes whose cells share a side or a corner, in both orders and with repeats."""
    ones, others = [], []
    for one, other in (
        (nodes[:, :-1], nodes[:, 1:]),
        (nodes[:-1], nodes[1:]),
        (nodes[:-1, :-1], nodes[1:, 1:]),
        (nodes[:-1, 1:], nodes[1:, :-1]),
    ):
        touch = (one != other) & ((one | other) >= 0)
        ones.append(one[touch])
        others.append(other[touch])
    return np.concatenate(ones + others), np.concatenate(others + ones)
