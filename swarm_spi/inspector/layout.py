"""Gives each robot a cell of a grid, so that labels cannot overlap.

Each group is a tree, drawn downwards. Where that would be too wide, a robot's childless children
hang in stacks. A small change is patched in with no other robot moving; after a large one, or many
small ones, the layout is made afresh.
"""

import math
from collections import defaultdict
from dataclasses import dataclass, field

from swarm_spi.inspector.frame import Frame

#: The keys of the blocks that are not trees. A tree's key is the id of its root.
UNATTACHED, SILENT = -1, -2
#: The heights of stack to try.
STACKS = (1, 2, 3, 4, 5, 6, 8, 10, 13, 16, 24, 32)

#: Column and row. A parent may be centred between two columns.
Cell = tuple[float, int]


@dataclass
class Block:
    """A tree, or a set of robots that are in none."""

    key: int
    cells: dict[int, Cell] = field(default_factory=dict)
    columns: int = 0
    rows: int = 0
    #: The block's own corner, in the cells of the whole layout.
    left: float = 0.0
    top: float = 0.0


class Layout:
    def __init__(self, frame: Frame, columns: float, rows: float, heading: float) -> None:
        """Fit a space of so many cells as well as may be. Headings take ``heading`` rows."""
        self._space = columns, rows
        self._parents = frame.parents
        self._patches = 0
        self.blocks: list[Block] = []
        #: The size of the whole, in cells.
        self.columns = self.rows = math.inf
        members = _members(frame)
        for stack in STACKS:
            blocks = [
                _tree(frame, key, stack) if key > 0 else _rows(key, robots, max(1, int(columns)))
                for key, robots in members.items()
            ]
            wide, high = _shelve(blocks, columns, heading)
            if not self.blocks or min(columns / wide, rows / high) > self.fit:
                self.blocks, self.columns, self.rows = blocks, wide, high
            if self.fit >= 1:
                break

    @property
    def fit(self) -> float:
        """The scale at which the layout fills its space."""
        return min(self._space[0] / self.columns, self._space[1] / self.rows)

    def patch(self, frame: Frame) -> bool:
        """Follow the frame, moving only robots under a new parent. If False, lay out afresh."""
        members = _members(frame)
        if members.keys() != {block.key for block in self.blocks}:
            return False
        for block in self.blocks:
            robots = members[block.key]
            if block.key < 0 and not block.cells.keys() >= set(robots):
                return False
            cells = self._unmoved(block, robots, frame)
            for robot in robots:
                if robot not in cells:
                    self._patches += 1
                    if not (cell := self._vacancy(block, cells, robot, frame)):
                        return False
                    cells[robot] = cell
            block.cells = cells
        self._parents = frame.parents
        return self._patches <= max(4, len(frame.robots) // 3)

    def _unmoved(self, block: Block, robots: list[int], frame: Frame) -> dict[int, Cell]:
        cells: dict[int, Cell] = {}
        stacked = stacked_in(block.cells, self._parents)
        for robot in robots:
            parent = frame.parents.get(robot, 0)
            held = not parent or (parent in cells and parent == self._parents.get(robot))
            if robot in block.cells and held and not (robot in stacked and robot in frame.children):
                cells[robot] = block.cells[robot]
        return cells

    def _vacancy(
        self, block: Block, cells: dict[int, Cell], robot: int, frame: Frame
    ) -> Cell | None:
        """The nearest free cell under the robot's parent whose link would cross no other."""
        parent = frame.parents[robot]
        above, row = cells[parent][0], cells[parent][1] + 1
        taken: dict[int, list[tuple[float, float]]] = defaultdict(list)
        for other, (column, bottom) in cells.items():
            if frame.parents[other] == parent:
                continue
            start, top = cells.get(frame.parents[other], (column, -1))
            taken[top + 1].append((min(start, column), max(start, column)))
            for passed in range(top + 2, bottom + 1):
                taken[passed].append((column, column))
        siblings = {cells[i]: i for i in frame.children[parent] if i in cells}

        def clear(left: float, right: float, row: int) -> bool:
            return all(end + 1 <= left or right + 1 <= start for start, end in taken[row])

        # A lone block may grow into the empty space around it.
        alone = len(self.blocks) == 1
        spare = max(0.0, self._space[0] - block.columns) / 2 if alone else 0.0
        floor = max(block.rows, int(self._space[1] - block.top)) if alone else block.rows
        halves = range(math.ceil(-2 * spare), math.floor(2 * (block.columns - 1 + spare)) + 1)
        for column in sorted((half / 2 for half in halves), key=lambda c: abs(c - above)):
            apart = all(abs(column - other) >= 1 for other, _ in siblings)
            if row < floor and apart and clear(min(column, above), max(column, above), row):
                return column, row
        if robot not in frame.children:
            branches = {column for (column, _), i in siblings.items() if i in frame.children}
            stacks = sorted({column for column, _ in siblings} - branches)
            for lower in range(row, floor):
                stacks = [column for column in stacks if clear(column, column, lower)]
                for column in stacks:
                    if (column, lower) not in siblings:
                        return column, lower
        return None


def stacked_in(cells: dict[int, Cell], parents: dict[int, int]) -> set[int]:
    """The robots that hang in stacks, and so are linked from the side."""
    linked = {robot: parents[robot] for robot in cells if parents.get(robot) in cells}
    stacks = {(up, cells[i][0]) for i, up in linked.items() if cells[i][1] > cells[up][1] + 1}
    return {robot for robot, up in linked.items() if (up, cells[robot][0]) in stacks}


def _members(frame: Frame) -> dict[int, list[int]]:
    roots = frame.children[0]
    members = {root: frame.subtree(root) for root in roots if root in frame.children}
    members[UNATTACHED] = [root for root in roots if root not in frame.children]
    members[SILENT] = sorted(frame.snapshot.silent)
    return {key: robots for key, robots in members.items() if robots}


def _tree(frame: Frame, root: int, stack: int) -> Block:
    """Each robot's lanes lie side by side under it: a branch each, and stacks of leaves."""
    order = frame.subtree(root)
    lanes: dict[int, list[list[int]]] = {}
    widths: dict[int, int] = {}
    for robot in reversed(order):
        children = frame.children.get(robot, [])
        leaves = [child for child in children if child not in frame.children]
        count = math.ceil(len(leaves) / stack)
        stacks = [
            leaves[len(leaves) * i // count : len(leaves) * (i + 1) // count] for i in range(count)
        ]
        lanes[robot] = sorted([[child] for child in children if child in frame.children] + stacks)
        widths[robot] = max(1, sum(widths[lane[0]] for lane in lanes[robot]))
    cells: dict[int, Cell] = {root: (0, 0)}
    for robot in order:
        left, row = cells[robot]
        for lane in lanes[robot]:
            cells.update({child: (left, row + down) for down, child in enumerate(lane, 1)})
            left += widths[lane[0]]
    for robot in reversed(order):
        if below := lanes[robot]:
            middle = math.floor(cells[below[0][0]][0] + cells[below[-1][0]][0]) / 2
            cells[robot] = middle, cells[robot][1]
    return Block(root, cells, widths[root], 1 + max(row for _, row in cells.values()))


def _rows(key: int, robots: list[int], most_columns: int) -> Block:
    columns = min(most_columns, math.ceil(math.sqrt(len(robots) / 2)))
    cells: dict[int, Cell] = {r: (i % columns, i // columns) for i, r in enumerate(robots)}
    return Block(key, cells, columns, math.ceil(len(robots) / columns))


def _shelve(blocks: list[Block], columns: float, heading: float) -> tuple[float, float]:
    """Place the blocks like words on a page, and return the size of the page."""
    gap = heading / 2
    left = top = wide = high = 0.0
    for block in blocks:
        if left and left + block.columns > max(columns, wide):
            left, top = 0.0, high + gap
        block.left, block.top = left, top + heading
        wide, high = max(wide, left + block.columns), max(high, block.top + block.rows)
        left += block.columns + gap / 2
    return max(1.0, wide), max(1.0, high)
