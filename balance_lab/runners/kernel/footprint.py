"""All the game's numbers that a model's run could read.

Compiled code has no way to the game but the fields of the game's record and the references in its
own state. So what cannot be reached from those cannot change a run, whatever its seed.
"""

import ctypes
import hashlib
from collections.abc import Collection, Iterator

from balance_lab.model import Data
from balance_lab.model.layout import layout_of
from balance_lab.model.lists import Items
from balance_lab.model.memory import WORD, Inline, Kind, Number, View


def footprint(game: Data, run: View, names_used: Collection[str]) -> bytes:
    """A digest of a starting state and of what it leads to. A table no code names is left out."""
    unnamed = {
        game._address + WORD * field.offset
        for name, field in layout_of(type(game)).fields.items()
        if name not in names_used and not isinstance(field.kind, Number)
    }
    digest, records = hashlib.sha256(), [run, game]
    # A model can tell whether two references are the same, so each record counts by its number.
    numbers = {record._address: number for number, record in enumerate(records)}
    for record in records:
        digest.update(repr(str(record) if isinstance(record, Data) else "").encode())
        for kind, address in _words(record):
            word = ctypes.c_int64.from_address(address).value
            if address in unnamed:
                continue
            if word and not isinstance(kind, Number):
                if word not in numbers:
                    numbers[word] = len(records)
                    records.append(kind.target._at(word))
                word = numbers[word]
            digest.update(b"%d," % word)
    return digest.digest()


def _words(record: View) -> Iterator[tuple[Kind, int]]:
    """The kind and address of each number and reference, but for the pointer to its name."""
    fields = layout_of(type(record)).fields
    places = [
        (field.kind, record._address + WORD * field.offset)
        for name, field in fields.items()
        if name != "_name"
    ]
    if isinstance(record, Items):
        places += [(record._item, record._item_address(index)) for index in range(len(record))]
    for kind, address in places:
        if isinstance(kind, Inline):
            yield from _words(kind.target._at(address))
        else:
            yield kind, address
