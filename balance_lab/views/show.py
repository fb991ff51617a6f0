"""All that the program asks of the views."""

from typing import Any

from rich.console import Console

from balance_lab.format import Fields
from balance_lab.views.present import present
from balance_lab.views.render.terminal import print_view


def show(result: Fields, console: Console) -> None:
    """Print the result of any command."""
    print_view(present(result), console)


def gate_files(result: Fields) -> dict[str, bytes]:
    """What `gate --out` saves beside its result, by file name."""
    from balance_lab.views.render.junit import junit_xml
    from balance_lab.views.render.markdown import markdown

    summary = markdown(present(result)).encode(errors="backslashreplace")
    return {"junit.xml": junit_xml(result), "summary.md": summary}


def curve_files(result: Fields) -> dict[str, bytes]:
    """What `curve --out` saves beside its result."""
    from balance_lab.views.present.curve import chart, remarks
    from balance_lab.views.render.html import svg

    found: Any = result
    notes = [*(f"What if {line}" for line in present(result).what_if), *remarks(found)]
    return {"curve.svg": svg(chart(found), notes).encode(errors="backslashreplace")}


def map_files(result: Fields) -> dict[str, bytes]:
    """What `gen-map --out` saves beside its result."""
    from balance_lab.views.present.gen_map import picture
    from balance_lab.views.render.html import tiles_svg

    found: Any = result
    return {"map.svg": tiles_svg(picture(found)).encode(errors="backslashreplace")}
