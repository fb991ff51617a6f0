"""gdtoolkit's grammar, with its ladder of operators replaced by one flat chain.

The ladder serves a formatter: it rejects `x ** -y` and `a < b == c`, and does not always group as
Godot does. Here it only finds operands and operators; `expressions` gives them their precedence.
The other changes admit layouts that Godot allows and gdtoolkit does not.
"""

import functools
from collections.abc import Iterator
from importlib import resources
from typing import Any

from gdtoolkit.parser.gdscript_indenter import GDScriptIndenter
from lark import Lark, Token, Tree
from lark.exceptions import LarkError, UnexpectedCharacters, UnexpectedToken
from lark.indenter import DedentError

from balance_lab.cache import cache_dir
from balance_lab.errors import BalanceLabError
from balance_lab.formats.gdscript.nodes import MAX_DEPTH

_CHANGES = r"""
%override ?type_cast: chain
%override ?test_expr: chain
!?chain: _prefix* call_expr (_infix _prefix* call_expr | ("as" | "is" ["not"]) TYPE_HINT)*
!_prefix: "-" | "+" | "~" | "!" | "not" | "await"
!_infix: "if" | "else" | "or" | "||" | "and" | "&&" | "in" | "not" "in" | _comp_op
       | "|" | "^" | "&" | "<<" | ">>" | "+" | "-" | "*" | "/" | "%" | "**"
%override _plus_atom: atom
%override eq_dict_element: (NAME | GET | SET | string) "=" type_cast
%extend ?atom: GET | SET
%override HEX.2: /-?0[xX][a-fA-F0-9][a-fA-F0-9_]*/
%override BIN.2: /-?0[bB][01][01_]*/
%override NUMBER: /[+-]?[0-9][0-9_]*(\.(?!\.)[0-9_]*)?([eE][+-]?[0-9][0-9_]*)?/
                | /\.[0-9][0-9_]*([eE][+-]?[0-9][0-9_]*)?/
%override REGULAR_STRING: /"(?!"")(?:[^"\\]|\\.)*"|'(?!'')(?:[^'\\]|\\.)*'/s
%override REGULAR_RSTRING.1: /r"(?!"")(?:[^"\\]|\\.)*"|r'(?!'')(?:[^'\\]|\\.)*'/s
%override LINE_CONT: /\\[\t \f]*\r?\n(?:(?:[\t \r]*+(?:#[^\n]*+)?\n)++(?=[\t ]*+\S))?/
%override _match_body: _NL _INDENT (match_branch | "pass" _NL | annotation [_NL])+ _DEDENT
%extend ?call_pattern: NAME "(" ")" -> standalone_call
%extend !?bitw_not_pattern: attr_pattern ("**" attr_pattern)+
_SEMICOLONS: /;[\t ;]*/
_ended_in_func: annotation* single_func_stmt _SEMICOLONS
%override _simple_func_stmt: _ended_in_func* annotation* single_func_stmt | _ended_in_func+
%extend _func_stmt: _ended_in_func+ annotation* compound_func_stmt | _SEMICOLONS _NL
_ended_in_class: annotation* single_class_stmt _SEMICOLONS
%override _simple_class_stmt: _ended_in_class* annotation* single_class_stmt | _ended_in_class+
%extend _class_stmt: _ended_in_class+ annotation* compound_class_stmt | _SEMICOLONS _NL
%extend ?single_class_stmt: abstract_func_def
%override ?compound_class_stmt: class_def | property_body_def | func_def | static_func_def
static_func_def: "static" func_def
%override TYPE_HINT: TYPE [/[ \t]*\[[ \t]*/ TYPE [/[ \t]*,[ \t]*/ TYPE] /[ \t]*\]/]
"""
_ENDS_OF_LAMBDA = ("_NL", "COMMA", "RPAR", "RSQB", "RBRACE")


class _Indenter(GDScriptIndenter):  # type: ignore[misc]
    """gdtoolkit's indenter, with a limit on depth and with one-line lambdas that branch."""

    def process(self, stream: Iterator[Token]) -> Iterator[Token]:
        previous = ""
        open_lambdas: list[int] = []  # bracket levels of lambdas like `f(func(): if a: b())`
        for token in super().process(stream):
            if self.paren_level + len(self.indent_level) > MAX_DEPTH:
                raise too_deep(token.line)
            if previous == "COLON" and token.type in ("IF", "FOR", "WHILE") and self.paren_level:
                open_lambdas.append(self.paren_level)
            elif open_lambdas[-1:] == [self.paren_level] and token.type in _ENDS_OF_LAMBDA:
                open_lambdas.pop()
                if token.type != "_NL":  # the grammar wants that statement to end its line
                    yield Token.new_borrow_pos("_NL", "", token)
            previous = token.type
            yield token


def too_deep(line: int | None) -> BalanceLabError:
    return BalanceLabError(f"the code is nested more than {MAX_DEPTH} levels deep", line=line)


@functools.cache
def _parser() -> Lark:
    grammar = (resources.files("gdtoolkit.parser") / "gdscript.lark").read_text(encoding="utf-8")
    try:
        cache: str | bool = str(cache_dir("gdscript") / "grammar")
    except OSError:
        cache = False
    return Lark(
        grammar + _CHANGES,
        parser="lalr",
        postlex=_Indenter(),
        propagate_positions=True,
        maybe_placeholders=False,
        regex=True,
        cache=cache,
    )


def parse(text: str) -> Tree[Any]:
    # A space in place of the byte order mark keeps every offset.
    source = (" " + text[1:] if text.startswith("\ufeff") else text) + "\n"
    line = None
    try:
        return _parser().parse(source)
    except UnexpectedToken as error:
        layout = {"_NL": "end of line", "_INDENT": "indentation", "$END": "end of file"}
        layout["_DEDENT"] = "end of block"
        cause = f"unexpected {layout.get(error.token.type) or repr(str(error.token)[:40])}"
        line = error.token.line
    except UnexpectedCharacters as error:
        cause, line = f"unexpected {error.char!r}", error.line
    except DedentError:
        cause = "a line's indentation matches no block above it"
    except (LarkError, AssertionError, IndexError):  # the indenter's, on a stray bracket
        cause = "its brackets or indentation do not match"
    raise BalanceLabError(
        f"cannot read this GDScript: {cause}",
        line=line,
        hint="Open the script in Godot 4 to see whether it has a syntax error.",
    )
