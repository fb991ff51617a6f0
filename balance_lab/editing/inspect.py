"""`inspect`: a game's numbers, each with its address and the line that it comes from."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NotRequired, TypedDict

from balance_lab.editing.selection import Selection, header_over, plan_reads_values, select
from balance_lab.errors import BalanceLabError
from balance_lab.gamedata.address import join
from balance_lab.gamedata.bound_formula import BoundFormula
from balance_lab.gamedata.data import GameData
from balance_lab.gamedata.folder import suffix
from balance_lab.gamedata.left_out import Reason
from balance_lab.gamedata.relevance import is_noise, relevance_score
from balance_lab.gamedata.script_listing import Candidate
from balance_lab.gamedata.shapes import is_number, own_fields
from balance_lab.gamedata.value import Branch, Origin, Scalar, Tree, Value, in_json
from balance_lab.lab.documents import GameHeader
from balance_lab.lab.lab import Lab, study
from balance_lab.lab.model_notices import lost_key_notices, model_notices


class InspectedValue(TypedDict):
    """One value of the game. It is null only where `origin` is unknown; inf and nan are text."""

    address: str
    value: Scalar | None
    origin: Origin
    file: str
    line: int
    reason: NotRequired[str]  # why it is unknown
    label: NotRequired[str]  # its name in an enum
    warning: NotRequired[str]  # why the running game may hold another value


class CatalogRow(TypedDict):
    """A row of a catalog or of a surveyed table."""

    address: str
    fields: dict[str, str]  # the address in `values` of each
    references: NotRequired[dict[str, str]]  # the file that each field refers to


class InspectedFormula(TypedDict):
    """A formula of the plan, or an expression that may be a rule of the game."""

    address: str
    file: str
    line: int
    text: str
    name: NotRequired[str]  # in the plan
    coefficients: NotRequired[dict[str, str]]  # the address in `values` of each
    warning: NotRequired[str]  # why the running game may compute it from other values


class SharedResource(TypedDict):
    """A resource that several others use, so that an edit of it changes them all."""

    resource: str
    users: list[str]


class Problem(TypedDict):
    """A fault met while reading a game file."""

    file: str
    line: int | None
    message: str
    hint: NotRequired[str]


class InspectResult(GameHeader):
    """The values and formulas that `inspect` lists."""

    scope: Literal["plan", "survey", "named"]
    values: list[InspectedValue]
    catalogs: dict[str, dict[str, CatalogRow]]
    params: dict[str, str]  # the address in `values` of each of the plan's
    formulas: list[InspectedFormula]
    shared: list[SharedResource]
    defaults_used: list[str]
    problems: list[Problem]
    left_out: NotRequired[dict[str, Reason]]  # files, values and formulas that the view hides
    in_full: NotRequired[bool]  # whether the view is to hide nothing


@study
def inspect(lab: Lab, *targets: str, in_full: bool = False) -> InspectResult:
    """What the plan reads or, where it reads nothing, a survey of the game.

    A target is a file or an address, which is listed whole, or a folder, a pattern or the name of
    a table, which is surveyed. The result has the same values with `in_full` as without.
    """
    if not targets and plan_reads_values(lab):
        return _of_plan(lab, in_full)
    selection = select(lab, targets)
    found = selection.surveyed
    tables = found.tables
    if not selection.is_named:
        tables = found.ranked_tables()
        found.constants.sort(
            key=lambda one: (
                _dullness(one.address)
                + 2 * (one.address in found.defaults or bool(one.overwrite) or one.value is None)
            )
        )
        found.formulas.sort(
            key=lambda one: _dullness(f"{one.address} {one.text}") - ("*" in one.text)
        )
    values = selection.values()
    content = [[one.address, one.value] for one in values]
    content += [[one.address, one.text] for one in found.formulas]
    return {
        **header_over(lab, "inspect", content),
        "scope": "named" if selection.is_named else "survey",
        "values": [_value(value) for value in values],
        "catalogs": _catalogs(tables),
        "params": {},
        "formulas": list(map(_candidate, found.formulas)),
        "shared": _shared(selection, values),
        "defaults_used": [],
        "problems": list({str(error): _problem(error) for error in found.problems}.values()),
        "left_out": found.left_out,
        "in_full": in_full or selection.is_tables,
    }


def _of_plan(lab: Lab, in_full: bool) -> InspectResult:
    data = lab.data
    values = {value.address: value for value in (*data.values(), *_model_fallbacks(lab, data))}
    return {
        **lab.header("inspect"),
        "scope": "plan",
        "values": [_value(value) for value in values.values()],
        "catalogs": _catalogs(data.catalogs),
        "params": dict(one for key, tree in data.params.items() for one in _fields(tree, key)),
        "formulas": [_formula(name, formula) for name, formula in data.formulas.items()],
        "shared": [],
        "defaults_used": [value.address for value in values.values() if value.origin == "fallback"],
        "problems": [],
        "left_out": {},
        "in_full": in_full,
    }


def _formula(name: str, formula: BoundFormula) -> InspectedFormula:
    entry = InspectedFormula(
        address=formula.address,
        file=formula.file,
        line=formula.line,
        text=formula.shape,
        name=name,
        coefficients={key: value.address for key, value in formula.coefficients.items()},
    )
    if formula.warning:
        entry["warning"] = formula.warning
    return entry


def _model_fallbacks(lab: Lab, data: GameData) -> Sequence[Value]:
    lab.notify(*lost_key_notices(data.project, data.files()))
    if lab.plan.model is None:
        return ()
    from balance_lab.runners.kernel.runner import KernelRunner

    lab.notify(*model_notices(lab.workspace, data))
    runner = lab.workspace.local_runner("kernel")
    assert isinstance(runner, KernelRunner)
    return runner.fallbacks(data)


def _value(value: Value) -> InspectedValue:
    entry = InspectedValue(
        address=value.address,
        value=in_json(value.value),
        origin=value.origin,
        file=value.file,
        line=value.line,
    )
    if value.reason:
        entry["reason"] = value.reason
    if value.label:
        entry["label"] = value.label
    if value.warning:
        entry["warning"] = value.warning
    return entry


def _candidate(found: Candidate) -> InspectedFormula:
    file = found.address.partition("::")[0]
    return InspectedFormula(address=found.address, file=file, line=found.line, text=found.text)


def _catalogs(tables: Mapping[str, Mapping[str, Branch]]) -> dict[str, dict[str, CatalogRow]]:
    return {name: {key: _row(row) for key, row in rows.items()} for name, rows in tables.items()}


def _row(row: Branch) -> CatalogRow:
    entry = CatalogRow(address=row.address.removesuffix("::"), fields=dict(_fields(row, "")))
    if references := {
        name: one.identity for name, one in own_fields(row) if isinstance(one, Branch)
    }:
        entry["references"] = references
    return entry


def _fields(tree: Tree, name: str) -> Iterator[tuple[str, str]]:
    if isinstance(tree, Value):
        yield name, tree.address
    elif tree:
        for key, child in tree.children.items():
            yield from _fields(child, join(name, key).removeprefix("."))


def _dullness(address: str) -> int:
    return 2 * is_noise(address.partition("::")[2]) - relevance_score(address)


def _shared(selection: Selection, values: list[Value]) -> list[SharedResource]:
    """Resources that hold some of these numbers and have several users."""
    lookup = selection.project.lookup
    holders: dict[str, None] = {}
    for value in values:
        kind = suffix(value.address.partition("::")[0])
        if is_number(value) and kind in (".tres", ".tscn", ".gd"):
            holders |= dict.fromkeys(lookup.location(value.address).resources[-1:])
    users = {one: selection.project.users.of(one) for one in holders}
    shared = [SharedResource(resource=one, users=users[one]) for one in users if users[one][1:]]
    return sorted(shared, key=lambda one: -len(one["users"]))


def _problem(error: BalanceLabError) -> Problem:
    problem = Problem(file=error.file or "", line=error.line, message=error.message)
    if error.hint:
        problem["hint"] = error.hint
    return problem
