"""What any result may hold that puts it in doubt: unfinished runs, fallbacks and notices."""

from collections.abc import Iterable, Mapping, Sequence

from balance_lab.format import Fields, cell_name, counted, listed
from balance_lab.views.blocks import Block, Code, Either, Inline, Listing, Prose, Styled, View
from balance_lab.views.present.common import edit_line, grouped

MAX_FAULTS = 10
MAX_NOTICES = 20


def located(entry: Fields) -> str:
    """A message after its place, as a compiler gives it."""
    place = ":".join(str(part) for part in (entry.get("file"), entry.get("line")) if part)
    return f"{place}: {entry['message']}" if place else str(entry["message"])


def unfinished_text(cell: Fields) -> str:
    counts = {"broke": cell["broken"], "timed out": cell["timed_out"]}
    return ", ".join(f"{counted(n, 'run')} {what}" for what, n in counts.items() if n)


def fault_blocks(entries: Sequence[Fields]) -> list[Block]:
    """The runs that ended in each way, whichever study lists them. Only some count them."""
    blocks: list[Block] = []
    for entry in entries[:MAX_FAULTS]:
        if "count" in entry:
            what = "broke" if entry["status"] == "broken" else "timed out"
            first = ":" if entry["count"] == 1 else ". The first:"
            blocks.append(Prose(f"{counted(entry['count'], 'run')} {what}{first}", "bad"))
        blocks.append(Listing([located(entry)], verbatim=True))
        blocks.append(Code(entry["replay"]) if "replay" in entry else Listing([_run_name(entry)]))
    if more := entries[MAX_FAULTS:]:
        blocks.append(Prose(f"The JSON result lists {counted(len(more), 'more fault')}.", "note"))
    return blocks


def _run_name(entry: Fields) -> str:
    parts = [entry.get("label") or cell_name(entry), " v ".join(entry.get("picks", []))]
    parts += [f"{name} = {value}" for name, value in entry.get("inputs", {}).items()]
    parts += [f"run {entry['run']}"] if "run" in entry else []
    return ", ".join(filter(None, parts))


def add_unfinished(view: View, result: Fields) -> None:
    if not (entries := result.get("unfinished")):
        return
    is_gate = result["command"] == "gate"  # whose `errors` check lists those that broke
    untold = [one for one in entries if not is_gate or one["status"] != "broken"]
    view.caveats += fault_blocks(untold)
    runs = counted(sum(entry["count"] for entry in entries), "run")
    broke = any(entry["status"] == "broken" for entry in entries)
    messages = dict.fromkeys(entry["message"] for entry in entries)
    view.find("bad" if broke else "unsure", f"{runs} did not finish.", messages)


def add_defaults(view: View, defaults: Sequence[str]) -> None:
    if defaults:
        text = f"{counted(len(defaults), 'value')} came from the plan or model, not the game"
        full = Prose(f"{text}: {listed(defaults, 50)}.", "warning")
        view.caveats.append(Either([full], [Prose(f"(default!) {text}: see inspect.", "warning")]))
        view.find("unsure", f"{text}.", defaults)


def add_override_notes(view: View, notes: Mapping[str, Sequence[str]]) -> None:
    lines: list[Inline] = [
        [Styled(address, "code"), *(Styled(f"\n{note}", "warning") for note in own)]
        for address, own in notes.items()
    ]
    if lines:
        view.caveats.append(Listing(lines, MAX_NOTICES, verbatim=True))


def notice_lines(notices: Iterable[Fields]) -> list[Inline]:
    """Those that differ only in their cell share a line."""
    lines: list[Inline] = []
    for first, *rest in grouped(notices, lambda one: one["code"] + located(one)).values():
        cells = cell_name(first) + f" and {counted(len(rest), 'more cell')}" * bool(rest)
        lines.append(
            [Styled(first["code"], "warning"), f" ({cells})" * bool(cells), f": {located(first)}"]
        )
    return lines


def add_notices(view: View, notices: Sequence[Fields]) -> None:
    """Lists them, and sees to it that no good news is told without them."""
    if not notices:
        return
    some = counted(len(notices), "notice")
    title = Prose(f"{some}: this result may not mean what it seems to.", "warning")
    view.caveats += [title, Listing(notice_lines(notices), MAX_NOTICES)]
    doubt = f"But see {some}."
    for finding in view.findings:
        if finding.tone in ("good", "change"):
            finding.doubt = doubt
    if view.conclusion and view.conclusion[0].style in ("good", "plain"):
        view.conclusion[0] = Prose([view.conclusion[0].text, f" {doubt}"], "unsure")


def notices_in(line: str, result: Fields) -> list[str]:
    """The codes of the result's notices that it repeats."""
    return [notice["code"] for notice in result.get("notices", []) if notice["message"] in line]


def warnings(lines: Iterable[str], result: Fields) -> list[Block]:
    """Without those that the result's notices tell."""
    return [Prose(line, "warning") for line in lines if not notices_in(line, result)]


def edit_blocks(result: Fields) -> list[Block]:
    """Each of the result's edits, with what else it touches."""
    lines: list[Inline] = []
    for edit in result["edits"]:
        notes = (note for note in edit["notes"] if not notices_in(note, result))
        lines.append([edit_line(edit), *(Styled(f"\n{note}", "warning") for note in notes)])
    return [Listing(lines, verbatim=True)]
