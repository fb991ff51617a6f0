"""Keeps names from a game as text in generated TOML, Markdown and GDScript."""

import re
import textwrap

WIDTH = 100


def one_line(text: str, limit: int | None = None) -> str:
    """With line ends, and all else that cannot be seen, spelt out. It is safe in a comment."""
    shown = "".join(one if one.isprintable() else ascii(one)[1:-1] for one in text)
    return shown if limit is None or len(shown) <= limit else shown[: limit - 3] + "..."


def comment(text: str) -> list[str]:
    """Lines of a TOML or GDScript comment."""
    lines = textwrap.wrap(one_line(text), WIDTH - 2, break_long_words=False, break_on_hyphens=False)
    return [f"# {line}" for line in lines]


def toml_string(text: str) -> str:
    text = text.replace("\\", "\\\\").replace('"', '\\"')
    return '"' + "".join(one if one.isprintable() else f"\\U{ord(one):08X}" for one in text) + '"'


def toml_key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else toml_string(name)


def toml_list(key: str, items: list[str]) -> list[str]:
    line = f"{key} = [{', '.join(map(toml_string, items))}]"
    if len(line) <= WIDTH:
        return [line]
    return [f"{key} = [", *(f"    {toml_string(item)}," for item in items), "]"]


def toml_sources(sources: list[str]) -> list[str]:
    return toml_list("from", sources) if sources[1:] else [f"from = {toml_string(sources[0])}"]


def code_span(text: str) -> str:
    """Markdown that shows the text as it is, inside a table's cell too."""
    text = one_line(text).replace("|", "\\|")
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"
