"""`report`: reads the results in a folder, puts them in order, and writes the page."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NotRequired, TypedDict

from balance_lab.errors import BalanceLabError
from balance_lab.files import save
from balance_lab.lab.documents import Header
from balance_lab.notices import Notice
from balance_lab.results.folder import SavedFile, read_folder
from balance_lab.views.blocks import Block, Prose, Section, View
from balance_lab.views.present import present
from balance_lab.views.present.caveats import notice_lines
from balance_lab.views.present.common import grouped
from balance_lab.views.render.html import draw, render
from balance_lab.views.report.answer import answer_of, mixed_versions, outdated
from balance_lab.views.report.saved_result import SavedResult

REPORT_NAME = "report.html"

# By the stem of each command's schema, in the order in which findings of one tone are told.
_COMMANDS = (
    *("gate", "simulate", "mode", "calibrate", "career", "population", "matchups", "disttest"),
    *("tune", "bruteforce", "sweep", "recommend", "compare", "diff", "ablate", "drift"),
    *("gen_level", "gen_map", "gen_dungeon", "curve", "choices", "train", "replay"),
)


class ReportSource(TypedDict):
    """A file in the folder. `no_section` is a sound result that the page does not show."""

    file: str
    status: Literal["shown", "no_section", "damaged", "newer", "failed"]
    reason: NotRequired[str]


class ReportResult(Header):
    """The page that `report` wrote, and what became of each file."""

    file: str
    answer: str  # the page's first sentence
    sections: list[str]
    sources: list[ReportSource]
    mixed_games: bool  # whether the sources are of more than one version of the game or model


def report(folder: str | Path) -> ReportResult:
    """Write FOLDER/report.html from the results that were saved there."""
    folder = Path(folder)
    shown, listed = _sort(read_folder(folder))
    unread = [one for one in listed if "reason" in one]
    if not shown:
        causes = "".join(f"\n  {one['file']}: {one['reason']}" for one in unread)
        raise BalanceLabError(
            f"it holds no result that a report can show{causes}",
            file=str(folder),
            hint="Save one with `balance_lab simulate --out DIR`.",
        )
    answer, versions = answer_of(shown), mixed_versions(shown)
    sections, notices = _sections(shown), _notices(shown)
    page = render(
        answer=answer,
        sections=sections,
        strategies=[line for line in dict.fromkeys(one.view.strategy for one in shown) if line],
        sources=shown,
        versions=versions,
        outdated=outdated(shown),
        notices=[
            (line, own[0][1])
            for own in grouped(notices, lambda one: repr(one[1])).values()
            for line in notice_lines(notice for notice, _ in own)
        ],
        unread=unread,
        unshown=[one["file"] for one in listed if one["status"] == "no_section"],
    )
    path = folder / REPORT_NAME
    save(path, page.encode(errors="backslashreplace"))
    return {
        "schema_version": 1,
        "command": "report",
        "notices": [notice for notice, _ in notices],
        "file": str(path),
        "answer": answer.headline,
        "sections": [section.value for section in sections],
        "sources": listed,
        "mixed_games": bool(versions),
    }


def _sort(files: Sequence[SavedFile]) -> tuple[list[SavedResult], list[ReportSource]]:
    """The results that the page shows, and what became of every file."""
    shown, listed = [], []
    for one in files:
        if one.status != "read":
            listed.append(ReportSource(file=one.file, status=one.status, reason=one.reason))
        elif one.command in _COMMANDS:
            try:
                view = present(one.document)
                drawn = {section: draw(blocks) for section, blocks in _laid_out(view).items()}
            except (LookupError, ValueError, TypeError, ArithmeticError) as error:
                # A schema cannot say that a list has an entry for each knob, or that counts add up.
                reason = f"its parts do not fit together ({type(error).__name__}: {error})"
                listed.append(ReportSource(file=one.file, status="damaged", reason=reason))
            else:
                shown.append(SavedResult(one.file, one.command, one.document, view, drawn))
                listed.append(ReportSource(file=one.file, status="shown"))
        elif one.command not in ("report", "meta"):  # so that a second report is like the first
            listed.append(ReportSource(file=one.file, status="no_section"))
    return sorted(shown, key=lambda source: _COMMANDS.index(source.command)), listed


def _laid_out(view: View) -> dict[Section, list[Block]]:
    """Its main section opens with what a terminal closes with."""
    title = [Prose(f"{view.title}.")] if view.title else []
    opening = [*title, *view.conclusion, *view.caveats, *view.proposal]
    sections = view.sections | {view.section: [*opening, *view.sections.get(view.section, ())]}
    laid_out = {section: blocks for section, blocks in sections.items() if section}
    for nested in view.nested:
        laid_out |= _laid_out(nested)
    return laid_out


def _notices(sources: Sequence[SavedResult]) -> list[tuple[Notice, list[str]]]:
    """Each once, with the files that have it."""
    found: dict[str, tuple[Notice, list[str]]] = {}
    for source in sources:
        for notice in source.document.get("notices", []):
            found.setdefault(repr(sorted(notice.items())), (notice, []))[1].append(source.file)
    return list(found.values())


def _sections(sources: Sequence[SavedResult]) -> dict[Section, list[tuple[SavedResult, bool]]]:
    """Each section's sources, and whether each starts folded."""
    sections = {}
    for section in Section:
        filling = [source for source in sources if section in source.drawn]
        # The gate fills the sections of the studies that it ran.
        lent = [one for one in filling if one.view.nested and section != one.view.section]
        own = [source for source in filling if source not in lent]
        if filling:
            # Neither a mode, a what-if nor another version stands in for what the gate played.
            games = {one.game for one in own if one.command != "mode"}
            parts = [(one, one.game in games and one.document["passed"]) for one in lent]
            parts += [(one, False) for one in own]
            parts.sort(key=lambda part: (part[1], bool(part[0].view.what_if)))
            sections[section] = parts
    return sections
