"""Seeded random GDScript. Parentheses are often left out, so that precedence decides."""

import random

from balance_lab.formulas.runtime.library import FUNCTIONS

HEADER = """extends RefCounted
const INTS: Array[int] = [3, -1, 40, 7]
const MIXED = [1, 2.5, -4, 0.1]
const BY_KEY = {0: 1.5, 2: 3, -3: 0.25, 7: 9}
const ROWS = [{"hp": 5, "rates": [0.5, 1.5]}, {"hp": 8, "rates": [2.0, 0.1, 7.0]}]
func f(a: int, b: int, x: float, y: float, u, v):
"""
_INTS = [0, 1, 2, 3, 5, 7, 10, -1, -2, -3, 12, 100, -250, 2**40 + 3]
_FLOATS = [0.0, 0.1, 0.5, 1.0, 1.15, 2.5, -0.5, -2.5, -7.3, 0.3, 12.75, 1e-6, 3e9]
# C libraries disagree on the last bit of the hyperbolic functions, which have their own test.
HYPERBOLIC = ("sinh", "cosh", "tanh", "asinh", "acosh", "atanh")
_FUNCTIONS = sorted(name for name in FUNCTIONS if "is_" not in name and name not in HYPERBOLIC)


class Writer:
    def __init__(self, seed):
        self.random = random.Random(seed)

    def arguments(self):
        pick = self.random.choice
        either = _INTS + _FLOATS
        return [*map(pick, (_INTS, _INTS, _FLOATS, _FLOATS, either, either))]

    def script(self):
        pick = self.random.choice
        if self.random.random() < 0.7:
            return (
                f"{HEADER}\treturn {pick([self.whole, self.number, self.number, self.test])(3)}\n"
            )
        lines = [f"var t{pick([' =', ': int =', ': float ='])} {self.number(1)}"]
        for _ in range(3):
            change = f"t {pick(['=', '+=', '-=', '*=', '/='])} {self.number(1)}"
            lines += pick(
                [
                    [change],
                    [f"if {self.test(1)}:", f"\t{change}", "else:", "\tt += 1"],
                    [f"for i in {pick(['3', 'range(7, a % 9, -2)', 'MIXED', 'BY_KEY'])}:",
                     f"\tif {self.test(1)}: {pick(['break', 'continue'])}", f"\t{change} + i"],
                    [f"match {pick('auvt')}:", "\t0, 1, 2.5, -2:", f"\t\t{change}",
                     "\tvar n when n > 2:", "\t\tt -= n"],
                ]
            )  # fmt: skip
        return HEADER + "".join(f"\t{line}\n" for line in [*lines, "return t"])

    def _fill(self, forms, depth):
        kinds = {"I": self.whole, "N": self.number, "B": self.test}
        first, *rest = self.random.choice(forms).split("$")
        text = first + "".join(kinds[part[0]](depth - 1) + part[1:] for part in rest)
        return f"({text})" if self.random.random() < 0.4 else text

    def whole(self, depth):
        if depth <= 0:
            return str(self.random.choice([*"aabb", self.random.choice(_INTS)]))
        forms = [f"$I {operator} $I" for operator in ("+", "-", "*", "/", "%", "&", "|", "^")]
        forms += ["$I ** 2", "2 ** $I", "-$I", "~$I", "absi($I) << 2", "absi($I) >> 1", "int($N)"]
        forms += ["roundi($N)", "int($B)", "INTS[$I % 5]", "ROWS[$I & 1].hp", "($N as int)"]
        return self._fill([*forms, "randi_range($I, 9)"], depth)

    def number(self, depth):
        if depth <= 0:
            return str(self.random.choice([*"abxyuv", self.random.choice(_FLOATS)]))
        if self.random.random() < 0.35:
            name = self.random.choice(_FUNCTIONS)
            count = len(FUNCTIONS[name][0].parameters)
            return self._fill([f"{name}({', '.join(['$N'] * count)})"], depth)
        forms = [f"$N {operator} $N" for operator in ("+", "-", "*", "/", "**")] * 2
        forms += ["$I", "-$N", "$N if $B else $N", "$N as float", "min($N, $N)", "max($N, $N, $N)"]
        forms += ["clamp($N, $N, $N)", "MIXED[$I % 4]", "BY_KEY.get($I, $N)", "[$N, $N][$I & 1]"]
        forms += ["ROWS[a & 1].rates[$I % 3]", "Vector2($N, $N).length()", "randf_range($N, $N)"]
        forms += ["(Vector3($N, x, y) * $N).normalized().x", "MIXED.pick_random()"]
        return self._fill(forms, depth)

    def test(self, depth):
        forms = [f"$N {operator} $N" for operator in ("<", "<=", "==", "!=", ">", ">=")]
        if depth > 0:
            forms += [
                "$B and $B",
                "$B or $B",
                "not $B",
                "!$N",
                "$I in INTS",
                "$N not in [1, 2.5, a]",
            ]
            forms += ["is_equal_approx($N, $N)", "is_zero_approx($N)", "u is int", "$N && $B"]
        return self._fill(forms, depth)
