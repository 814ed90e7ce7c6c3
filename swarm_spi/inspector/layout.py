"""Gives each robot a cell of a grid, so that labels cannot overlap.

Each group is a tree, drawn downwards. Where that would be too wide, a robot's childless children
hang in stacks, and then its small branches too, indented like folders. Where it would be too deep,
it is folded: its lower levels go on in another block beside it. A small change is patched in with
no other robot moving; after a large one, or many small ones, the layout is made afresh.
"""

import math
from collections import defaultdict
from copy import copy
from dataclasses import dataclass, field
from typing import NamedTuple

from swarm_spi.inspector.frame import Frame

#: The keys of the blocks that are not trees. A tree's key is the id of its root.
UNATTACHED, SILENT = -1, -2
#: The styles to try, the most like a plain tree first: the height of a stack, and the most robots
#: in a branch that may hang in one.
STYLES = (
    *((rows, 1) for rows in (1, 2, 3, 4)),
    *((n, n) for n in (4, 6, 8, 10, 12, 14, 16, 20, 30)),
)
#: The styles to try for a folded tree.
FOLDED_STYLES = (1, 1), (3, 1)
#: In a stack, a child stands this many columns to the right of its parent.
INDENT = 0.25

#: Column and row. Columns may be fractions.
Cell = tuple[float, int]
Children = dict[int, list[int]]


@dataclass
class Block:
    """A tree, or a set of robots that are in none."""

    key: int
    cells: dict[int, Cell] = field(default_factory=dict)
    columns: float = 0
    rows: int = 0
    #: The robots that hang in stacks, and so are linked from the side.
    stacked: set[int] = field(default_factory=set)
    #: The block's own corner, in the cells of the whole layout.
    left: float = 0.0
    top: float = 0.0
    #: For a later part of a folded tree, the robot whose children head it.
    below: int = 0


class _Shape(NamedTuple):
    """For each robot, its level, with a root at 1; and the robots in its branch, with itself."""

    depths: dict[int, int]
    sizes: dict[int, int]


class Layout:
    def __init__(
        self,
        frame: Frame,
        columns: float,
        rows: float,
        heading: float,
        enough: float = 1.0,
        fold_below: float = 0.0,
    ) -> None:
        """The first style that fits so many cells at the scale ``enough``, or else the best.

        The heading of a block takes ``heading`` rows. Deep trees are folded if the scale would
        otherwise be less than ``fold_below``.
        """
        self._space = columns, rows
        #: The cells that are in sight at the scale chosen, into which a patch may spread.
        self.in_sight = columns, rows
        self._parents = frame.parents
        self._patches = 0
        self.blocks: list[Block] = []
        #: The size of the whole, in cells.
        self.columns = self.rows = math.inf
        self._members, self._shape, self._heading = _members(frame), _shape_of(frame), heading
        # Low stacks are not worth trying on a large swarm.
        styles = [s for s in STYLES if len(frame.parents) <= 2 * s[0] * columns] or STYLES[-1:]
        for style in styles:
            self._try(frame, style, len(frame.robots))
            if self.fit >= enough:
                break
        if self.fit < fold_below:
            depth = max(self._shape.depths.values())
            # Each number of parts from the fewest that could fit, as evenly deep as may be.
            fewest = max(2, math.ceil(depth / max(1.0, rows / fold_below - heading)))
            for parts in range(fewest, fewest + 3) if depth > rows - heading else ():
                for style in FOLDED_STYLES:
                    self._try(frame, style, math.ceil(depth / parts))

    def _try(self, frame: Frame, style: tuple[int, int], levels: int) -> None:
        """Take that style, with at most so many levels in a block, if it fits better."""
        (columns, rows), blocks = self._space, []
        for key, robots in self._members.items():
            if key > 0:
                blocks += _parts(frame, self._shape, key, style, levels)
            else:
                blocks.append(_rows(key, robots, max(1, int(columns))))
        # A page somewhat too wide is often better than one with another row of blocks.
        for page in 1.25 * columns, columns:
            wide, high = _shelve(blocks, page, self._heading)
            if not self.blocks or min(columns / wide, rows / high) > self.fit:
                self.blocks, self.columns, self.rows = list(map(copy, blocks)), wide, high

    @property
    def fit(self) -> float:
        """The scale at which the layout fills its space."""
        return min(self._space[0] / self.columns, self._space[1] / self.rows)

    def patch(self, frame: Frame) -> bool:
        """Follow the frame, moving only robots under a new parent. If False, lay out afresh."""
        members = _members(frame)
        if any(block.below for block in self.blocks):
            return (members, frame.parents) == (self._members, self._parents)
        if members.keys() != {block.key for block in self.blocks}:
            return False
        for block in self.blocks:
            robots = members[block.key]
            if block.key < 0 and not block.cells.keys() >= set(robots):
                return False
            self._clear_movers(block, robots, frame)
            for robot in robots:
                if robot not in block.cells:
                    self._patches += 1
                    if not self._seat(block, robot, frame):
                        return False
        self._parents = frame.parents
        return self._patches <= max(4, len(frame.robots) // 3)

    def _clear_movers(self, block: Block, robots: list[int], frame: Frame) -> None:
        before, block.cells = block.cells, {}
        for robot in robots:
            parent = frame.parents.get(robot, 0)
            held = not parent or (parent in block.cells and parent == self._parents.get(robot))
            if held and robot in before:
                block.cells[robot] = before[robot]
        block.stacked.intersection_update(block.cells)

    def _seat(self, block: Block, robot: int, frame: Frame) -> bool:
        """Take the nearest free cell under the robot's parent whose link would cross no other."""
        cells = block.cells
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
        spare = max(0.0, self.in_sight[0] - block.columns) / 2 if alone else 0.0
        floor = max(block.rows, int(self.in_sight[1] - block.top)) if alone else block.rows
        quarters = range(math.ceil(-4 * spare), math.floor(4 * (block.columns - 1 + spare)) + 1)
        for column in sorted((i / 4 for i in quarters), key=lambda column: abs(column - above)):
            apart = all(abs(column - other) >= 1 for other, _ in siblings)
            if row < floor and apart and clear(min(column, above), max(column, above), row):
                cells[robot] = column, row
                return True
        branches = {column for (column, _), i in siblings.items() if i in frame.children}
        stacks = sorted({column for column, _ in siblings} - branches)
        for lower in range(row, floor) if robot not in frame.children else ():
            stacks = [column for column in stacks if clear(column, column, lower)]
            for column in stacks:
                if (column, lower) not in siblings:
                    cells[robot] = column, lower
                    block.stacked |= {robot, *(i for at, i in siblings.items() if at[0] == column)}
                    return True
        return False


def _members(frame: Frame) -> dict[int, list[int]]:
    roots = frame.children[0]
    members = {root: frame.subtree(root) for root in roots if root in frame.children}
    members[UNATTACHED] = [root for root in roots if root not in frame.children]
    members[SILENT] = sorted(frame.snapshot.silent)
    return {key: robots for key, robots in members.items() if robots}


def _shape_of(frame: Frame) -> _Shape:
    robots = frame.subtree(0)
    depths, sizes = {0: 0}, dict.fromkeys(robots, 1)
    for robot in robots[1:]:
        depths[robot] = depths[frame.parents[robot]] + 1
    for robot in reversed(robots[1:]):
        sizes[frame.parents[robot]] += sizes[robot]
    return _Shape(depths, sizes)


def _parts(
    frame: Frame, shape: _Shape, root: int, style: tuple[int, int], levels: int
) -> list[Block]:
    """A tree in blocks of at most that many levels. Each comes before those that go on from it."""
    depths, sizes = shape
    folds = {i for i in frame.children if i and depths[i] % levels == 0}
    children = {i: below for i, below in frame.children.items() if i not in folds}
    blocks, waiting = [], [0]
    while waiting:
        if below := waiting.pop():
            # The robot above is laid out with its children, and then left out.
            block = _tree(children | {below: frame.children[below]}, sizes, below, *style)
            block.cells = {i: (x, row - 1) for i, (x, row) in block.cells.items() if i != below}
            block.key, block.below, block.rows = root, below, block.rows - 1
        else:
            block = _tree(children, sizes, root, *style)
        blocks.append(block)
        waiting += sorted(folds & block.cells.keys(), key=block.cells.__getitem__)
    return blocks


def _tree(children: Children, sizes: dict[int, int], root: int, stack: int, small: int) -> Block:
    """Lanes lie side by side under a robot: one for each large branch, and stacks of the rest."""
    block = Block(root)
    # Depth first with no recursion, since a line of robots makes a very deep tree.
    tasks: list[tuple[list[int], int]] = [([root], 0)]
    lanes: dict[int, list[list[int]]] = {}
    while tasks:
        lane, row = tasks.pop()
        head = lane[0]
        if len(lane) > 1 or (row and 1 < sizes[head] <= small):
            _hang(block, children, lane, row)
        elif head in children:
            block.cells[head] = 0, row
            lanes[head] = _lanes(children[head], sizes, stack, small)
            tasks += [(below, row + 1) for below in reversed(lanes[head])]
        else:
            block.cells[head] = block.columns, row
            block.columns += 1
    for robot, below in reversed(lanes.items()):
        (left, row), (right, _) = block.cells[below[0][0]], block.cells[below[-1][0]]
        block.cells[robot] = (left + right) / 2, row - 1
    block.rows = 1 + max(row for _, row in block.cells.values())
    return block


def _lanes(children: list[int], sizes: dict[int, int], stack: int, small: int) -> list[list[int]]:
    """The stacks are as few as their height allows, and about equally high."""
    hanging = [child for child in children if sizes[child] <= small]
    total = sum(sizes[child] for child in hanging)
    height = math.ceil(total / math.ceil(total / stack)) if hanging else 0
    stacks: dict[int, list[int]] = {}
    room: dict[int, int] = {}
    for child in hanging:
        top = next((top for top in stacks if room[top] >= sizes[child]), child)
        stacks.setdefault(top, []).append(child)
        room[top] = room.get(top, height) - sizes[child]
    return sorted([*stacks.values(), *([child] for child in children if sizes[child] > small)])


def _hang(block: Block, children: Children, lane: list[int], row: int) -> None:
    waiting = [(robot, block.columns) for robot in reversed(lane)]
    while waiting:
        robot, column = waiting.pop()
        block.cells[robot] = column, row
        block.stacked.add(robot)
        block.columns, row = max(block.columns, column + 1), row + 1
        waiting += [(child, column + INDENT) for child in reversed(children.get(robot, []))]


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
