"""C#'s literals, tables and plain arithmetic. Any other expression becomes an `unread` node."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from balance_lab.errors import BalanceLabError
from balance_lab.formats.csharp.syntax import Part, Syntax, child, parts
from balance_lab.formats.csharp.type_names import FRACTIONAL, RANGES, VECTORS, CSharpType, read_type
from balance_lab.formats.gdscript.literals import read_string
from balance_lab.formats.gdscript.nodes import Node

TYPE_MARK = "@"  # before a name that is looked up past the variables: `Rarity Rarity = Rarity.Epic`
_OPERATORS = ("+", "-", "*", "/", "%", "<<", "|", "&")  # which mean the same in GDScript
_CREATIONS = ("object_creation_expression", "implicit_object_creation_expression")
_ARRAYS = ("array_creation_expression", "implicit_array_creation_expression")
_NUMBERS = ("integer_literal", "real_literal")


@dataclass
class Shape:
    """What `new` can give a class of the same file: its members, and its constructors."""

    members: dict[str, CSharpType] = field(default_factory=dict)
    constructors: list[dict[str, CSharpType]] = field(default_factory=list)


class Values:
    """A translator of the expressions of one file."""

    def __init__(self, syntax: Syntax, shapes: Mapping[str, Shape]) -> None:
        self._syntax, self._shapes, self._node = syntax, shapes, syntax.node
        self.number_types: dict[int, str] = {}  # that each literal must have, by its offset
        self.arguments: Mapping[str, Node] = {}  # of the constructor that is being read
        self.made_objects = 0  # which are read as dictionaries

    def unread(self, part: Part, why: str = "") -> Node:
        text = " ".join(self._syntax.text(part)[:200].split())[:60]
        return self._node(part, "unread", why or f"C# is not run, so `{text}` is not worked out")

    def read(self, part: Part, wanted: CSharpType) -> Node:
        syntax, kind, inner = self._syntax, part.type, parts(part)
        wanted = wanted.item() if wanted.name == "?" else wanted
        text = syntax.text(part) if len(inner) < 2 or kind.endswith("literal") else ""
        if kind in _NUMBERS or (text[:1] == "-" and inner and inner[0].type in _NUMBERS):
            return self._number(part, wanted)
        if kind in ("boolean_literal", "null_literal"):
            return self._node(part, "literal", {"true": True, "false": False}.get(text))
        if kind in ("string_literal", "verbatim_string_literal"):
            return self._string(part, text)
        if kind == "identifier":
            return self.arguments.get(text) or self._node(part, "name", text.removeprefix("@"))
        if kind == "member_access_expression":
            return self._member(part)
        if kind == "parenthesized_expression":
            return self.read(inner[0], wanted)
        if kind == "prefix_unary_expression" and text[0] in "+-":
            return self._node(part, "unary", text[0], self.read(inner[0], CSharpType()))
        if (sign := syntax.text(child(part, "operator"))) in _OPERATORS and len(inner) == 2:
            return self._node(part, "binary", sign, *(self.read(x, CSharpType()) for x in inner))
        if kind == "cast_expression":
            return self._cast(part, syntax.text(inner[0]), inner[1])
        if kind in (*_CREATIONS, *_ARRAYS):
            written = read_type(syntax, child(part, "type"))
            return self._creation(part, written if written.name else wanted)
        if kind in ("initializer_expression", "collection_expression"):
            return self._table(part, inner, wanted)
        if kind == "tuple_expression":
            labels = [label or f"Item{n}" for n, label in enumerate(wanted.labels, 1)]
            return self._object(part, inner, dict(zip(labels, wanted.items, strict=False)), [], {})
        return self.unread(part)

    def _number(self, part: Part, wanted: CSharpType) -> Node:
        text = "".join(self._syntax.text(part).lower().replace("_", "").split())
        base = 16 if "x" in text else 2 if "b" in text else 10
        value: int | float
        try:
            if base == 10 and re.search("[.efdm]", text):
                value = float(text.rstrip("fdm"))
                own = {"f": "float", "m": "decimal"}.get(text[-1], "double")
            else:
                value = int(text.rstrip("ul")[:80], base)
                own = wanted.name if wanted.name in (*FRACTIONAL, *RANGES, "long") else "int"
                own = "long" if own == "int" and text[-1] in "ul" else own
        except ValueError:
            return self.unread(part)
        if isinstance(value, int) and abs(value) >= 2**63:
            return self.unread(part, f"{text[:40]} does not fit in a 64-bit int")
        self.number_types[part.start_byte] = own
        return self._node(part, "literal", float(value) if own in FRACTIONAL else value)

    def _string(self, part: Part, text: str) -> Node:
        if text[0] == "@":
            return self._node(part, "literal", text[2:-1].replace('""', '"'))
        try:
            if text.endswith('"') and "\\U" not in text and not text.startswith('"""'):
                return self._node(part, "literal", read_string(text))
        except BalanceLabError:  # an escape that only C# has
            pass
        return self.unread(part)

    def _member(self, part: Part) -> Node:
        holder, name = child(part, "expression"), self._syntax.name(part)
        first = self._syntax.text(holder) if holder and not holder.named_child_count else ""
        if first == "Colors" or first in VECTORS:
            constant = re.sub("(?<=[a-z])(?=[A-Z])", "_", name).upper()
            kind = self._node(part, "name", VECTORS.get(first, "Color"))
            return self._node(part, "attribute", constant, kind)
        if holder and holder.type == "identifier" and first not in self.arguments:
            return self._node(
                part, "attribute", name, self._node(holder, "name", TYPE_MARK + first)
            )
        if holder and holder.type == "member_access_expression":
            return self._node(part, "attribute", name, self._member(holder))
        return self.unread(part)

    def _cast(self, part: Part, name: str, operand: Part) -> Node:
        value = self.read(operand, CSharpType(name if name in FRACTIONAL else ""))
        if name in FRACTIONAL:
            return self._node(part, "cast", "float", value)
        # Arithmetic in float32 may fall on the other side of a whole number.
        is_exact = name in ("int", "long") and value.kind in ("literal", "name", "attribute")
        return self._node(part, "cast", "int", value) if is_exact else self.unread(part)

    def _creation(self, part: Part, made: CSharpType) -> Node:
        arguments = [one for given in parts(part, "argument_list") for one in parts(given)]
        braces = parts(part, "initializer_expression")
        entries = parts(braces[0]) if braces else []
        is_named = any(child(one, "name") for one in arguments)
        if made.name in VECTORS and arguments and not (entries or is_named):
            number = CSharpType("int" if made.name.endswith("I") else "float")
            numbers = (self.read(parts(one)[-1], number) for one in arguments)
            return self._node(part, "call", VECTORS[made.name], *numbers)
        if part.type in _ARRAYS:
            return self._table(part, entries, made) if braces else self.unread(part)
        if made.is_list or made.is_map:
            return self.unread(part) if arguments else self._table(part, entries, made)
        shape = self._shapes.get(made.name.rpartition(".")[2])
        if made.name in VECTORS or not (entries or (shape and arguments)):
            return self.unread(part)
        known = shape.constructors if shape else []
        fitting = [one for one in known if len(one) >= len(arguments)]
        parameters = fitting[0] if len(fitting) == 1 else {}
        return self._object(part, arguments, parameters, entries, shape.members if shape else {})

    def _object(
        self,
        part: Part,
        arguments: list[Part],
        parameters: Mapping[str, CSharpType],
        entries: list[Part],
        members: Mapping[str, CSharpType],
    ) -> Node:
        """What `new` is given, by the names of its parameters where they are known."""
        self.made_objects += 1
        names, pairs = list(parameters), []
        for index, argument in enumerate(arguments):
            name = self._syntax.name(argument) or next(iter(names[index:]), "")
            value = self.read(parts(argument)[-1], parameters.get(name, CSharpType()))
            pairs += [self._node(argument, "literal", name or index), value]
        for entry in entries:
            left, right = child(entry, "left"), child(entry, "right")
            if not (left and right and left.type == "identifier"):
                return self.unread(part)
            name = self._syntax.text(left)
            value = self.read(right, members.get(name, CSharpType()))
            pairs += [self._node(left, "literal", name), value]
        return self._node(part, "dictionary", None, *pairs)

    def _table(self, part: Part, entries: list[Part], made: CSharpType) -> Node:
        entries = [_unwrapped(one) for one in entries]
        if not made.is_map:
            if any(one.type in ("spread_element", "assignment_expression") for one in entries):
                return self.unread(part)
            return self._node(part, "array", None, *(self.read(x, made.item()) for x in entries))
        pairs = []
        for entry in entries:
            pair = parts(entry)
            if entry.type == "assignment_expression":  # ["key"] = value
                pair = [*(parts(one)[-1] for one in parts(pair[0], "argument")), pair[-1]]
            elif entry.type != "initializer_expression":
                return self.unread(part)
            if len(pair) != 2:
                return self.unread(part)
            pairs += [self.read(one, made.item(index)) for index, one in enumerate(pair)]
        return self._node(part, "dictionary", None, *pairs)


def _unwrapped(entry: Part) -> Part:
    while entry.type in ("collection_element", "expression_element"):
        entry = parts(entry)[0]
    return entry


def spell(value: bool | int | float | str, old: str, number_type: str) -> str:
    """C# for a new value, spelled like the literal that it replaces."""
    if isinstance(value, bool | str):
        return re.sub("[\x85\u2028\u2029]", _escape, json.dumps(value, ensure_ascii=False))
    if number_type in FRACTIONAL:
        is_bare = float(value).is_integer() and abs(value) < 2**31 and not re.search("[.eE]", old)
        suffix = old[-1] if old[-1] in "fFdDmM" and "x" not in old.lower() else ""
        if is_bare:
            return f"{int(value)}{suffix}"
        return f"{float(value)!r}{suffix or FRACTIONAL[number_type]}"
    low, high = RANGES.get(number_type, (value, value))
    if not low <= value <= high:
        raise BalanceLabError(f"{value} does not fit in a C# {number_type}")
    return f"{value}{old[len(old.rstrip('uUlL')) :]}"


def _escape(character: re.Match[str]) -> str:
    return f"\\u{ord(character[0]):04x}"
