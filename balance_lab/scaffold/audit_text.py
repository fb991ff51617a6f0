"""The text of BALANCE_PLAN.md: the audit's questions, and where the answers may be."""

from collections.abc import Iterator

from balance_lab.scaffold import naming
from balance_lab.scaffold.findings import Findings
from balance_lab.scaffold.plan_text import some
from balance_lab.scaffold.quoting import code_span

# Each row's question, and words that suggest that a source belongs in it.
_ROWS = {
    "Session": (
        "What is one attempt, and how is it won and lost?",
        "level map stage mission battle",
    ),
    "Threat": (
        "What works against the player, and how does it grow?",
        "enemy wave spawn boss difficulty",
    ),
    "Defense": (
        "What does the player fight back with?",
        "weapon tower turret card skill hero character player unit team action relic",
    ),
    "Faults": ("What takes the player's attention?", "jam heat reload incident fault"),
    "Resources": ("What runs out, and what refills it?", "ammo mana energy stamina resource"),
    "In-run economy": (
        "What is earned and spent within an attempt?",
        "gold cash cost price shop upgrade budget generator worker",
    ),
    "Meta economy": ("What carries over to the next attempt?", "xp experience unlock prestige"),
    "Grade": ("How is an attempt rated, beyond a win?", "star score grade rank medal"),
}

_TEXT = """\
# Balance plan: {title}

This audit says what is simulated and why. `balance_lab.toml` is the part of it that the tool reads.
**It is not complete yet:** answer each question in italics. Name files here and leave the numbers
in the game, where `balance_lab inspect` shows them.

## What is simulated

Delete a row that the game lacks. The sources were matched by name alone, so check them.

| Row | In this game | Source |
| --- | --- | --- |
{rows}

## Modes, platforms and loadouts

- **Modes:** *Which are there, and which one is judged?*
- **Platforms:** *Where does it ship? Does it pause when the player is interrupted?*
- **Loadouts:** *What would a player own by each level?*

## The primary metric and its bands

Until the plan has a `[[target]]`, the win rate is judged by the default bands. They describe a
light game with one difficulty for everyone.

*Is the win rate what matters? How often should a weak player win, and a strong one?*

## What is left out

| Left out | Why it matters little, or which way it errs |
| --- | --- |
| *What does the bot or the model skip?* | |

## Calibration

*If a model plays in place of the game: has `balance_lab calibrate` passed? If it is waived, why?*

The players' figures are assumptions. Results compare designs, and do not predict real players.
"""


def audit_text(found: Findings) -> str:
    rows = []
    for row, (question, words) in _ROWS.items():
        sources = (
            source
            for name, source in _sources(found)
            if set(words.split()) & set(map(naming.singular, naming.words(name)))
        )
        spans = [code_span(source.removeprefix("res://")) for source in dict.fromkeys(sources)]
        rows.append(f"| {row} | *{question}* | {some(spans, 3)} |")
    return _TEXT.format(title=code_span(found.title), rows="\n".join(rows))


def _sources(found: Findings) -> Iterator[tuple[str, str]]:
    if not found.levels.catalog:
        yield from (("level", place) for place in found.levels.places.values())
    for catalog in found.catalogs:
        yield from ((catalog.name, source) for source in catalog.sources)
    yield from ((name, formula.address) for name, (formula, _) in found.formulas.items())
    for file, branch in found.param_files.items():
        yield from ((str(name), file) for name in branch.children)
    yield from ((name, value.address.partition("::")[0]) for name, value in found.params.items())
