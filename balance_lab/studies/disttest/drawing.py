"""Gets a distribution's draws: from a function of the game, or one from each run."""

import json
import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any, TypeAlias

from balance_lab.errors import BalanceLabError, RunError, suggest
from balance_lab.formulas.interpreter import rolling
from balance_lab.formulas.interpreter.calling import from_python
from balance_lab.formulas.interpreter.objects import TOO_DEEP, get_property
from balance_lab.formulas.interpreter.script import Function, Instance
from balance_lab.formulas.interpreter.statements import LEFT_OUT
from balance_lab.formulas.runtime.values import (
    Array,
    Dictionary,
    ScriptError,
    Unknown,
    UnsupportedError,
    trusted,
    type_name,
)
from balance_lab.gamedata.address import Step, parse_steps, split
from balance_lab.gamedata.project import Project
from balance_lab.gamedata.value import Scalar
from balance_lab.lab.lab import Lab
from balance_lab.plan.cells import Cell
from balance_lab.plan.distributions import Distribution
from balance_lab.runners.base import Batch, Column, OnProgress, Outcomes, Status
from balance_lab.runners.seeds import run_seeds, stream_seed
from balance_lab.sampling.batching import Request, play_blocks
from balance_lab.sampling.judging import require_reported

Draw: TypeAlias = Scalar | None  # a resource is its path


class NeedsEngineError(BalanceLabError):
    """A roll that the interpreter cannot make."""

    def __init__(self, message: str, file: str | None = None, line: int | None = None) -> None:
        hint = "Godot itself can run it: add --runner engine."
        super().__init__(message, file=file, line=line, hint=hint)


def draw(lab: Lab, one: Distribution, count: int, advance: OnProgress) -> list[Draw]:
    with one.place(one.source).blamed():
        if one.source != "roll":
            return _from_runs(lab, one, count, advance)
        seeds = run_seeds(lab.seed, "signoff", one.name, 0, 1)
        if lab.runner_name != "engine":
            return _roll_in_interpreter(lab, one, count, int(seeds[0]), advance)
        drawn = _roll_in_godot(lab, one, count, seeds)
        advance(count)
        return drawn


def _from_runs(lab: Lab, one: Distribution, count: int, advance: OnProgress) -> list[Draw]:
    cells = lab.plan.cells(lab.data, one.level, one.style, one.input, one.loadout)
    if len({cell.level for cell in cells}) > 1:
        raise BalanceLabError("say which level to play", hint=f'Add level = "{cells[0].level}".')
    name, request = getattr(one, one.source), Request(None, lab.setup(cells[0]), range(count))
    drawn: list[Draw] = []
    reported: set[str] = set()
    for block in play_blocks(lab, lab.data, [request], "signoff", advance):
        outcomes = _all_finished(block.outcomes)
        columns = outcomes.tags if one.source == "tag" else outcomes.metrics
        reported |= columns.keys()
        column = columns[name].tolist() if name in columns else [None] * len(outcomes)
        drawn += [None if value == "" or value != value else value for value in column]
    require_reported("tag" if one.source == "tag" else "metric", name, reported)
    return drawn


def _all_finished(outcomes: Outcomes) -> Outcomes:
    """Leaving runs out could bend the very distribution that is being tested."""
    for failure in outcomes.failures.values():
        raise RunError(failure.message, file=failure.file, line=failure.line)
    if (outcomes.status != Status.FINISHED).any():
        raise RunError("a run reached the limit of ticks or steps, so its draw is unknown")
    return outcomes


def _function(project: Project, address: str) -> Function:
    script, name, _ = project.lookup.code(address)
    if found := script.function(name):
        return found
    names = (one.node.value for one in script.all_functions())
    raise BalanceLabError(f"{script.path} has no function '{name}'", hint=suggest(name, names))


def _arguments(one: Distribution, function: Function) -> Iterator[Any]:
    """For each parameter: the plan's value, STREAM or LEFT_OUT."""
    given, names = one.args, [each.value for each in function.parameters]
    for name in sorted(given.keys() - set(names)):
        message = f"{function.node.value}({', '.join(names)}) has no argument '{name}'"
        raise one.place("args").error(message, suggest(name, names))
    for position, parameter in enumerate(function.parameters):
        if parameter.value in given:
            yield given[parameter.value]
        elif rolling.takes_generator(function, position) or parameter.value == "rng":
            yield rolling.STREAM
        elif parameter.children[1].present:
            yield LEFT_OUT
        else:
            raise BalanceLabError(
                f"{function.node.value}() needs a value for '{parameter.value}'",
                hint=f"Give a value or an address: args = {{ {parameter.value} = 1 }}.",
            )


def _is_address(argument: Any) -> bool:
    return isinstance(argument, str) and "::" in argument


def _roll_in_godot(lab: Lab, one: Distribution, count: int, seeds: Column) -> list[Draw]:
    from balance_lab.runners.engine.process import HARNESS_FOLDER

    project, address = lab.data.project, one.roll
    function = _function(project, address)
    arguments = list(_arguments(one, function))
    while arguments and arguments[-1] is LEFT_OUT:
        arguments.pop()
    file, path = split(address)
    order = {
        "file": file,
        "node": path.rpartition(":")[0],
        "function": function.node.value,
        "is_static": function.is_static,
        "arguments": [
            _for_godot(project, argument, parameter.value)
            for argument, parameter in zip(arguments, function.parameters, strict=False)
        ],
        "pick": list(parse_steps(one.pick)),
        "draws": count,
    }
    cell = Cell(one.name, lab.plan.matrix.styles[0], lab.plan.matrix.inputs[0])
    batch = Batch.of([(replace(lab.setup(cell), inputs=order), seeds)])
    # A test of chances holds whether or not the game's generator can be seeded.
    settings = replace(lab.plan.engine, repeat_check=False, store_runs=False)
    plan = replace(lab.plan, bot=f"res://{HARNESS_FOLDER}/roller.gd", engine=settings)
    with lab.preview().apart(plan) as roller:
        roller.workspace.jobs, roller.workspace.scheduler = 1, None
        tags = _all_finished(roller.play(lab.data, batch)).tags
    if "not_plain" in tags:
        raise _not_plain(tags["not_plain"][0])
    drawn: list[Draw] = json.loads(tags["results"][0])
    return drawn


def _for_godot(project: Project, argument: Any, name: str) -> dict[str, Any]:
    from balance_lab.runners.engine.questions import value_question

    if argument is LEFT_OUT:
        raise BalanceLabError(f"'{name}' needs a value in `args`, as a later argument has one")
    if not _is_address(argument):
        return {} if argument is rolling.STREAM else {"value": argument}
    if isinstance(value := project.location(argument).value, Scalar):
        return {"value": value}
    question = value_question(argument)
    if isinstance(question, str):
        raise BalanceLabError(f"{argument} cannot be handed to Godot: {question}")
    return question


def _roll_in_interpreter(
    lab: Lab, one: Distribution, count: int, seed: int, advance: OnProgress
) -> list[Draw]:
    # A project of its own, as rolling changes the objects that it has loaded.
    project = Project(lab.plan.project).edited(lab.overrides)
    function = _function(project, one.roll)
    script, _, owner = project.lookup.code(one.roll)
    arguments = [_for_interpreter(project, argument) for argument in _arguments(one, function)]
    pick = parse_steps(one.pick)
    results = rolling.roll(script, function, owner, arguments, stream_seed(seed, "roll"))
    drawn: list[Draw] = []
    try:
        while len(drawn) < count:
            size = min(1000, count - len(drawn))
            drawn += [_plain(project, result, pick) for result in islice(results, size)]
            advance(size)
    except RecursionError:
        raise NeedsEngineError(TOO_DEEP) from None
    except ScriptError as error:
        raise RunError(error.message, file=error.file, line=error.line) from None
    except UnsupportedError as error:
        raise NeedsEngineError(error.message, error.file, error.line) from None
    return drawn


def _for_interpreter(project: Project, argument: Any) -> Any:
    if argument is LEFT_OUT or argument is rolling.STREAM:
        return argument
    return project.location(argument).value if _is_address(argument) else from_python(argument)


def _plain(project: Project, result: Any, pick: tuple[Step, ...]) -> Draw:
    for step in pick:
        result = _step_into(trusted(result), step)
    if isinstance(result, float) and not math.isfinite(result):
        return str(result)
    if result is None or isinstance(result, Scalar):
        return str(result) if isinstance(result, str) else result
    if record := project.lookup.loader.record(result):
        return record.identity
    if isinstance(result, Unknown):
        if path := getattr(result, "path", ""):
            return str(path)
        raise UnsupportedError(f"its result is unknown: {result.reason}")
    raise _not_plain(type_name(result))


def _step_into(value: Any, step: Step) -> Any:
    if value is None or isinstance(value, Unknown):
        return value
    if isinstance(value, Instance) and isinstance(step, str):
        return get_property(value, step)
    if isinstance(value, Dictionary) and step in value:
        return value[step]
    if isinstance(value, Array) and isinstance(step, int) and -len(value) <= step < len(value):
        return value.items[step]
    raise BalanceLabError(f"`pick` finds no '{step}' in a result of type {type_name(value)}")


def _not_plain(kind: str) -> BalanceLabError:
    return BalanceLabError(
        f"the function gives a result of type {kind}, and a draw is a number, text or a saved "
        "resource",
        hint='Name the part of it to count, as in pick = "id" or pick = "[0].rarity".',
    )
