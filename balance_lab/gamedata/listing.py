"""Everything under one file or address."""

from balance_lab.errors import BalanceLabError
from balance_lab.formulas.runtime.curve import Curve
from balance_lab.gamedata.address import Sample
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
    except BalanceLabError:
        if formulas:
            return numbers  # a function has no value of its own
        raise
    return [*leaves(tree), *curve_samples(project, tree), *numbers]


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
