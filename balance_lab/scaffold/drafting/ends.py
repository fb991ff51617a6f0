"""Signs in a game's files that a run has been won or lost."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

from balance_lab.formats.gdscript import Node
from balance_lab.formats.gdscript.literals import spell
from balance_lab.gamedata.engine_classes import ancestry
from balance_lab.scaffold.drafting.source import (
    Holder,
    Script,
    Source,
    assigned_to,
    phrase,
    setting,
    stem,
    subject,
    text_of,
)

MAX_SIGNS = 20  # of each side
# "over" is an end that does not say which. It is a loss unless a sign of a win comes with it.
Side: TypeAlias = Literal["won", "lost", "over"]

_RUN = "level|stage|map|mission|game|run|match|puzzle|waves|battle|combat|fight|round|duel"
PLAYER = "player|hero|base|core|castle|gate|ship|party|character|home"
_SIDES: dict[Side, str] = {
    "won": rf"won|wins?|victory|victorious|success|({_RUN}) (is )?"
    r"(completed?|clear(ed)?|beaten|solved|passed)|(complete|clear) (level|stage|map|mission)"
    r"|goal reached|reached goal|boss (defeated|died|killed)|level finished|finish level",
    "lost": rf"lost|lose|loose|loss|defeat|fail(ed|ure)?|({PLAYER}|you) (is |has )?"
    r"(died|dead|death|destroyed|killed|defeated|fell)|death (screen|panel|menu|ui)|kill player",
    "over": rf"gameover|({_RUN}) (is )?(over|end(ed)?|finished)|(end|finish) ({_RUN})",
}
_PLAIN = re.compile(
    rf"\b({'|'.join(_SIDES.values())}|{_RUN}|{PLAYER}|died?|dead|death|killed|destroyed|end(ed)?|"
    r"finish(ed)?|over|results?|outcome|you|on|is|has|all|the|do|go|to|set|show|display|open|trigger|"
    r"handle|declare|requested|screen|scene|panel|menu|ui|label|text|popup|dialog|overlay|layer|"
    r"container|banner|message|window|state|sequence)\b"
)
_DIES = re.compile(r"(is |on )?(died?|dead|death|killed|destroyed)")
_ENDS = re.compile(r"\b(end(ed)?|finish(ed)?|over|result|outcome|done|completed?)\b")
_NO_END = re.compile(
    r"\b(enemy|enemies|wave|sound|sfx|snd|music|audio|anim\w*|count|streak|rate|chance|check|can|"
    r"conditions?|button|btn|pressed|entered|focus|connection|load|save|life|health|hp|money|gold|"
    r"target|get|update|setup|init|create|build|hide|reset|restart|debug|test|area|zone|timer)\b"
)
_NOT_YET = re.compile(r"\b(ask\w*|confirm\w*|allow\w*|enabled?|possible|will|should|near|last)\b")
# One of these may be only a part of a run.
_PART = re.compile(r"\b(battle|combat|fight|round|hand|turn|duel|boss)\b")
NOT_THE_PLAYERS = re.compile(
    r"\b(enemy|enemies|mob|monster|foe|bullet|projectile|npc|creep|raider|zombie|item|card|pickup)\b"
)
_HEALTH = re.compile(rf"(current |cur )?(({PLAYER}) )?(current )?(hp|health|lives|life|hit points)")
_FOES_HEALTH = re.compile(r"(enemy|boss|foe|opponent) (hp|health)")
_TEXTS: dict[Side, str] = {
    "won": r"you (have )?(win|won|survived|escaped)|victor(y|ious)|congratulations"
    r"|(level|stage|mission|map) (is )?(completed?|clear(ed)?|accomplished)",
    "lost": r"you (have |are |were )?(lose|lost|died|dead|failed|defeated)|defeat(ed)?(?! \w)"
    r"|(level|stage|mission) failed",
    "over": r"game ?over",
}


@dataclass(frozen=True)
class Sign:
    """A condition in GDScript that may mark the end of a run."""

    side: Side
    test: str
    score: float  # 5 is a plain name in a likely place
    place: str
    owner: str = ""  # the `what` that there should be only one of
    call: tuple[str, str, str] | None = None  # the file, its `what` and the function to be told of


def find_signs(source: Source, central: Sequence[Script]) -> list[Sign]:
    """The likeliest first. `central` are the autoloads and the played scene's script."""
    signs = [*_of_scenes(source), *_of_texts(source), *_of_functions(source, central)]
    for holder in source.holders:
        if not NOT_THE_PLAYERS.search(phrase(stem(holder.node_script.path))):
            found = [*_of_signals(source, holder), *_of_variables(source, holder, central)]
            bonus = 0.5 * (holder.node_script in central)
            signs += [replace(one, score=one.score + bonus, owner=holder.what) for one in found]
    signs = [replace(one, score=one.score - (one.side == "over")) for one in signs]
    ranked = sorted({one.test: one for one in signs[::-1]}.values(), key=lambda one: -one.score)
    wins = [one for one in ranked if one.side == "won"]
    return wins[:MAX_SIGNS] + [one for one in ranked if one.side != "won"][:MAX_SIGNS]


def side_of(name: str, owner: str = "") -> Side | None:
    words = phrase(name)
    if _NO_END.search(words):
        return None
    if _DIES.fullmatch(words) and re.search(rf"\b({PLAYER})\b", phrase(stem(owner))):
        return "lost"
    sides = [side for side, names in _SIDES.items() if re.search(rf"\b({names})\b", words)]
    return sides[0] if sides and sides[:2] != ["won", "lost"] else None


def _score(name: str, usual: float) -> float:
    words = phrase(name)
    is_odd = bool(_PLAIN.sub("", words).strip())  # as `lose_shield` is
    return usual - 2 * bool(_PART.search(words)) - bool(_DIES.fullmatch(words)) - 2.5 * is_odd


def _ask(question: str, *arguments: bool | int | float | str | None) -> str:
    return f"run.game.{question}({', '.join(map(spell, arguments))})"


def _of_scenes(source: Source) -> Iterator[Sign]:
    for scene, nodes in source.scenes.items():
        file = scene.removeprefix("res://")
        if (side := side_of(stem(scene))) and not NOT_THE_PLAYERS.search(phrase(stem(scene))):
            yield Sign(side, _ask("shows", source.what(scene)), _score(stem(scene), 5), file)
        for path, node in nodes.items():
            name = source.node_name(scene, path)
            is_shown = {"Control", "CanvasLayer", "Window"} & set(ancestry(node.native))
            if path != "." and is_shown and (side := side_of(name)):
                score = 4.5 if setting(node, "visible") is False else 2
                yield Sign(side, _ask("shows", name), _score(name, score), file)


def _of_texts(source: Source) -> Iterator[Sign]:
    texts = [
        (text_of(node), script.place(node))
        for script in source.scripts.values()
        for node in script.tree.walk()
    ]
    texts += [
        (str(setting(node, "text")), scene.removeprefix("res://"))
        for scene, nodes in source.scenes.items()
        for node in nodes.values()
    ]
    for text, place in texts:
        for side, words in _TEXTS.items():
            found = re.match(rf"(?i)\W*((?:{words})\b)", re.sub(r"\[.*?\]", "", text))
            if found and not (text.isidentifier() and text.islower()):  # which is a key
                yield Sign(side, _ask("says", found[1]), 4, place)


def _of_functions(source: Source, central: Sequence[Script]) -> Iterator[Sign]:
    for script, function in source.functions():
        parameters, _, body, _ = function.children
        answers = any(
            one.kind == "return" and one.children and one.children[0].present for one in body.walk()
        )
        if answers or not body.children or NOT_THE_PLAYERS.search(phrase(stem(script.path))):
            continue
        names, what = [one.value for one in parameters.children], source.what(script.path)
        # One that begins with a test may be called all the time.
        first = body.children[0]
        test = (
            phrase(script.text[first.start : first.children[0].end]) if first.kind == "if" else ""
        )
        usual = 4.2 + 0.5 * (script in central) - 1.5 * bool(test and not _ENDS.search(test))
        for side, given, score in _meanings(source, script, function.value, names, usual):
            call = (script.path, what, function.value)
            yield Sign(
                side, _ask("called", *call[1:], *given), score, script.place(function), "", call
            )


def _of_signals(source: Source, holder: Holder) -> Iterator[Sign]:
    script = holder.script
    for name, signal in script.of_kind("signal").items():
        declared = re.search(rf"signal\s+{re.escape(name)} *\(([^)]*)", script.text)
        names = re.findall(r"(?:^|,)\s*(\w+)", declared[1]) if declared else []
        for side, given, score in _meanings(source, script, name, names, 5):
            if name in source.calls:
                test = _ask("heard", holder.what, holder.prefix + name, *given)
                yield Sign(side, test, score, script.place(signal))


def _meanings(
    source: Source, script: Script, name: str, parameters: list[str], usual: float
) -> Iterator[tuple[Side, list[bool | int | str | None], float]]:
    """What a call or an emission means, with the arguments that give it that meaning."""
    side, score = side_of(name, script.path), _score(name, usual)
    if not side and (_NO_END.search(phrase(name)) or not _ENDS.search(phrase(name))):
        return
    told: list[tuple[Side, list[bool | int | str | None]]] = []
    for index, parameter in enumerate(parameters):
        before: list[bool | int | str | None] = [None] * index
        if (when_true := side_of(parameter)) in ("won", "lost"):
            told += [
                ("won", [*before, when_true == "won"]),
                ("lost", [*before, when_true != "won"]),
            ]
        for caller, given in source.calls.get(name, ()):
            for argument in given[index : index + 1]:
                told += [
                    (one, [*before, value]) for one, value in _values(source, caller, argument)
                ]
    yield from ((one, given, score + 0.5) for one, given in told)
    if side:
        yield side, [], score - 3 * bool(told and side != "over")


def _values(source: Source, script: Script, value: Node) -> Iterator[tuple[Side, int | str]]:
    """Texts and members of enums that name an end."""
    for node in value.children[::2] if value.kind == "ternary" else [value]:
        if text := text_of(node):
            if text.isidentifier() and (side := side_of(text, script.path)):
                yield side, text
        elif side := side_of(subject(node), script.path):
            constant = source.member(node, script)
            if (number := source.enum_value(node, script)) is not None:
                yield side, number
            elif constant and constant[1].kind == "const" and text_of(constant[1].children[1]):
                yield side, text_of(constant[1].children[1])


def _of_variables(source: Source, holder: Holder, central: Sequence[Script]) -> Iterator[Sign]:
    script = holder.script
    owners = phrase(f"{stem(holder.node_script.path)} {holder.prefix} {stem(script.path)}")
    is_players = bool(re.search(rf"\b({PLAYER})\b", owners))
    is_own = not NOT_THE_PLAYERS.search(owners) and not re.search(r"\b(ui|bar)\b", owners)
    for name, member in script.of_kind("var").items():
        declared, first = member.children[:2]
        path, place, words = holder.prefix + name, script.place(member), phrase(name)
        if first.value is False or (declared.value == "bool" and not first.present):
            if (side := side_of(name, script.path)) and not _NOT_YET.search(words):
                yield Sign(side, _ask("read", holder.what, path, False), _score(name, 4.5), place)
        elif health := _HEALTH.fullmatch(words) or _FOES_HEALTH.fullmatch(words):
            if health.re is _FOES_HEALTH:
                yield Sign("won", f"{_ask('read', holder.what, path, 1)} <= 0", 1.5, place)
            elif is_own and (is_players or health[2] or holder.node_script in central):
                yield Sign("lost", f"{_ask('read', holder.what, path, 1)} <= 0", 2.5, place)
        elif re.search(r"\b(state|phase|status|result|outcome|mode)\b", words):
            for value in assigned_to(script.tree, name):
                for side, held in _values(source, script, value):
                    test = f"{_ask('read', holder.what, path, None)} in [{spell(held)}]"
                    yield Sign(side, test, 4.5, place)
