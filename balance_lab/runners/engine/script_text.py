"""Finds things in GDScript's text. Unlike a parser it is quick, and takes any script."""

import re

_STRING_OR_COMMENT = re.compile(
    rb"""#[^\r\n]*|(?P<quote>"{3}|'{3}|["'])(?P<text>(?:\\.|[^\\])*?)(?P=quote)""", re.DOTALL
)
_BLANK = bytes(byte if byte in b"\r\n" else ord(" ") for byte in range(256))
# Read from right to left. A chain may go on from the line above, before a dot.
_NAME_OR_STRING = re.compile(rb"""[\w$%/&^\x80-\xff]+|" *"|' *'|\.(?:\s*\\?\s*)""")
_KEYWORD = re.compile(rb"(?:if|elif|else|while|when|match|not|and|or|in|return|await)\b")


def code_of(script: bytes) -> bytes:
    """With spaces in place of comments and of what is in strings, so that offsets still hold."""

    def blank(found: re.Match[bytes]) -> bytes:
        quote = found["quote"]
        return quote + found["text"].translate(_BLANK) + quote if quote else b" " * len(found[0])

    return _STRING_OR_COMMENT.sub(blank, script)


def line_at(script: bytes, offset: int) -> int:
    return script.count(b"\n", 0, offset) + 1


def end_of_brackets(code: bytes, start: int) -> int:
    """The offset just past the bracket that matches the one at `start`, also in reversed code."""
    depth = 0
    for offset in range(start, len(code)):
        depth += (code[offset] in b"([{") - (code[offset] in b")]}")
        if not depth:
            return offset + 1
    return len(code)


def start_of_receiver(code: bytes, dot: int) -> int:
    """Where the expression begins whose member is named after the dot at that offset."""
    backwards, length = code[: dot + 1][::-1], 0
    while length < len(backwards):
        if backwards[length] in b")]":
            length = end_of_brackets(backwards, length)
        elif part := _NAME_OR_STRING.match(backwards, length):
            length = part.end()
        else:
            break
    start = dot + 1 - length
    keyword = _KEYWORD.match(code, start)  # as in `if(x).y`
    return keyword.end() if keyword else start
