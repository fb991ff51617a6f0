"""Turns gdtoolkit's parse tree into our own nodes."""

from collections.abc import Iterable
from typing import Any

from lark import Token

from balance_lab.errors import BalanceLabError
from balance_lab.formats.gdscript import grammar
from balance_lab.formats.gdscript.expressions import Piece, group
from balance_lab.formats.gdscript.literals import read_number, read_string
from balance_lab.formats.gdscript.nodes import ABSENT, MAX_DEPTH, Node

_WORDS = {"true": True, "false": False, "null": None}
_WRAPPERS = {"expr", "expr_stmt", "par_expr", "par_pattern", "pattern"}
_OPERANDS = {"NAME", "GET", "SET", "NUMBER", "HEX", "BIN"}
_BARE = {
    "break_stmt": "break",
    "continue_stmt": "continue",
    "wildcard_pattern": "wildcard",
    "etc_pattern": "rest",
}
_STATIC = Node("call", "static")


def lower(text: str) -> Node:
    try:
        script = _class(grammar.parse(text).children, "", (0, len(text), 1))
    except RecursionError:
        raise grammar.too_deep(None) from None
    level = [script]
    for _ in range(MAX_DEPTH):
        level = [child for node in level for child in node.children]
    if level:
        raise grammar.too_deep(level[0].line)
    return script


def _span(tree: Any) -> tuple[int, int, int]:
    place = tree if isinstance(tree, Token) else tree.meta
    start, line = getattr(place, "start_pos", 0) or 0, getattr(place, "line", 0) or 0
    return start, getattr(place, "end_pos", start) or start, line


def _make(kind: str, tree: Any, value: Any = None, children: Iterable[Node] = ()) -> Node:
    return Node(kind, value, tuple(children), *_span(tree))


def _rule(tree: Any) -> str:
    return str(tree.type if isinstance(tree, Token) else tree.data)


def _find(tree: Any, rule: str) -> Any:
    return next((child for child in tree.children if _rule(child) == rule), None)


def _items(children: list[Any]) -> list[Node]:
    return [_expression(child) for child in children if _rule(child) != "trailing_comma"]


def _type(tree: Any) -> Node:
    inferred = ":=" if _rule(tree).endswith("_inf") else ""
    return Node("type", "".join((_find(tree, "TYPE_HINT") or inferred).split()))


def _block(nodes: Iterable[Node]) -> Node:
    return Node("block", None, tuple(nodes))


def _class(statements: list[Any], name: str, span: tuple[int, int, int]) -> Node:
    extends = ABSENT
    members: list[Node] = []
    annotations: list[Node] = []
    for tree in statements:
        if _rule(tree).startswith("static_"):
            annotations.append(_STATIC)
            tree = tree.children[0]
        rule, parts = _rule(tree), tree.children
        if rule == "annotation":
            arguments = _items(parts[1].children) if parts[1:] else []
            annotations.append(_make("call", tree, str(parts[0]), arguments))
            continue
        if rule == "classname_stmt":
            name = str(parts[0])
        elif rule == "classname_extends_stmt":
            name, extends = str(parts[1]), _extends(tree, parts[3:])
        elif rule == "extends_stmt":
            extends = _extends(tree, parts)
        elif rule in ("class_var_stmt", "const_stmt"):
            members.append(_variable(parts[0], annotations))
        elif rule == "property_body_def":
            if not members or members[-1].kind != "var":
                raise BalanceLabError("a setter or getter has no variable", line=_span(tree)[2])
            members[-1] = _with_accessors(members[-1], parts)
        elif rule in ("func_def", "abstract_func_def"):
            members.append(_function("func", tree, annotations))
        elif rule == "enum_stmt":
            members.append(_enum(parts[0]))
        elif rule == "signal_stmt":
            members.append(_make("signal", tree, str(parts[0])))
        elif rule == "class_def":
            members.append(_class(parts[1:], str(parts[0]), _span(tree)))
        annotations = []
    return Node("class", name, (extends, *members), *span)


def _extends(tree: Any, parts: list[Any]) -> Node:
    path = _expression(parts[0]).value if _rule(parts[0]) == "string" else ""
    names = [Node("name", str(part)) for part in parts if _rule(part) == "NAME"]
    return _make("extends", tree, path, names)


def _variable(tree: Any, annotations: Iterable[Node] = ()) -> Node:
    if _rule(tree) == "func_arg_variadic":
        return _variable(tree.children[0], [Node("call", "variadic")])
    value = _find(tree, "expr")
    parts = (_type(tree), _expression(value) if value else ABSENT, _block(annotations))
    kind = "const" if _rule(tree).startswith("const") else "var"
    node = _make(kind, tree, str(tree.children[0]), (*parts, ABSENT, ABSENT))
    inline = _find(tree, "inline_property_body")
    return _with_accessors(node, inline.children) if inline else node


def _with_accessors(variable: Node, accessors: list[Any]) -> Node:
    parts = list(variable.children)
    for tree in accessors:
        is_setter = tree.children[0] == "set"
        if _rule(tree).startswith("property_delegate"):
            accessor = _make("name", tree, str(tree.children[-1]))
        else:
            names = [str(tree.children[1])] if is_setter else []
            blank = (parts[0], ABSENT, _block(()), ABSENT, ABSENT)
            parameters = _block(_make("var", tree, name, blank) for name in names)
            body = _statements(tree.children[1 + is_setter :])
            header = (parameters, Node("type", ""), body, _block(()))
            accessor = _make("func", tree, f"{variable.value}.{tree.children[0]}", header)
        parts[3 if is_setter else 4] = accessor
    return variable._replace(children=tuple(parts))


def _function(kind: str, tree: Any, annotations: Iterable[Node] = ()) -> Node:
    header = tree.children[0]
    arguments = _find(header, "func_args").children
    parameters = _block(_variable(one) for one in arguments if _rule(one) != "trailing_comma")
    parts = (parameters, _type(header), _statements(tree.children[1:]), _block(annotations))
    return _make(kind, tree, str(_find(header, "NAME") or ""), parts)


def _enum(tree: Any) -> Node:
    members = []
    for element in _find(tree, "enum_body").children:
        if _rule(element) == "enum_element":
            name, *given = element.children
            value = _expression(given[0]) if given else ABSENT
            parts = (Node("type", "int"), value, _block(()), ABSENT, ABSENT)
            members.append(_make("const", element, str(name), parts))
    return _make("enum", tree, str(_find(tree, "NAME") or ""), members)


def _statements(trees: list[Any]) -> Node:
    idle = ("annotation", "pass_stmt", "breakpoint_stmt", "property_custom_getter_args")
    return _block(_statement(tree) for tree in trees if _rule(tree) not in idle)


def _statement(tree: Any) -> Node:
    rule, parts = _rule(tree), tree.children
    if rule in ("func_var_stmt", "const_stmt"):
        return _variable(parts[0])
    if rule == "return_stmt":
        return _make("return", tree, None, _items(parts) or [ABSENT])
    if rule == "if_stmt":
        branches = []
        for branch in parts:
            tested = _rule(branch) != "else_branch"
            branches += [*_items(branch.children[:tested]), _statements(branch.children[tested:])]
        return _make("if", tree, None, branches if len(branches) % 2 else [*branches, _block(())])
    if rule == "while_stmt":
        return _make("while", tree, None, [_expression(parts[0]), _statements(parts[1:])])
    if rule in ("for_stmt", "for_stmt_typed"):
        over, *body = parts[1 + (rule == "for_stmt_typed") :]
        loop = [_type(tree), _expression(over), _statements(body)]
        return _make("for", tree, str(parts[0]), loop)
    if rule == "match_stmt":
        arms = [_arm(part) for part in parts[1:] if _rule(part) != "annotation"]
        return _make("match", tree, None, [_expression(parts[0]), *arms])
    return _expression(tree)


def _arm(tree: Any) -> Node:
    guarded = _rule(tree) == "guarded_match_branch"
    guard = _expression(tree.children[1]) if guarded else ABSENT
    patterns = _block(_alternatives(tree.children[0].children[0]))
    return _make("arm", tree, None, [patterns, guard, _statements(tree.children[1 + guarded :])])


def _alternatives(tree: Any) -> list[Node]:
    return _items(tree.children if _rule(tree) == "list_pattern" else [tree])


def _expression(tree: Any) -> Node:
    rule = _rule(tree)
    if isinstance(tree, Token):
        return _token(tree)
    parts = tree.children
    if rule in _WRAPPERS:
        return _expression(parts[0])
    if rule in _BARE:
        return _make(_BARE[rule], tree)
    if rule in ("string", "rstring"):
        return _token(parts[0])
    if rule in ("string_name", "node_path"):
        return _make(rule, tree, _expression(parts[0]).value)
    if rule in ("get_node", "unique_node_path"):
        words = "".join(tree.scan_values(lambda token: True))
        return _make("get_node", tree, f"${words}" if rule == "get_node" else words)
    if rule in ("array", "array_pattern"):
        return _make("array", tree, None, _items(parts))
    if rule in ("dict", "dict_pattern"):
        return _make("dictionary", tree, None, [node for part in parts for node in _entry(part)])
    if rule in ("getattr", "attr_pattern"):
        node = _expression(parts[0])
        start, _, line = _span(tree)
        for name in parts[2::2]:
            node = Node("attribute", str(name), (node,), start, _span(name)[1], line)
        return node
    if rule == "getattr_call":
        callee = _expression(parts[0])
        return _make("method", tree, callee.value, [*callee.children, *_items(parts[1:])])
    if rule == "standalone_call":
        return _make("call", tree, str(parts[0]), _items(parts[1:]))
    if rule == "call_pattern":
        return _make("call", tree, str(parts[0]), _alternatives(parts[1]))
    if rule == "subscr_expr":
        return _make("index", tree, None, _items(parts))
    if rule == "assnmnt_expr":
        return _make("assign", tree, str(parts[1]), _items(parts[::2]))
    if rule == "lambda":
        return _function("lambda", tree)
    if rule == "var_capture_pattern":
        return _make("bind", tree, str(parts[0]))
    return group(_piece(part) for part in parts)


def _piece(tree: Any) -> Piece:
    is_operand = not isinstance(tree, Token) or tree.type in _OPERANDS
    return Piece(_expression(tree) if is_operand else str(tree), *_span(tree))


def _entry(tree: Any) -> list[Node]:
    rule = _rule(tree)
    if rule == "trailing_comma":
        return []
    if rule == "eq_dict_element":
        key, value = tree.children
        name = str(key) if isinstance(key, Token) else _expression(key).value
        return [_make("string_name", key, name), _expression(value)]
    if rule in ("c_dict_element", "kv_pair_pattern"):
        return _items(tree.children)
    return [_expression(tree), _make("wildcard", tree)]


def _token(token: Token) -> Node:
    text = str(token)
    try:
        if token.type in ("NUMBER", "HEX", "BIN"):
            return _make("literal", token, read_number(text))
        if token.type.endswith("STRING"):
            return _make("literal", token, read_string(text))
    except BalanceLabError as error:
        error.line = token.line
        raise
    return _make("literal", token, _WORDS[text]) if text in _WORDS else _make("name", token, text)
