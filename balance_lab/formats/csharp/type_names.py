"""C#'s types, and what Godot makes of them."""

from typing import NamedTuple

from balance_lab.formats.csharp.syntax import Part, Syntax, child, parts

# The ends of those that a designer's number may well pass.
RANGES = {
    "byte": (0, 255), "sbyte": (-128, 127), "short": (-(2**15), 2**15 - 1),
    "ushort": (0, 2**16 - 1), "int": (-(2**31), 2**31 - 1), "uint": (0, 2**32 - 1),
    "ulong": (0, 2**63 - 1),
}  # fmt: skip
FRACTIONAL = {"float": "f", "double": "", "decimal": "m"}  # with the suffix of their literals
VECTORS = {name: name for name in ("Vector2", "Vector3", "Vector4", "Rect2", "Color")}
VECTORS |= {f"{name}I": f"{name}i" for name in ("Vector2", "Vector3", "Vector4", "Rect2")}
_PLAIN = dict.fromkeys((*RANGES, "long"), "int") | dict.fromkeys(FRACTIONAL, "float") | VECTORS
_PLAIN |= {"string": "String", "object": "Variant", "": "Variant"}
_PACKED = {
    "byte": "Byte", "int": "Int32", "long": "Int64", "float": "Float32", "double": "Float64",
    "string": "String", "Vector2": "Vector2", "Vector3": "Vector3", "Color": "Color",
}  # fmt: skip
_LISTS = ("[]", "Array", "List", "IList", "IReadOnlyList", "IEnumerable", "IReadOnlyCollection")
_MAPS = ("Dictionary", "IDictionary", "IReadOnlyDictionary")
_ALIASES = {"Int32": "int", "Int64": "long", "Single": "float", "Double": "double"}


class CSharpType(NamedTuple):
    """A type as it is written. An array's name is `[]`, a tuple's `()`, and an unknown one's ""."""

    name: str = ""
    items: tuple["CSharpType", ...] = ()
    labels: tuple[str, ...] = ()  # of a tuple's items

    @property
    def is_list(self) -> bool:
        return self.name in _LISTS

    @property
    def is_map(self) -> bool:
        return self.name in _MAPS

    def item(self, index: int = 0) -> "CSharpType":
        return self.items[index] if index < len(self.items) else CSharpType()

    def in_gdscript(self, is_item: bool = False) -> str:
        if self.name == "[]" and self.item().name in _PACKED:
            return f"Packed{_PACKED[self.item().name]}Array"
        if self.is_list or self.is_map:
            name = "Array" if self.is_list else "Dictionary"
            items = ",".join(one.in_gdscript(is_item=True) for one in self.items if not is_item)
            return f"{name}[{items}]" if items else name
        return "Variant" if self.name in ("()", "?") else _PLAIN.get(self.name, self.name)


def read_type(syntax: Syntax, part: Part | None) -> CSharpType:
    if part is None:
        return CSharpType()
    if part.type == "array_type":
        made = read_type(syntax, child(part, "type"))
        for _ in range(1 + min(syntax.text(child(part, "rank")).count(","), 8)):
            made = CSharpType("[]", (made,))
        return made
    if part.type == "nullable_type":
        inner = read_type(syntax, child(part, "type"))
        return CSharpType("?", (inner,)) if inner.name in (*_PLAIN, "bool") else inner
    if part.type == "tuple_type":
        items = tuple(read_type(syntax, child(one, "type")) for one in parts(part))
        return CSharpType("()", items, tuple(map(syntax.name, parts(part))))
    if part.type == "generic_name":
        name, arguments = parts(part)
        items = tuple(read_type(syntax, one) for one in parts(arguments))
        return CSharpType(syntax.text(name), items)
    if part.type in ("qualified_name", "alias_qualified_name"):
        last, before = read_type(syntax, child(part, "name")), syntax.text(child(part, "qualifier"))
        before = before.removeprefix("global::")
        if before in ("", "Godot", "Godot.Collections") or before.partition(".")[0] == "System":
            return last
        return last._replace(name=f"{before.removeprefix('Godot.')}.{last.name}")
    return CSharpType(_ALIASES.get(syntax.text(part), syntax.text(part)))
