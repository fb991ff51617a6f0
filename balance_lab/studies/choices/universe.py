"""The options that a game seems to have, though no run was offered them."""

from collections.abc import Collection, Iterator, Mapping

from balance_lab.gamedata.data import GameData
from balance_lab.gamedata.value import Branch, Value
from balance_lab.learning.players import Option, Players


def learned_options(players: Players | None) -> set[Option]:
    each = players.each if players else ()
    return {(of, name) for one in each for of, scorer in one.items() for name in scorer.names}


def missing_rows(data: GameData, offered: Collection[Option]) -> Iterator[Option]:
    """Of each catalog that gives a decision most of its options, the rows that no decision has."""
    names: dict[str, set[str]] = {}
    for decision, name in offered:
        if not name.lstrip("-").replace(".", "", 1).isdigit():  # a bid of 2 is not row 2
            names.setdefault(decision, set()).add(name)
    known = {name for _, name in offered}
    for rows in data.catalogs.values():
        fits = [
            (len(own.intersection(naming)), decision, naming)
            for naming in _namings(rows)
            for decision, own in names.items()
            if len(own.intersection(naming)) >= max(2, len(own) / 2)
        ]
        if fits:
            _, decision, naming = max(fits, key=lambda fit: fit[0])
            yield from ((decision, name) for name in naming if name not in known)


def _namings(rows: Mapping[str, Branch]) -> Iterator[list[str]]:
    """The rows' ids, then each field whose text is different in every row."""
    yield list(rows)
    for key in next(iter(rows.values())).children if rows else ():
        cells = (row.children.get(key) for row in rows.values())
        texts = [one.value for one in cells if isinstance(one, Value)]
        names = list(dict.fromkeys(text for text in texts if isinstance(text, str)))
        if len(names) == len(rows):
            yield names
