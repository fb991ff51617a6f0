"""The text of a first plan. Whatever is a guess is written as a comment."""

from collections.abc import Iterable, Iterator, Sequence

from balance_lab.scaffold.bindings import Binding
from balance_lab.scaffold.catalogs import Catalog
from balance_lab.scaffold.drafting.draft import Draft
from balance_lab.scaffold.findings import Findings
from balance_lab.scaffold.quoting import (
    comment,
    one_line,
    toml_key,
    toml_list,
    toml_sources,
    toml_string,
)

BOT = "balance/bot.gd"
MODEL = "balance/model.py"

_PLAN = """\
{title}
# It says where the game's numbers are. Delete what has no bearing on balance.
# `balance_lab inspect` shows what it reads, and `balance_lab inspect .` the rest.
schema_version = 1

[runner]
bot = "res://{bot}"
{model}
[matrix]
{levels}
# styles = ["afk", "casual", "average", "pro"]
{runs}
{engine}
# [platform]
# ships = ["desktop", "mobile"]  # mobile adds a touch player
# pauses = true                  # whether the game stops while the player is interrupted

# Each style's win rate is judged by a default band: afk 5-55%, casual 55-90%, average 70-95% and
# pro 90-100%. Replace one, or judge any metric that the bot reports:
# [[target]]
# metric = "win_rate"
# style = "average"
# band = [0.6, 0.85]

[gate]
strict = true  # a notice fails the gate, unless allow_notices names its code

{reading}
"""
_MODEL_ON = f'model = "{MODEL}"\n'
_MODEL_OFF = f"# Settle each GUESS and MISSING below, then uncomment the model.\n# {_MODEL_ON}"
_PROPOSALS = f"""\
# Proposed bindings for {MODEL}. Nothing reads this file.
# Copy what is right into balance_lab.toml, settle each GUESS and MISSING, and delete it.

[runner]
{_MODEL_ON}"""
_MARKS = {
    "guess": "# GUESS",
    "missing": "# MISSING: the model needs it",
    "default": "# not found: the model has a default",
}


def plan_text(
    found: Findings, bindings: Sequence[Binding] | None, plays_model: bool, draft: Draft | None
) -> str:
    """`bindings` is None where there is no model."""
    title = comment(f"The balance plan of {found.title}. BALANCE_PLAN.md explains it.")
    text = _PLAN.format(
        title="\n".join(title),
        bot=BOT,
        model="" if bindings is None else _MODEL_ON if plays_model else _MODEL_OFF,
        levels="\n".join(_levels(found, draft)),
        runs="# runs = 300" if plays_model and bindings is not None else "\n".join(_runs(draft)),
        engine="\n".join(_engine(draft)) if draft else "",
        reading="\n".join(_reading(found, bindings or ())),
    )
    return text.rstrip() + "\n"


def proposals_text(found: Findings, bindings: Sequence[Binding]) -> str:
    """For a game that has its plan already."""
    lines = [_PROPOSALS, *_bound_catalogs(found, bindings)]
    lines += ["[params]", *_bound_params(bindings, ()), "", *_bound_formulas(bindings)]
    return "\n".join(lines).rstrip() + "\n"


def some(names: Iterable[str], most: int = 6) -> str:
    names = list(names)
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if names[most:] else "")


def _runs(draft: Draft | None) -> Iterator[str]:
    """For a plan that is played in Godot, where runs are dear."""
    yield 'rule = "sequential"  # each cell is played only until its verdict is decided'
    limits = draft.settings() if draft else {}
    if "runs" in limits:
        yield "# Sized from trial runs, for a first verdict in minutes. More gives a surer one."
        yield from (f"{key} = {limits[key]}" for key in ("runs", "training_runs"))
    else:
        yield "# runs = 300"


def _engine(draft: Draft) -> Iterator[str]:
    yield from ("", "[engine]")
    yield f"max_time = {draft.settings()['max_time']}  # seconds of play before a run times out"
    if draft.seed_all:
        yield "seed_all = true  # the game's own random generators follow each run's seed"
    yield ""


def _levels(found: Findings, draft: Draft | None) -> list[str]:
    levels = found.levels
    if draft and set(names := list(draft.start.levels)) != set(levels.places):
        if names:
            return ["# The bot's LEVELS says what starts each.", *toml_list("levels", names)]
        return [
            '# The bot cannot choose a level yet, so there is one, named "default". The game has:',
            *(f"# {line}" for line in _levels(found, None) if not line.startswith("#")),
        ]
    if levels.catalog:
        about = f"Each row of this catalog is played as a level: {some(levels.places)}."
        return [*comment(about), f"levels = {toml_string(levels.catalog)}"]
    if levels.places:
        about = f"Named after scenes, such as {_short(next(iter(levels.places.values())))}."
        return [*comment(about), *toml_list("levels", list(levels.places))]
    return [
        '# No levels were found, so there is one, named "default". To play more, list their names',
        "# or name a catalog. The bot gets one of them as run.level.",
        '# levels = ["easy", "hard"]',
    ]


def _reading(found: Findings, bindings: Sequence[Binding]) -> Iterator[str]:
    def names(*sections: str) -> set[str]:
        return {one.name for one in bindings if one.section in sections}

    # What the survey names as the model does would be bound, with nobody having checked it.
    claimed = names("catalog", "params")
    yield from _bound_catalogs(found, bindings)
    for catalog in found.catalogs:
        if catalog.name not in claimed:
            yield from (*_catalog(catalog.name, catalog), "")
    if not found.catalogs:
        yield "# No set of like resources, scenes or table rows was found. A catalog reads one:"
        yield from ("# [catalog.enemies]", '# from = "data/enemies/*.tres"', "")

    sure = {one.source for one in bindings if one.match == "same_name"}
    unsettled = {
        one.name for one in bindings if one.section != "formula" and one.source not in sure
    }
    files = {
        file: branch
        for file, branch in found.param_files.items()
        if not unsettled & branch.children.keys()
    }
    yield "[params]"
    if files:
        yield "# Every member of these files, under its own name."
        yield from toml_sources([_short(file) for file in files])
    included = {str(name) for branch in files.values() for name in branch.children}
    yield from _bound_params(bindings, included)
    sources = {one.source for one in bindings}
    for name, address in found.param_tables.items():
        if name not in claimed:
            yield f"{toml_key(name)} = {toml_string(_short(address))}"
    for name, value in found.params.items():
        if name not in claimed and value.address not in sources:
            yield f"{toml_key(name)} = {toml_string(_short(value.address))}"
    for value in found.replaced:
        yield from comment(f"Not read: {_short(value.address)}, as {value.warning}")
    if found.maybe_params:
        yield "# Uncomment any of these that bears on balance."
    for name, value in found.maybe_params.items():
        yield f"# {toml_key(name)} = {toml_string(_short(value.address))}"
    if not (files or found.params or found.param_tables or found.maybe_params or names("params")):
        yield '# start_gold = "rules.gd::START_GOLD"'
    yield ""

    yield from _bound_formulas(bindings)
    for name, (formula, text) in found.formulas.items():
        if name not in names("formula") and formula.address not in sources:
            yield f"# {one_line(text, 98)}"
            yield f"[formula.{toml_key(name)}]"
            yield from (f"at = {toml_string(_short(formula.address))}", "")

    if found.project.glob("**/*.cs"):
        yield "# C# methods are not read, so the numbers inside them are not here."
    if unread := ", ".join(map(_short, found.other_tables)):
        yield from comment(
            f"Not read by this plan, but shown by `balance_lab inspect .`: {unread}."
        )


def _catalog(name: str, catalog: Catalog) -> Iterator[str]:
    size = len(catalog.rows)
    yield from comment(f"{size} row{'s' * (size != 1)}: {some(catalog.rows, 4)}.")
    if catalog.numbers:
        yield from comment(f"Numbers: {some(catalog.numbers)}.")
    yield f"[catalog.{toml_key(name)}]"
    yield from toml_sources(catalog.sources)
    for name in catalog.variables:
        yield f"fields.{toml_key(name)} = {toml_string(name)}  # a variable that is not exported"
    if catalog.ignores_id:
        yield "id = false  # the rows' id fields do not tell them apart"


def _bound_catalogs(found: Findings, bindings: Sequence[Binding]) -> Iterator[str]:
    catalogs = {one.name: one for one in found.catalogs}
    for one in (one for one in bindings if one.section == "catalog"):
        if not one.source:
            yield from (f"# [catalog.{one.name}]  {_MARKS[one.match]}", '# from = ""', "")
            continue
        lines = list(_catalog(one.name, catalogs[one.source]))
        if one.match == "guess":
            yield from comment(f"GUESS: the model's {one.name} are the game's {one.source}.")
            lines = [f"# {line}" for line in lines if not line.startswith("#")]
        yield from lines
        for field in one.fields:
            if field.match != "same_name":
                key, path = toml_key(field.name), toml_string(field.source)
                yield f"# fields.{key} = {path}  {_MARKS[field.match]}"
        yield ""


def _bound_params(bindings: Sequence[Binding], included: Iterable[str]) -> Iterator[str]:
    for one in bindings:
        if one.section == "params" and one.name not in included:
            line = f"{one.name} = {toml_string(_short(one.source))}"
            yield line if one.match == "same_name" else f"# {line}  {_MARKS[one.match]}"


def _bound_formulas(bindings: Sequence[Binding]) -> Iterator[str]:
    for one in (one for one in bindings if one.section == "formula"):
        lines = [f"[formula.{one.name}]", f"at = {toml_string(_short(one.source))}"]
        if one.match != "same_name":
            lines += [f"args.{key} = {toml_string(text)}" for key, text in one.arguments.items()]
            lines = [f"# {lines[0]}  {_MARKS[one.match]}", *(f"# {line}" for line in lines[1:])]
        yield from (*lines, "")


def _short(address: str) -> str:
    return address.removeprefix("res://")
