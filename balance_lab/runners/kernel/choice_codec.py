"""Turns a policy into words for a model's chooser, and the words of its log back into names."""

import ctypes
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from balance_lab.model import Table
from balance_lab.model.layout import layout_of, reachable_classes
from balance_lab.model.memory import WORD, Data, allocate
from balance_lab.runners.choosing import ANY_DECISION, COUNT, REPEATS, ChoiceLog, Policy, Rule
from balance_lab.runners.kernel.chooser import Chooser, PackedPolicy, PackedRule, Rows
from balance_lab.runners.kernel.options import VALUE, number_key, number_name
from balance_lab.runners.seeds import name_key

Packed = TypeVar("Packed", bound=Data)


class ChoiceCodec:
    """The policies of one batch, which last as long as it does."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._texts = {name_key(text): text for text in (*texts, VALUE, COUNT, REPEATS)}
        reachable_classes(Chooser)  # lays them out, as compiling does where nothing is cached
        self._blocks: list[object] = []
        self._packed: dict[Policy, int] = {}

    def address_of(self, policy: Policy) -> int:
        if policy not in self._packed:
            names = sorted(policy.rules, key=lambda name: name != ANY_DECISION)
            rules = [self._rule(name, policy.rules[name])._address for name in names]
            packed = self._record(PackedPolicy, rules=self._table(rules), logs=policy.logs)
            self._packed[policy] = packed._address
        return self._packed[policy]

    def log_of(self, chooser: Chooser) -> ChoiceLog:
        words = ctypes.string_at(chooser.log._item_address(0), 3 * WORD * len(chooser.log))
        kinds, keys, values = np.frombuffer(words, np.int64).reshape(-1, 3).T
        distinct, names = np.unique(keys, return_inverse=True)
        texts = [self._texts.get(key) or number_name(key) for key in distinct.tolist()]
        return ChoiceLog(
            kinds.astype(np.int8), names.astype(np.int32), values.copy().view(np.float64), texts
        )

    def _rule(self, decision: str, rule: Rule) -> PackedRule:
        return self._record(
            PackedRule,
            decision=name_key(decision),
            state=self._table([name_key(name) for name in rule.state]),
            scaling=self._table(rule.scaling, np.float64),
            hidden=self._table(rule.hidden, np.float64),
            units=self._table(rule.units, np.float64),
            terms=self._table(rule.terms, np.float64),
            names=self._rows(rule.names),
            numbers=self._rows(rule.numbers),
            gap=rule.gap,
            odds=rule.odds,
            banned=self._table([key for name in rule.banned for key in _keys(name)]),
        )

    def _rows(self, rows: Mapping[str, NDArray[np.float64]]) -> Rows:
        by_key = {key: row for name, row in rows.items() for key in _keys(name)}
        ordered = [by_key[key] for key in sorted(by_key)]
        return self._record(
            Rows,
            keys=self._table(sorted(by_key)),
            ends=self._table(np.cumsum([len(row) for row in ordered])),
            weights=self._table(np.concatenate([[], *ordered]), np.float64),
        )

    def _table(self, items: ArrayLike, dtype: type = np.int64) -> Table[Any]:
        words: NDArray[np.int64] = np.array(items, dtype).ravel().view(np.int64)
        block = np.concatenate([[len(words)], words])
        self._blocks.append(block)
        return Table._at(block.ctypes.data)

    def _record(self, cls: type[Packed], **values: object) -> Packed:
        layout = layout_of(cls)
        record = cls._at(allocate(layout.words, self._blocks))
        for name, value in values.items():
            layout.fields[name].fill(record._address, value)
        return record


def _keys(name: str) -> list[int]:
    """A name such as "3" may be a number or a row's id."""
    with suppress(ValueError, OverflowError):
        if abs(key := number_key(float(name))) < 2**63 and number_name(key) == name:
            return [name_key(name), key]
    return [name_key(name)]
