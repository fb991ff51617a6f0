"""Makes a script's tree from that of another which differs only in its numbers, as a what-if does.

That takes a twentieth of the time of parsing it.
"""

import re
from bisect import bisect_right

from balance_lab.formats.gdscript.literals import read_number
from balance_lab.formats.gdscript.nodes import Node

# The parser is left any number that might fail, or run into what stands beside it.
_PLAIN = re.compile(
    r"(?<![\w.])(?:0|[1-9][0-9]{0,17})(?:\.[0-9]{1,40})?(?:e-?[0-9]{1,2})?(?![\w.])"
)


def renumbered(tree: Node, old: str, new: str) -> Node | None:
    """The tree of `new`, given that of `old`. None where they differ in more than plain numbers."""
    ends, shifts, values = [0], [0], {}  # from each of those ends on, the text has moved that far
    done = 0
    for start, end in sorted({(node.start, node.end) for node in tree.numbers()}):
        if not new.startswith(old[done:start], done + shifts[-1]):
            return None
        done = start
        was, now = _PLAIN.match(old, start), _PLAIN.match(new, start + shifts[-1])
        if was and now and was.end() == end and was[0] != now[0]:
            values[start], done = read_number(now[0]), end
            ends.append(end)
            shifts.append(now.end() - end)
    if old[done:] != new[done + shifts[-1] :]:
        return None

    def moved(node: Node) -> Node:
        kind, value, children, start, end, line = node
        if start in values and node.is_number:
            value = values[start]
        start += shifts[bisect_right(ends, start) - 1]
        end += shifts[bisect_right(ends, end) - 1]
        return Node(kind, value, tuple(map(moved, children)), start, end, line)

    return moved(tree) if values else tree
