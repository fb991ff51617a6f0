"""Who plays, on what: styles, input models and the platform. The defaults are assumptions."""

from collections.abc import Mapping
from dataclasses import dataclass

from balance_lab.errors import suggest
from balance_lab.plan.document import Document

_STYLES = ("afk", "casual", "average", "pro")
_STYLE_FIGURES = {
    "reaction_mean": (2.6, 1.1, 0.65, 0.38),
    "reaction_sd": (0.9, 0.5, 0.3, 0.15),
    "tap_rate": (3, 5, 7, 9.5),
    "tap_jitter": (0.35, 0.3, 0.22, 0.15),
    "lapse_chance": (0.5, 0.22, 0.12, 0.04),
    "lapse_time": (2.5, 1.4, 0.9, 0.5),
    "pickup_mean": (2.6, 1.6, 1.1, 0.75),
    "pickup_sd": (0.8, 0.6, 0.4, 0.25),
    "pickup_miss": (0.55, 0.22, 0.10, 0.03),
    "spend_share": (0, 0.5, 0.7, 0.85),
    "blunder_chance": (0.75, 0.3, 0.12, 0.02),
}
_INPUTS = ("mouse", "touch", "one_hand", "gamepad")
_INPUT_FIGURES = {
    "tap_cap": (12, 7, 4.5, 8),
    "tap_miss": (0.01, 0.06, 0.10, 0.03),
    "reaction_scale": (1, 1.1, 1.25, 1.1),
    "occlusion": (0, 0.15, 0.25, 0),
    "drag_speed": (1, 0.75, 0.6, 0.7),
    "hands": (2, 2, 1, 2),
}
_MOBILE_INPUTS = ("touch", "one_hand")
_PLATFORM_FIGURES = ("interruption_rate", "interruption_time", "pauses")


@dataclass(frozen=True)
class Style:
    """A kind of player, as figures of skill and habit."""

    name: str
    like: str  # the built-in style that it starts from, and whose default bands it takes
    figures: Mapping[str, float]


@dataclass(frozen=True)
class InputModel:
    """A device that is played on, as figures that limit the player."""

    name: str
    like: str  # the built-in input model that it starts from
    figures: Mapping[str, float]
    mobile: bool  # a touch screen: play is interrupted, and the touch bands apply


@dataclass(frozen=True)
class Platform:
    """The [platform] section: what the game ships on, and how play is interrupted there."""

    ships: tuple[str, ...] = ()  # none is taken as the desktop
    pauses: bool = True  # whether the game stops while the player is interrupted
    interruption_rate: float = 0.2  # a minute
    interruption_time: float = 15.0  # seconds
    sitting_minutes: float = 5.0

    @property
    def mobile(self) -> bool:
        return "mobile" in self.ships

    def figures(self, input_model: InputModel) -> dict[str, float]:
        rate = self.interruption_rate if input_model.mobile else 0
        values = (rate, self.interruption_time, self.pauses)
        return dict(zip(_PLATFORM_FIGURES, map(float, values), strict=True))


def read_styles(document: Document) -> dict[str, Style]:
    rows = _read_rows(document, "style", _STYLES, _STYLE_FIGURES)
    return {name: Style(name, like, figures) for name, (like, figures) in rows.items()}


def read_input_models(document: Document) -> dict[str, InputModel]:
    models = {}
    for name, (like, figures) in _read_rows(document, "input", _INPUTS, _INPUT_FIGURES).items():
        mobile = document.section("input").get(name, {}).get("mobile", like in _MOBILE_INPUTS)
        models[name] = InputModel(name, like, figures, mobile)
    return models


def read_platform(document: Document) -> Platform:
    platform = document.read("platform", Platform)
    if platform.mobile and "pauses" not in document.section("platform"):
        raise document.error(
            ("platform", "ships"),
            "a game that ships on mobile must say whether it pauses when the player is interrupted",
            "Add 'pauses = true' or 'pauses = false' under [platform].",
        )
    return platform


def _read_rows(
    document: Document,
    section: str,
    built_in: tuple[str, ...],
    defaults: Mapping[str, tuple[float, ...]],
) -> dict[str, tuple[str, dict[str, float]]]:
    tables = document.section(section)
    rows: dict[str, tuple[str, dict[str, float]]] = {}
    taken = {*_STYLE_FIGURES, *_INPUT_FIGURES, *_PLATFORM_FIGURES}
    if section == "input":
        taken.update(*(style.get("figures", ()) for style in document.section("style").values()))
    for name in dict.fromkeys([*built_in, *tables]):
        table = tables.get(name, {})
        like = table.get("like", name)
        if name in built_in and like != name:
            raise document.error((section, name, "like"), f"'like' is for a new {section} only")
        if like not in built_in:
            raise document.error(
                (section, name, "like"),
                f"'{like}' is not a built-in {section}",
                f"{suggest(like, built_in)} A new {section} names the built-in one that it "
                f'starts from: like = "{built_in[1]}".',
            )
        for key in table.get("figures", {}):
            if key in taken:
                raise document.error(
                    (section, name, "figures", key), f"the player already has a figure '{key}'"
                )
        column = built_in.index(like)
        base = {key: values[column] for key, values in defaults.items()}
        figures = dict(rows[like][1]) if like in rows else base
        figures |= {key: table[key] for key in defaults if key in table}
        figures |= table.get("figures", {})
        rows[name] = (like, {key: float(value) for key, value in figures.items()})
    return rows
