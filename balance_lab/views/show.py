"""All that the program asks of the views."""

import pkgutil
from collections.abc import Mapping
from typing import Any

from rich.console import Console

# Commands that share a view. Each other has the module of its own name.
VIEWS = {
    "set": "balance_lab.views.edits:show",
    "params import": "balance_lab.views.edits:show",
    "project pack": "balance_lab.views.archive:show",
    "project unpack": "balance_lab.views.archive:show",
    "project check": "balance_lab.views.archive:show",
    "bruteforce": "balance_lab.views.fix:show",
    "tune": "balance_lab.views.fix:show",
}


def show(result: Mapping[str, Any], console: Console) -> None:
    """Print the result of any command."""
    command = result["command"]
    module = command.replace(" ", "_").replace("-", "_")
    pkgutil.resolve_name(VIEWS.get(command, f"balance_lab.views.{module}:show"))(result, console)


def gate_files(result: Any) -> dict[str, bytes]:
    """What `gate --out` saves beside its result, by file name."""
    from balance_lab.views.gate_junit import junit_xml
    from balance_lab.views.gate_markdown import markdown_summary

    summary = markdown_summary(result).encode(errors="backslashreplace")
    return {"junit.xml": junit_xml(result), "summary.md": summary}
