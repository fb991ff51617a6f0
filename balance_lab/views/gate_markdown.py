"""The gate as a summary for a pull request, in GitHub's Markdown."""

import html
import re
from collections.abc import Iterable, Iterator

from balance_lab.format import figure, player_name
from balance_lab.studies.diff.comparison import Move
from balance_lab.studies.diff.saved import key_of
from balance_lab.studies.diff.words import change
from balance_lab.studies.gate.check import Check
from balance_lab.studies.gate.result import ChangedValue, GateResult, SinceSnapshot
from balance_lab.views.console import printable
from balance_lab.views.gate_wording import STATUS_WORDS, capped, change_line, headline
from balance_lab.views.wording import LIMITS_LINE, count, provenance

# A comment on GitHub may have 65,536 characters.
MAX_LINES = 20
MAX_LEVELS = 15
MAX_IN_TABLE = 8
MAX_TEXT = 400

_MARKUP = re.compile(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])|^[-+#=]|(?<=[0-9])[.)](?= |$)")
# GitHub makes links and mentions of these even when they are escaped.
_LINKED = re.compile(r"@|#(?=[0-9])|\b(?:https?:|www(?=\.))|(?<![\w:]):(?=[\w+-]+:)", re.IGNORECASE)
_WORD_JOINER = "&#8288;"


def markdown_summary(result: GateResult) -> str:
    rows = [(_status(check), check["name"], text(check["summary"])) for check in result["checks"]]
    overrides = [f"What if {key} = {value}" for key, value in result.get("overrides", {}).items()]
    blocks = [f"## {headline(result)}", _list(overrides), _table(("", "Check", "Result"), rows)]
    for check in result["checks"]:
        if check["findings"] or check["advice"]:
            # The moves of a snapshot are in the table below.
            tabled = len(result["snapshot"]["regressions"]) if "snapshot" in result else 0
            findings = check["findings"][tabled if check["name"] == "snapshot" else 0 :]
            advice = check["advice"] and f"**What to do:** {_with_code(check['advice'])}"
            if findings or advice:
                blocks += [f"### {check['name']}", _list(findings), advice]
    if "snapshot" in result:
        blocks += _since(result["snapshot"])
    played = f"{count(result['total_runs'], 'run')}, {provenance(result)}."
    return "\n\n".join(filter(None, [*blocks, f"{played} {LIMITS_LINE}"])) + "\n"


def text(raw: str) -> str:
    """Whatever it holds, it is shown as it is, and stays in its table cell or list item."""
    raw = printable(raw if len(raw) <= MAX_TEXT else f"{raw[:MAX_TEXT]}...")
    escaped = _MARKUP.sub(r"\\\g<0>", html.escape(raw.lstrip(), quote=False))
    return "<br>".join(_LINKED.sub(rf"\g<0>{_WORD_JOINER}", escaped).split("\n"))


def _with_code(advice: str) -> str:
    """Keeps the `commands` in a piece of advice as code."""
    parts = re.split(r"(`[\w -]+`)", advice)
    return " ".join(part if at % 2 else text(part.strip()) for at, part in enumerate(parts)).strip()


def _status(check: Check) -> str:
    word = STATUS_WORDS[check["status"]]
    return f"**{word}**" if check["status"] == "failed" else word


def _table(heads: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (heads, ("---",) * len(heads), *rows))


def _list(lines: list[str]) -> str:
    return "\n".join(f"- {text(line)}" for line in capped(lines, MAX_LINES))


def _since(since: SinceSnapshot) -> Iterator[str]:
    moves: dict[str, list[Move]] = {}
    for move in _notable(since):
        moves.setdefault(move["session_id"], []).append(move)
    changes, shown = since["changed_values"], list(moves)[:MAX_LEVELS]
    if moves or changes or since["changed_files"] or since["model_changed"]:
        yield "### Since the snapshot"
    if moves:
        heads = ("Level", "Cells that moved", "Values that changed in this level")
        yield _table(heads, (_level_row(level, moves[level], changes) for level in shown))
    if len(moves) > len(shown):
        yield f"Cells moved in {count(len(moves) - len(shown), 'more level')}."
    tabled = {one["address"] for level in shown for one in _own(level, changes)[:MAX_IN_TABLE]}
    if others := [one for one in changes if one["address"] not in tabled]:
        yield "Other values that changed:" if len(others) < len(changes) else "Values that changed:"
        yield _list(list(map(change_line, others)))
    if since["changed_files"]:
        yield "Files that changed:"
        yield _list(since["changed_files"])
    if since["model_changed"]:
        yield "The model changed."


def _notable(since: SinceSnapshot) -> Iterator[Move]:
    """The regressions, then the surest move of each other cell whose verdict changed."""
    yield from since["regressions"]
    shown = set(map(key_of, since["regressions"]))
    for move in sorted(since["moves"], key=lambda move: (move["p_adjusted"], not move["diff"])):
        if move["old_verdict"] != move["new_verdict"] and key_of(move) not in shown:
            shown.add(key_of(move))
            yield move


def _own(level: str, changes: list[ChangedValue]) -> list[ChangedValue]:
    return [change for change in changes if level in change["levels"]]


def _level_row(level: str, moves: list[Move], changes: list[ChangedValue]) -> tuple[str, ...]:
    own = list(map(change_line, _own(level, changes)))
    columns = (capped(lines, MAX_IN_TABLE) for lines in (list(map(_move_text, moves)), own))
    return text(level), *("<br>".join(map(text, lines)) or "none" for lines in columns)


def _move_text(move: Move) -> str:
    old, new = (figure(value, move["statistic"]) for value in (move["old"], move["new"]))
    line = f"{player_name(move)}: {move['measure']} {old} -> {new} ({change(move)})"
    verdict = move["new_verdict"] or "no target"
    return line if move["old_verdict"] == move["new_verdict"] else f"{line}, now {verdict}"
