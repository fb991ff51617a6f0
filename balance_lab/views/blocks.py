"""What a view is made of. Blocks hold text and numbers: only `render` writes markup."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from typing import Any, Literal, TypeAlias

Tone: TypeAlias = Literal["bad", "unsure", "good", "plain"]
Style: TypeAlias = Tone | Literal["body", "note", "warning", "code"]
# A note decides nothing. A change is something to do, and a hint stands in where none is known.
Weight: TypeAlias = Tone | Literal["note", "change", "hint"]

LIMITS_LINE = "Results compare designs under assumed players. They do not predict real players."


class Section(Enum):
    """A section of the report. They are in its order."""

    GATE = "Sign-off gate"
    MATRIX = "Results against bands"
    CURVE = "Difficulty curve"
    LOSSES = "Grades and causes of loss"
    MAPS = "Maps"
    CALIBRATION = "Calibration"
    COMPARISONS = "Comparisons"
    SWEEPS = "Sweeps"
    FIXES = "Fixes"
    PARETO = "Pareto front"
    CAREERS = "Careers"
    ECONOMY = "Economy flow"
    COHORTS = "Cohorts and retention"
    DRIFT = "Drift"
    MATCHUPS = "Matchups"
    TRAINING = "Training"
    CHOICES = "What each choice is worth"
    ITEMS = "What each item adds"
    DRAWS = "Drops and dice"
    FORMULAS = "Formulas"
    LEVELS = "Generated levels"
    GENERATED_MAPS = "Generated maps"
    DUNGEONS = "Dungeon maps"
    REPLAYS = "Replays"


@dataclass(frozen=True)
class Styled:
    """A part of a line. `plain` stands in for it in a terminal or a log: TOO_HARD for too hard."""

    text: str
    style: Style = "body"
    plain: str = ""


@dataclass(frozen=True)
class Badge(Styled):
    """A verdict. Its mark carries the tone where there is no colour."""

    mark: str = ""


Inline: TypeAlias = str | Styled | Sequence["Inline"]
Rows: TypeAlias = Sequence[Sequence[Inline]]


def parts_of(line: Inline) -> list[Styled]:
    if isinstance(line, str | Styled):
        return [Styled(line) if isinstance(line, str) else line]
    return [part for inner in line for part in parts_of(inner)]


def plain_text(line: Inline) -> str:
    return "".join(part.plain or part.text for part in parts_of(line))


def capped(lines: Sequence[Inline], most: int | None) -> Sequence[Inline]:
    if most is None or len(lines) <= most + 1:
        return lines
    return [*lines[:most], Styled(f"and {len(lines) - most:,} more in the JSON result", "note")]


class Block:
    """A paragraph's worth of a view. templates/blocks.html draws each subclass by its name."""

    @property
    def kind(self) -> str:
        return type(self).__name__


@dataclass
class Prose(Block):
    """A paragraph. `Backticks` mark code, and a tone for a style makes it stand out."""

    text: Inline
    style: Style = "body"


@dataclass
class Code(Block):
    """A command, a traceback or a diff. It is never folded, so that it can be copied."""

    text: str
    is_diff: bool = False


@dataclass
class Heading(Block):
    """The title of what follows."""

    text: Inline
    badge: Badge | None = None


@dataclass
class Listing(Block):
    """A list. A terminal shows its first `most` lines, and does not fold `verbatim` ones."""

    lines: Sequence[Inline]
    most: int | None = None
    verbatim: bool = False


@dataclass
class Table(Block):
    """A table, which need have no heads. A terminal shows its first `most` rows.

    Short of room it folds its text, is split by columns, scrolls (or is split, where nothing
    scrolls), or shows each row as a card. A `verbatim` one is only aligned. Given a `priority`,
    which lists columns by index, it drops those that do not fit.
    """

    heads: Sequence[str]
    rows: Rows
    figures: Sequence[str] = ()  # the heads of the columns of numbers
    overflow: Literal["fold", "split", "scroll", "cards", "verbatim"] = "fold"
    most: int | None = None
    priority: Sequence[int] = ()

    @staticmethod
    def of(
        records: Sequence[Mapping[str, Inline]], words: Sequence[str] = (), **options: Any
    ) -> "Table":
        """From each row's cells by their heads. All are figures, but the first and `words`."""
        heads = list(dict.fromkeys(head for record in records for head in record))
        rows = [[record.get(head, "-") for head in heads] for record in records]
        return Table(heads, rows, [head for head in heads[1:] if head not in words], **options)


@dataclass
class Fold(Block):
    """Blocks under a title, which the reader of a page can open and shut."""

    title: str
    blocks: Sequence[Block]
    badge: Badge | None = None
    open: bool = False


@dataclass
class Either(Block):
    """What a page shows, and what a terminal, which has less room and no charts, shows instead."""

    full: Sequence[Block] = ()
    brief: Sequence[Block] = ()


@dataclass
class Finding:
    """One line of a report's answer."""

    tone: Weight
    text: str
    section: Section | None
    details: Sequence[Inline] = ()
    doubt: str = ""  # said after good news from a result that has notices


@dataclass
class View:
    """All that is shown of one result.

    A terminal is read from its last line, so there the proposal, the caveats and the conclusion
    follow the sections. On a page they come first.
    """

    section: Section | None = None  # its main one. None for a command that a report leaves out
    title: str = ""
    provenance: str = ""
    what_if: Sequence[str] = ()
    strategy: str = ""  # whose choices the result holds for
    sections: dict[Section | None, list[Block]] = field(default_factory=dict)
    proposal: list[Block] = field(default_factory=list)  # the edits that it arrives at
    caveats: list[Block] = field(default_factory=list)
    conclusion: list[Prose] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    # The views of the studies that it ran on the way. Only a page has room for them.
    nested: list["View"] = field(default_factory=list)

    def add(self, *blocks: Block, to: Section | None = None) -> None:
        if blocks:
            self.sections.setdefault(to or self.section, []).extend(blocks)

    def find(self, tone: Weight, text: str, details: Iterable[Inline] = ()) -> None:
        self.findings.append(Finding(tone, text, self.section, list(details)))

    def conclude(self, tone: Tone, answer: Inline, *advice: str) -> None:
        self.conclusion = [Prose(answer, tone), *map(Prose, advice)]

    @property
    def limits(self) -> str:
        return f"{LIMITS_LINE} {self.strategy}".rstrip()

    @property
    def assumes_players(self) -> bool:
        no_players = Section.CALIBRATION, Section.DRAWS, Section.FORMULAS, Section.GENERATED_MAPS
        return self.section not in (None, Section.REPLAYS, *no_players)
