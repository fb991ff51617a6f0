"""The plan's [matchups]: who can be picked, how a pick reaches a run, and what counts as fair."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from balance_lab.errors import BalanceLabError, suggest
from balance_lab.plan.career import check_name
from balance_lab.plan.cells import CAMPAIGN, Cell, choose

if TYPE_CHECKING:
    from balance_lab.gamedata.data import GameData
    from balance_lab.plan.plan import Choice, Plan

SECTION = "matchups"
MAX_PICKS = 200
MAX_RUNS = 100_000


@dataclass(frozen=True)
class Fairness:
    """The bands that a fair tournament's win rates lie in."""

    band: tuple[float, float] = (0.35, 0.65)  # one pick against another
    pick_band: tuple[float, float] = (0.45, 0.55)  # one pick against all the others
    seat_band: tuple[float, float] = (0.4, 0.6)  # the first seat, whoever sits there
    max_draws: float = 0.2


@dataclass(frozen=True, kw_only=True)
class MatchupSettings(Fairness):
    """The [matchups] section."""

    seats: tuple[str, ...]  # inputs of the model or bot. Of two, `won` speaks for the first
    picks: str | Sequence[str | int]  # a catalog's name, or the picks themselves
    runs: int = 1000
    seat_styles: tuple[str, ...] = ()  # one for each seat, in place of `style`
    seat_figures: tuple[str, ...] = ()  # of its style, which a later seat gets as SEAT_FIGURE
    level: tuple[str, ...] = ()
    style: tuple[str, ...] = ()
    input: tuple[str, ...] = ()
    loadout: tuple[str, ...] = ()
    mode: tuple[str, ...] = ()


def read_matchups(plan: "Plan") -> MatchupSettings:
    if (settings := plan.matchups) is None:
        raise plan.document.error(
            (SECTION,),
            "the plan has no [matchups] section",
            "Name the two inputs that take a pick, and a catalog or a list of picks:\n"
            '[matchups]\nseats = ["party", "rival"]\npicks = "teams"',
        )
    limits: dict[str, Any] = {"max_draws": float(settings.max_draws)}
    for key in ("band", "pick_band", "seat_band"):
        low, high = limits[key] = tuple(map(float, getattr(settings, key)))
        if not 0 <= low < 0.5 < high <= 1:
            raise plan.document.error(
                (SECTION, key),
                f"{key} is [low, high], between 0 and 1 and on both sides of 0.5",
                "Write 40 to 60% as [0.4, 0.6].",
            )
    known = {figure for style in plan.styles.values() for figure in style.figures}
    for figure in settings.seat_figures:
        check_name(plan, (SECTION, "seat_figures"), "figure of a style", figure, known)
    if settings.seat_styles and settings.style:
        raise plan.document.error((SECTION, "style"), "give style or seat_styles, and not both")
    return replace(settings, **limits)


def seat_styles_of(plan: "Plan", asked: "Choice", styles: "Choice") -> list[str]:
    """A style for each seat, or none where all play alike, as they do when `styles` are asked."""
    settings, at = read_matchups(plan), (SECTION, "seat_styles")
    if asked and styles:
        raise BalanceLabError("give --style or --seat-style, and not both")
    given = asked or (() if styles else settings.seat_styles)
    typed = [given] if isinstance(given, str | int) else given
    with nullcontext() if asked else plan.document.place(*at).blamed():
        names = [choose("style", name, plan.styles)[0] for name in typed]
        if names and (len(names) != len(settings.seats) or len(set(names)) < 2):
            count = len(settings.seats)
            raise BalanceLabError(f"{count} seats take {count} styles, which are not all the same")
    if names and not settings.seat_figures:
        raise plan.document.error(
            at,
            "a style reaches the later seats through seat_figures, and [matchups] has none",
            'With seat_figures = ["blunder_chance"], the model or bot is given the input '
            f"{settings.seats[1]}_blunder_chance.",
        )
    return names


def seat_inputs(plan: "Plan", styles: Sequence[str]) -> dict[str, float]:
    """The figures of each seat after the first, whose own are the player's."""
    settings, inputs = read_matchups(plan), {}
    for seat, style in zip(settings.seats[1:], styles[1:], strict=True):
        for figure in settings.seat_figures:
            if figure not in plan.styles[style].figures:
                message = f"the style '{style}' has no figure '{figure}'"
                raise plan.document.error((SECTION, "seat_figures"), message)
            inputs[f"{seat}_{figure}"] = plan.styles[style].figures[figure]
    return inputs


def tournament_cells(plan: "Plan", data: "GameData", asked: Mapping[str, "Choice"]) -> list[Cell]:
    """The cells that each get a matrix. What the user asks for replaces what the plan says."""
    styles = plan.matrix.styles
    axes: dict[str, tuple[Any, str | list[str]]] = {
        "level": (plan.levels(data), plan.levels(data)[:1]),
        "style": (plan.styles, "average" if "average" in styles else styles[0]),
        "input": (plan.input_models, plan.matrix.inputs[0]),
        "loadout": (plan.loadouts, plan.matrix.loadouts[0]),
        "mode": (plan.modes, CAMPAIGN),
    }
    chosen: list[Any] = []
    for axis, (known, usual) in axes.items():
        with plan.document.place(SECTION, axis).blamed():
            planned = choose(axis, getattr(plan.matchups, axis, ()) or usual, known)
        chosen.append(planned if asked.get(axis) in (None, [], ()) else asked[axis])
    levels, styles, inputs, loadouts, (mode,) = chosen
    return plan.cells(data, levels, styles, inputs, loadouts, mode)


def read_picks(plan: "Plan", data: "GameData") -> dict[str, str | int]:
    """Each pick's name, and the input that stands for it."""
    at, picks = (SECTION, "picks"), read_matchups(plan).picks
    if isinstance(picks, str):
        if picks not in data.catalogs:
            hint = suggest(picks, data.catalogs) or "To name the picks, write a list."
            raise plan.document.error(at, f"there is no [catalog.{picks}] to pick from", hint)
        picks = list(data.catalogs[picks])
    named = {str(pick): pick for pick in picks}
    if not 2 <= len(named) <= MAX_PICKS:
        raise plan.document.error(at, f"a matrix takes 2 to {MAX_PICKS} picks, not {len(named)}")
    return named
