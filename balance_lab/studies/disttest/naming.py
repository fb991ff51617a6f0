"""Works out what a table's rows are called by the code that draws from it."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePosixPath

from balance_lab.errors import BalanceLabError, suggest
from balance_lab.gamedata.data import GameData
from balance_lab.gamedata.value import Branch, Tree, Value
from balance_lab.gamedata.weighted_table import Entry, rows_of
from balance_lab.plan.distributions import Distribution
from balance_lab.studies.disttest.drawing import Draw

NOTHING = "null"


def label(draw: Draw) -> str:
    """One spelling for 3 and 3.0, as JSON data holds only floats."""
    if draw is None or isinstance(draw, bool):
        return NOTHING if draw is None else str(draw).lower()
    return str(int(draw) if isinstance(draw, float) and draw.is_integer() else draw)


def label_of(tree: Tree) -> str:
    if isinstance(tree, Value):
        return label(tree.value)
    return NOTHING if tree is None else tree.identity


def stem(name: str) -> str:
    is_file = name.startswith("res://") and "::" not in name
    return PurePosixPath(name).stem if is_file else name


def names_for(
    data: GameData, entries: Sequence[Entry], one: Distribution, seen: Mapping[str, int]
) -> list[str]:
    """By `names`, a field or a parallel list, or else by whatever explains the most draws."""
    names = one.names
    if isinstance(names, str) and "::" in names:
        listed = [label_of(row) for row in rows_of(data, names).values()]
        if len(listed) != len(entries):
            raise BalanceLabError(f"{names} has {len(listed)} names for {len(entries)} weights")
        return listed
    fields = _fields(entries)
    if names is not None:
        if names not in fields:
            message = f"not every row has the field '{names}'"
            raise BalanceLabError(message, hint=suggest(str(names), map(str, fields)))
        ways = [[label_of(tree) for tree in fields[names]]]
    else:
        ways = list(_ways(entries, fields, rows_are_outcomes=one.law == "uniform"))
    ways += [[stem(name) for name in way] for way in ways]
    explained = [sum(seen.get(name, 0) for name in set(way)) for way in ways]
    hint = "Give `names`: the field of a row that is drawn, or the address of a list."
    if not max(explained):
        message = f"no draw is a row of the table: they are such as {', '.join(list(seen)[:3])}"
        raise BalanceLabError(message, hint=hint)
    best = [way for way, count in zip(ways, explained, strict=True) if count == max(explained)]
    if any(_weights(entries, way, seen) != _weights(entries, best[0], seen) for way in best):
        message = "the draws could name the table's rows in more than one way"
        raise BalanceLabError(message, hint=hint)
    return best[0]


def aliases(entry: Entry, name: str) -> set[str]:
    """All that the plan's `hit` may call a row."""
    parts = entry.row.children.values() if isinstance(entry.row, Branch) else ()
    found = {name, stem(name)} | {stem(label_of(part)) for part in parts if _is_a_name(part)}
    found |= {part.label for part in (entry.row, *parts) if isinstance(part, Value)}
    return (found | {entry.key} if not entry.key.isdigit() else found) - {""}


def shown(entry: Entry, name: str) -> str:
    """A resource inside a file has a made-up id, so its first text says more."""
    if name != label_of(entry.row) or not isinstance(entry.row, Branch) or "::" not in name:
        return name
    texts = (part.value for part in entry.row.children.values() if isinstance(part, Value))
    return next((text for text in texts if isinstance(text, str) and text), name)


def _fields(entries: Sequence[Entry]) -> dict[str | int, list[Tree]]:
    rows = [entry.row.children if isinstance(entry.row, Branch) else {} for entry in entries]
    return {key: [row[key] for row in rows] for key in rows[0] if all(key in row for row in rows)}


def _ways(
    entries: Sequence[Entry], fields: Mapping[str | int, list[Tree]], rows_are_outcomes: bool
) -> Iterator[list[str]]:
    if rows_are_outcomes or all(isinstance(entry.row, Branch) for entry in entries):
        yield [label_of(entry.row) for entry in entries]
    yield [entry.key for entry in entries]
    for key, column in fields.items():
        if key == "id" or all(tree is None or _is_a_name(tree) for tree in column):
            yield [label_of(tree) for tree in column]


def _is_a_name(tree: Tree) -> bool:
    if isinstance(tree, Value):
        return isinstance(tree.value, str) or bool(tree.label)
    return tree is not None and bool(tree.identity)


def _weights(
    entries: Sequence[Entry], way: Sequence[str], seen: Mapping[str, int]
) -> dict[str, float]:
    totals: dict[str, float] = dict.fromkeys(seen, 0.0)
    for entry, name in zip(entries, way, strict=True):
        if name in totals:
            totals[name] += entry.weight
    return totals
