"""Everything under one file or address."""

from dataclasses import replace

from balance_lab.errors import BalanceLabError
from balance_lab.formats.text_numbers import is_coded
from balance_lab.formulas.runtime.curve import Curve
from balance_lab.gamedata.address import InText, Sample
from balance_lab.gamedata.inside_text import numbers_of
from balance_lab.gamedata.project import Project
from balance_lab.gamedata.script_listing import Candidate, candidate_formulas
from balance_lab.gamedata.value import Branch, Tree, Value, leaves

_SAMPLED_AT = (0.0, 0.25, 0.5, 0.75, 1.0)  # of a Curve's domain


def formulas_at(project: Project, address: str) -> list[Candidate]:
    """Those of a script, of one of its functions, or the one at this address."""
    in_script = project.lookup.script(address)
    if in_script is None:
        return []
    script, path = in_script
    wanted = f"{script.path}::{path}"
    return [
        formula
        for formula in candidate_formulas(script)
        if not path or formula.address == wanted or formula.address.startswith(f"{wanted}/")
    ]


def numbers_in(project: Project, formulas: list[Candidate]) -> list[Value]:
    return [
        project.read(f"{formula.address}#{index + 1}")
        for formula in formulas
        for index in range(len(formula.numbers))
    ]


def values_at(project: Project, address: str, formulas: list[Candidate]) -> list[Value]:
    numbers = numbers_in(project, formulas)
    try:
        tree = project.tree(address)
        if (in_script := project.lookup.script(address)) and not in_script[1]:
            tree = project.lookup.tree(project.lookup.with_built_tables(in_script[0]))
    except BalanceLabError:
        if formulas:
            return numbers  # a function has no value of its own
        raise
    return [*leaves(with_text_numbers(project, tree)), *curve_samples(project, tree), *numbers]


def with_text_numbers(project: Project, tree: Tree) -> Tree:
    """The tree with `damage#1` and `damage#2` beside a `damage` such as `2d6`."""
    if isinstance(tree, Value) and (numbers := _text_numbers(project, "", tree)):
        return Branch(tree.address, "dictionary", {"": tree, **numbers}, tree.file, tree.line)
    if not isinstance(tree, Branch):
        return tree
    children: dict[str | int, Tree] = {}
    for key, child in tree.children.items():
        if isinstance(child, Value):
            children |= {key: child, **_text_numbers(project, key, child)}
        else:
            children[key] = with_text_numbers(project, child)
    return replace(tree, children=children)


def _text_numbers(project: Project, key: str | int, text: Value) -> dict[str | int, Tree]:
    if not isinstance(text.value, str) or not is_coded(text.value):
        return {}
    numbers = enumerate(numbers_of(project.location(text.address)), 1)
    return {InText(key, ordinal): number.as_value() for ordinal, number in numbers}


def curve_samples(project: Project, tree: Tree) -> list[Value]:
    if not isinstance(tree, Branch):
        return []
    if "_data" in tree.children:
        location = project.lookup.location(tree.address)
        if isinstance(location.value, Curve):
            low, high = (location.value.properties[end] for end in ("min_domain", "max_domain"))
            steps = (Sample(round(low + (high - low) * share, 6)) for share in _SAMPLED_AT)
            return [project.lookup.walker.walk(location, (step,)).as_value() for step in steps]
    return [value for child in tree.children.values() for value in curve_samples(project, child)]
