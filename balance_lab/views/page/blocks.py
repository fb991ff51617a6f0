"""What a page is made of. Blocks hold text and numbers: only the templates write markup."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import Enum
from typing import Literal, TypeAlias

Tone: TypeAlias = Literal["bad", "unsure", "good", "plain"]
# A note decides nothing. A change is something to do, and a hint stands in where none is known.
Weight: TypeAlias = Literal["bad", "unsure", "good", "plain", "note", "change", "hint"]
Span: TypeAlias = tuple[float | None, float | None]  # None is an open end

_GOOD = {"OK", "PASS", "MATCHES", "HELPS", "WON"}
_UNSURE = {"INCONCLUSIVE", "TOO_FEW_DRAWS", "NOT_WON_YET", "NO_EFFECT"}
_MARKS = {"good": "✓", "unsure": "?", "bad": "✕", "plain": ""}
_ARROWS = {"TOO_HARD": "↓", "TOO_LOW": "↓", "TOO_EASY": "↑", "TOO_HIGH": "↑"}


class Section(Enum):
    """In the order of the page."""

    GATE = "Sign-off gate"
    MATRIX = "Results against bands"
    CURVE = "Difficulty curve"
    LOSSES = "Grades and causes of loss"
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
    ITEMS = "What each item adds"
    DRAWS = "Drops and dice"
    LEVELS = "Generated levels"
    DUNGEONS = "Dungeon maps"


class Block:
    """templates/blocks.html draws each subclass by its name."""

    @property
    def kind(self) -> str:
        return type(self).__name__


@dataclass
class Badge(Block):
    """A verdict. Its mark and its outline carry the tone where there is no colour."""

    text: str
    tone: Tone
    arrow: str = ""

    @property
    def mark(self) -> str:
        return self.arrow or _MARKS[self.tone]


@dataclass
class Prose(Block):
    text: str  # `backticks` are shown as code
    style: Literal["body", "note", "warning"] = "body"


@dataclass
class Code(Block):
    text: str


@dataclass
class Heading(Block):
    text: str
    badge: Badge | None = None


@dataclass
class Listing(Block):
    lines: Sequence[str]


@dataclass
class Table(Block):
    """On a phone a wide one turns each row into a card, unless it is a `grid`, which scrolls."""

    heads: Sequence[str]
    rows: Sequence[Sequence[str | Badge]]
    figures: Sequence[str] = ()  # the heads of the columns of numbers
    grid: bool = False


@dataclass
class Bars(Block):
    title: str
    rows: Sequence[tuple[str, float, str]]  # name, length from 0 to 1, figure


@dataclass
class Cards(Block):
    """Side by side where there is room."""

    blocks: Sequence[Block]
    small: bool = False


@dataclass
class Fold(Block):
    title: str
    blocks: Sequence[Block]
    badge: Badge | None = None
    open: bool = False


@dataclass
class Finding:
    """One line of the answer."""

    tone: Weight
    text: str
    section: Section
    details: Sequence[str] = ()


@dataclass
class Content:
    """All that one result puts on the page."""

    findings: list[Finding] = field(default_factory=list)
    sections: dict[Section, list[Block]] = field(default_factory=dict)
    # Sections that another command may also fill. They then start folded, if all is well.
    borrowed: set[Section] = field(default_factory=set)

    def add(self, section: Section, *blocks: Block) -> None:
        if blocks:
            self.sections.setdefault(section, []).extend(blocks)

    def find(self, tone: Weight, text: str, section: Section, details: Iterable[str] = ()) -> None:
        self.findings.append(Finding(tone, text, section, list(details)))

    def borrow(self, other: "Content") -> None:
        self.sections |= other.sections
        self.borrowed |= set(other.sections)


def tone_of(verdict: str | None) -> Tone:
    if verdict is None:
        return "plain"
    return "good" if verdict in _GOOD else "unsure" if verdict in _UNSURE else "bad"


def in_words(verdict: str | None) -> str:
    return "OK" if verdict == "OK" else (verdict or "no target").lower().replace("_", " ")


def badge(verdict: str | None, hard: bool = True) -> Badge:
    tone, arrow = tone_of(verdict), _ARROWS.get(verdict or "", "")
    if hard:
        return Badge(in_words(verdict), tone, arrow)
    return Badge(f"{in_words(verdict)} (soft)", "unsure" if tone == "bad" else tone, arrow)
