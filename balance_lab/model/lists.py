"""Lists in a model: a count, then the items. An index is checked, and may not be negative."""

from collections.abc import Callable, Iterator
from typing import Any, ClassVar, Generic, TypeVar

from balance_lab.jit import kernel
from balance_lab.model.declare import ModelError
from balance_lab.model.memory import WORD, Kind, View, move_words, read_only, zero_words

Item = TypeVar("Item")


def bad_index(label: str) -> str:
    return f"an index is outside {label}"


def full(label: str, capacity: int) -> str:
    return f"{label} is full: raise its capacity of {capacity}"


class Items(View, Generic[Item]):
    """What a Table and a Pool share. The layout makes a subclass for each field."""

    _count: int
    _item: ClassVar[Kind]
    _label: ClassVar[str]
    _capacity: ClassVar[int]
    _stride: ClassVar[int]  # words per item
    _header: ClassVar[int] = 1  # words before the first item

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, index: int) -> Item:
        item: Item = self._item.read(self._checked_address(index), f"an item of {self._label}")
        return item

    def __iter__(self) -> Iterator[Item]:
        index = 0
        while index < self._count:
            yield self[index]
            index += 1

    def __contains__(self, item: Item) -> bool:
        return self.find(item) >= 0

    @kernel
    def find(self, item: Item) -> int:
        """The index of the first such item, or -1."""
        for index in range(len(self)):
            if self[index] == item:
                return index
        return -1

    @kernel
    def _item_address(self, index: int) -> int:
        return self._address + WORD * (self._header + index * self._stride)

    def _checked_address(self, index: int) -> int:
        if not 0 <= index < self._count:
            raise ModelError(f"{bad_index(self._label)}: {index}, with {self._count} items")
        return self._item_address(index)


class Table(Items[Item]):
    """A list from the game: a catalog, an array, or the values of a dictionary."""

    _read_only = True

    def __setitem__(self, index: int, item: Item) -> None:
        raise ModelError(read_only(self._label))


def refuse_to_grow(pool: Any) -> None:
    raise ModelError(full(pool._label, pool._capacity))


class Pool(Items[Item]):
    """A list of records, numbers or game data that changes during a run. It keeps its order.

    Removing an item moves the later ones down, so do not hold on to a record across a removal.
    """

    def __setitem__(self, index: int, item: Item) -> None:
        self._item.write(self._checked_address(index), f"an item of {self._label}", item)

    @kernel
    def add(self) -> Item:
        """Add a zeroed record at the end, and return it."""
        index = self._grow()
        zero_words(self._item_address(index), self._stride)
        return self[index]

    @kernel
    def append(self, item: Item) -> None:
        """Add a number or a piece of game data at the end."""
        index = self._grow()
        self[index] = item

    @kernel
    def pop(self) -> Item:
        """Remove the last item and return it."""
        item = self[self._count - 1]
        self._count -= 1
        return item

    @kernel
    def remove_at(self, index: int) -> None:
        self[index]  # checks the index
        self._count -= 1
        if index < self._count:
            later = (self._count - index) * self._stride
            move_words(self._item_address(index), self._item_address(index + 1), later)

    @kernel
    def remove_if(self, is_gone: Callable[[Item], bool]) -> None:
        """Remove every item for which a `@kernel` function is true."""
        kept = 0
        for item in self:  # most calls remove nothing, and end with this loop
            if is_gone(item):
                break
            kept += 1
        else:
            return
        for index in range(kept + 1, self._count):
            if not is_gone(self[index]):
                move_words(self._item_address(kept), self._item_address(index), self._stride)
                kept += 1
        self._count = kept

    @kernel
    def clear(self) -> None:
        self._count = 0

    @kernel
    def _grow(self) -> int:
        if self._count >= self._capacity:
            refuse_to_grow(self)
        self._count += 1
        return self._count - 1
