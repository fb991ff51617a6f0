"""A unified diff in linear time. difflib's takes minutes where each of 50,000 rows has changed."""

from collections.abc import Iterator, Sequence
from difflib import Match, SequenceMatcher

WINDOW = 400  # lines that are compared at once, where some were added or removed
_UNENDED = "\n\\ No newline at end of file\n"


def unified_diff(path: str, old: str | None, new: str) -> str:
    """Of one file. `old` is None for a file that is new."""
    name = path.removeprefix("res://")
    before, after = (
        [line.decode() for line in side.encode().splitlines(True)] for side in (old or "", new)
    )
    lines = []
    for hunk in _Matcher(before, after).get_grouped_opcodes():
        first, last = hunk[0], hunk[-1]
        lines.append(f"@@ -{_range(first[1], last[2])} +{_range(first[3], last[4])} @@\n")
        for tag, start, end, new_start, new_end in hunk:
            lines += [(" " if tag == "equal" else "-") + line for line in before[start:end]]
            lines += [f"+{line}" for line in after[new_start:new_end] if tag != "equal"]
    heading = f"--- {'/dev/null' if old is None else f'a/{name}'}\n+++ b/{name}\n" if lines else ""
    return heading + "".join(line if line.endswith("\n") else line + _UNENDED for line in lines)


def _range(start: int, end: int) -> str:
    return str(end) if end - start == 1 else f"{start + (end > start)},{end - start}"


class _Matcher(SequenceMatcher[str]):
    """It relies on edits leaving lines in their order."""

    def __init__(self, before: Sequence[str], after: Sequence[str]) -> None:
        super().__init__()
        self._before, self._after = before, after

    def get_matching_blocks(self) -> list[Match]:
        blocks: list[Match] = []
        for one in _common(self._before, self._after):
            last = blocks[-1] if blocks else None
            if last and (last.a + last.size, last.b + last.size) == (one.a, one.b):
                blocks[-1] = last._replace(size=last.size + one.size)
            else:
                blocks.append(one)
        return [*blocks, Match(len(self._before), len(self._after), 0)]


def _common(before: Sequence[str], after: Sequence[str]) -> Iterator[Match]:
    old = new = 0
    while old < len(before) and new < len(after):
        if before[old] == after[new]:
            yield Match(old, new, 1)
        elif len(before) - old != len(after) - new:
            window = SequenceMatcher(None, before[old : old + WINDOW], after[new : new + WINDOW])
            *blocks, _ = window.get_matching_blocks()
            for one in blocks:
                yield Match(old + one.a, new + one.b, one.size)
            if blocks:
                old, new = old + one.a + one.size, new + one.b + one.size
            else:  # a long stretch of new lines, or of changed ones
                surplus = len(after) - new - (len(before) - old)
                old, new = old + min(WINDOW, max(0, -surplus)), new + min(WINDOW, max(0, surplus))
            continue
        old, new = old + 1, new + 1
