"""The GDScript of a drafted bot."""

from collections.abc import Iterator, Mapping, Sequence

from balance_lab.formats.gdscript.literals import spell
from balance_lab.scaffold.drafting.draft import SURVIVAL, Draft
from balance_lab.scaffold.drafting.weighing import TOGETHER, Weighed
from balance_lab.scaffold.quoting import comment, one_line

MAX_ALTERNATIVES = 2

_BOT = """\
extends Node
## Drafted by `balance_lab init`, and yours to change. It lists moves, and trained players choose.
## Each GUESS has its alternatives below it. `balance_lab replay --run 0` tells the story of a run.

{constants}

var farthest := 0.0


func setup(run) -> void:
{setup}


func play(run) -> void:
	while not run.finished:
		var moves: Array = run.moves(CONTROLS)
		await run.make(moves[run.choose("move", moves, state(run))])


func tick(run) -> void:
	farthest = clampf(progress(run), farthest, 1.0)
	if has_won(run):
		run.finish({{"won": true, "progress": 1.0}})
	elif has_lost(run):
{losing}


func has_won(run) -> bool:
{won}


func has_lost(run) -> bool:
{lost}


## From 0 to 1, how near the run is to a win.
func progress(run) -> float:
{progress}


## The numbers that a player goes by.
func state(run) -> Dictionary:
{state}
"""
_LOSES = ['run.finish({"won": false, "progress": farthest})']
_ENDS = [
    f"var until: float = run.time + {TOGETHER}  # a win may end in the same way",
    "while run.time < until and not has_won(run):",
    "\tawait run.ticked",
    'run.finish({"won": has_won(run), "progress": 1.0 if has_won(run) else farthest})',
]


def draft_text(draft: Draft) -> str:
    constants = []
    if draft.start.levels:
        constants += ["# GUESS: what starts each of the plan's levels."]
        constants += _table("const LEVELS := ", draft.start.levels)
    constants += [
        "# GUESS: the moves, besides a click on whatever takes one. See the manual's bots.md."
    ]
    constants += _table("const CONTROLS := ", draft.controls)
    progress = [f"return {code}" for _, code in draft.measures] or ["return 0.0"]
    return _BOT.format(
        constants="\n".join(constants),
        setup=_body(list(_setup(draft))),
        losing=_body(_ENDS if draft.waits_for_a_win else _LOSES, 2),
        won=_body(_won(draft)),
        lost=_body(_sign(draft.losses, len(draft.reports))),
        progress=_body(
            [
                "# GUESS" if draft.measures else "# NOT FOUND. Players learn faster with one.",
                progress[0],
                *(f"# {one}" for one in progress[1 : 1 + MAX_ALTERNATIVES]),
            ]
        ),
        state=_body(_table("return ", draft.state)),
    )


def _body(lines: Sequence[str], depth: int = 1) -> str:
    return "\n".join("\t" * depth + line for line in lines)


def _table(head: str, entries: Mapping[str, str]) -> list[str]:
    rows = [f"\t{spell(key)}: {value}," for key, value in entries.items()]
    return [f"{head}{{", *rows, "}"] if rows else [f"{head}{{}}"]


def _setup(draft: Draft) -> Iterator[str]:
    if doubts := list(draft.doubts()):
        yield "# Each of these puts a notice on the results. Delete it once it is settled."
        yield from (f"run.doubt({spell(one)})" for one in doubts)
    yield from comment(f"GUESS: {draft.start.about}.")
    yield from draft.start.lines
    others = [one for one in draft.starts[1:] if one.lines != draft.start.lines]
    for other in others[:1]:
        yield from comment(f"Or: {other.about}.")
        if other.levels and other.levels != draft.start.levels:
            levels = list(other.levels.items())
            shown = ", ".join(f"{spell(name)}: {value}" for name, value in levels[:3])
            yield f"# LEVELS is then {{{one_line(shown)}{', ...' * (len(levels) > 3)}}}"
        yield from (f"# {line}" for line in other.lines)


def _won(draft: Draft) -> list[str]:
    if draft.survives:
        return ["# NOT FOUND", f"return run.time >= {SURVIVAL}"]
    onward = draft.start.next_level
    if onward and not draft.wins:
        return ["# GUESS: the next level has begun.", f"return {onward}"]
    return _sign(draft.wins, len(draft.reports), f" or {onward}" if onward else "")


def _sign(signs: Sequence[Weighed], runs: int, besides: str = "") -> list[str]:
    if not signs:
        return ["# NOT FOUND. Such as:", '# return run.game.shows("ResultPanel")', "return false"]
    lines = []
    for index, one in enumerate(signs[: 1 + MAX_ALTERNATIVES]):
        evidence = f", seen in {one.seen} of {runs} trial runs" if runs else ""
        evidence += f", but {one.flaw}" if one.flaw else ""
        lines += comment(f"{'Or' if index else 'GUESS'}: from {one.sign.place}{evidence}.")
        test = one.sign.test + " > 0" * one.sign.test.startswith(
            ("run.game.heard", "run.game.called")
        )
        lines.append(f"# return {one_line(test)}" if index else f"return {test}{besides}")
    return lines
