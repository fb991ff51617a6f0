"""Which levels open which. Unless the plan says otherwise, they lie in one line."""

from collections.abc import Iterator, Mapping

import numpy as np

from balance_lab.errors import suggest
from balance_lab.gamedata.data import GameData
from balance_lab.gamedata.extraction import Place
from balance_lab.gamedata.value import Branch, Tree, Value, some
from balance_lab.plan.career import require_career
from balance_lab.plan.plan import Plan
from balance_lab.studies.career.amounts import Amount, Mask, Scope, id_of


class LevelGraph:
    """A level opens once all that it comes `after` are cleared, and any one that `unlocks` it."""

    def __init__(self, plan: Plan, data: GameData, rows: Mapping[str, Tree]) -> None:
        career, size = require_career(plan), len(rows)
        self._plan, self._data, self._rows = plan, data, rows
        self.is_line = career.after is None and career.unlocks is None
        # By level, then the level before it.
        self._all = np.eye(size, k=-1, dtype=np.bool_) if self.is_line else self._links("after")
        self._any = np.zeros_like(self._all) if self.is_line else self._links("unlocks").T
        later, earlier = np.nonzero(self._all | self._any)
        self.steps: list[tuple[int, int]] = list(zip(earlier.tolist(), later.tolist(), strict=True))
        self.last = size - 1 if self.is_line else self._last_to_open()

    def opened(self, cleared: Mask) -> Mask:
        """For each row of cleared levels, those that are open and not yet cleared."""
        done = cleared.astype(np.float32)
        has_all = done @ self._all.T == self._all.sum(axis=1)
        has_one = (done @ self._any.T > 0) | ~self._any.any(axis=1)
        opened: Mask = has_all & has_one & ~cleared
        return opened

    def before(self, level: int) -> list[int]:
        return np.flatnonzero(self._all[level] | self._any[level]).tolist()

    def _links(self, key: str) -> Mask:
        """By level, those that the plan's `key` names for it."""
        written, levels = getattr(self._plan.career, key), list(self._rows)
        links, place = (
            np.zeros((len(levels),) * 2, np.bool_),
            self._plan.document.place("career", key),
        )
        positions = {level: at for at, level in enumerate(levels)}
        for at, (level, row) in enumerate(self._rows.items()):
            positions.setdefault(str(id_of(level, row)), at)
            if isinstance(row, Branch) and row.identity:
                positions[row.identity] = at
        if isinstance(written, str):
            scopes = {level: Scope("level", {level: row}) for level, row in self._rows.items()}
            trees = {
                one: Amount(written, place, self._data, at).tree() for one, at in scopes.items()
            }
            named = {level: list(_names(tree, place)) for level, tree in trees.items()}
        else:
            tables = (written or {}).items()
            named = {
                k: list(map(str, one if isinstance(one, list) else [one])) for k, one in tables
            }
        for level, others in named.items():
            for name in (name for name in (level, *others) if name not in positions):
                message = (
                    f"'{key}' of level {level} names '{name}', which is no level of the career"
                )
                raise place.error(message, suggest(name, levels))
            links[positions[level], [positions[name] for name in others]] = True
        return links

    def _last_to_open(self) -> int:
        """It refuses a graph with a level that never opens."""
        last, cleared = 0, np.zeros((1, len(self._rows)), np.bool_)
        while (opened := self.opened(cleared)).any():
            last, cleared = int(np.flatnonzero(opened)[-1]), cleared | opened
        if shut := [level for level, done in zip(self._rows, cleared[0], strict=True) if not done]:
            key = "unlocks" if self._any.any() else "after"
            message = f"these levels can never open, as they wait for each other: {some(shut)}"
            raise self._plan.document.error(("career", key), message)
        return last


def _names(tree: Tree, place: Place) -> Iterator[str]:
    """An id, a level's resource, or a list of either. A null or an empty text is none."""
    if isinstance(tree, Value):
        if tree.value is None:
            raise place.error(f"{tree.address} is unknown: {tree.reason}")
        is_whole = isinstance(tree.value, float) and tree.value.is_integer()  # as JSON has them
        yield from filter(None, [str(int(tree.value) if is_whole else tree.value)])
    elif tree and tree.kind == "array":
        for child in tree.children.values():
            yield from _names(child, place)
    elif tree:
        yield tree.identity or tree.address
