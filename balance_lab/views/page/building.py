"""`report`: reads the results in a folder, puts them in order, and writes the page."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NotRequired, TypedDict

from balance_lab.errors import BalanceLabError
from balance_lab.files import write_atomically
from balance_lab.lab.documents import Header
from balance_lab.results.folder import SavedFile, read_folder
from balance_lab.views.page import careers, choices, common, fixes, generated, matrix, trust, tuning
from balance_lab.views.page.answer import answer_of, mixed_versions, outdated
from balance_lab.views.page.blocks import Content, Section
from balance_lab.views.page.rendering import draw, render
from balance_lab.views.page.source import Source

REPORT_NAME = "report.html"

# By the stem of each command's schema, in the order in which findings of one tone are told.
_BUILDERS: dict[str, Callable[[Any], Content]] = {
    "gate": trust.gate,
    "simulate": matrix.simulate,
    "mode": matrix.simulate,
    "calibrate": trust.calibrate,
    "career": careers.career,
    "population": careers.population,
    "matchups": choices.matchups,
    "disttest": generated.disttest,
    "tune": fixes.fix,
    "bruteforce": fixes.fix,
    "sweep": tuning.sweep,
    "recommend": tuning.recommend,
    "compare": tuning.compare,
    "diff": trust.diff,
    "ablate": choices.ablate,
    "drift": choices.drift,
    "gen_level": generated.gen_level,
    "gen_dungeon": generated.gen_dungeon,
}


class ReportSource(TypedDict):
    """`no_section` is a sound result of a command that the page does not show."""

    file: str
    status: Literal["shown", "no_section", "damaged", "newer", "failed"]
    reason: NotRequired[str]


class ReportResult(Header):
    file: str
    answer: str  # the page's first sentence
    sections: list[str]
    sources: list[ReportSource]
    mixed_games: bool  # whether the sources are of more than one version of the game or model


@dataclass
class _Sorted:
    shown: list[Source]
    listed: list[ReportSource]


def report(folder: str | Path) -> ReportResult:
    """Write FOLDER/report.html from the results that were saved there."""
    folder = Path(folder)
    found = _sort(read_folder(folder))
    unread = [one for one in found.listed if "reason" in one]
    if not found.shown:
        causes = "".join(f"\n  {one['file']}: {one['reason']}" for one in unread)
        raise BalanceLabError(
            f"it holds no result that a report can show{causes}",
            file=str(folder),
            hint="Save one with `balance_lab simulate --out DIR`.",
        )
    answer, versions = answer_of(found.shown), mixed_versions(found.shown)
    sections = _sections(found.shown)
    page = render(
        answer=answer,
        sections=sections,
        sources=found.shown,
        versions=versions,
        outdated=outdated(found.shown),
        unread=unread,
        unshown=[one["file"] for one in found.listed if one["status"] == "no_section"],
    )
    path = folder / REPORT_NAME
    try:
        write_atomically(path, page.encode(errors="backslashreplace"))
    except OSError as error:
        raise BalanceLabError(f"cannot be written: {error.strerror}", file=str(path)) from None
    return {
        "schema_version": 1,
        "command": "report",
        "file": str(path),
        "answer": answer.headline,
        "sections": [section.value for section in sections],
        "sources": found.listed,
        "mixed_games": bool(versions),
    }


def _sort(files: Sequence[SavedFile]) -> _Sorted:
    found = _Sorted([], [])
    for one in files:
        if one.status != "read":
            found.listed.append(ReportSource(file=one.file, status=one.status, reason=one.reason))
        elif one.command in _BUILDERS:
            found.listed.append(_build(one, found.shown))
        elif one.command not in ("report", "meta"):  # so that a second report is like the first
            found.listed.append(ReportSource(file=one.file, status="no_section"))
    order = list(_BUILDERS)
    found.shown.sort(key=lambda source: order.index(source.command))
    return found


def _build(saved: SavedFile, shown: list[Source]) -> ReportSource:
    try:
        content = _BUILDERS[saved.command](saved.document)
        if defaults := saved.document.get("defaults_used"):
            common.add_defaults(content, next(iter(content.sections)), defaults)
        drawn = {section: draw(blocks) for section, blocks in content.sections.items()}
    except (LookupError, ValueError, TypeError, ArithmeticError) as error:
        # A schema cannot say that a list has one entry for each knob, or that counts add up.
        reason = f"its parts do not fit together ({type(error).__name__}: {error})"
        return ReportSource(file=saved.file, status="damaged", reason=reason)
    shown.append(Source(saved.file, saved.command, saved.document, content, drawn))
    return ReportSource(file=saved.file, status="shown")


def _sections(sources: Sequence[Source]) -> dict[Section, list[tuple[Source, bool]]]:
    """Each section's sources, and whether each starts folded."""
    sections = {}
    for section in Section:
        filling = [source for source in sources if section in source.content.sections]
        own = [source for source in filling if section not in source.content.borrowed]
        lent = [source for source in filling if section in source.content.borrowed]
        if filling:
            # Neither a mode, a what-if nor another version stands in for what the gate played.
            games = {one.game for one in own if one.command != "mode"}
            parts = [(one, one.game in games and one.document["passed"]) for one in lent]
            parts += [(one, False) for one in own]
            sections[section] = sorted(parts, key=lambda part: (part[1], bool(part[0].what_if)))
    return sections
