"""Questions for `harness/probe.gd`. Where one cannot be put, the reason is given in its place."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TypeAlias

from balance_lab.formats.gdscript import Node
from balance_lab.formulas.analysis.inputs import Formula
from balance_lab.formulas.interpreter.frame import Random
from balance_lab.gamedata.address import Sample, parse_steps, split
from balance_lab.gamedata.bound_formula import BoundFormula
from balance_lab.gamedata.project import Project
from balance_lab.gamedata.value import Scalar

Question: TypeAlias = dict[str, Any] | str


def value_question(address: str) -> Question:
    file, path = split(address)
    suffix = file.rpartition(".")[2].lower()
    if suffix not in ("tres", "tscn", "gd", "json"):
        return "the game reads this kind of file in a way of its own"
    if re.match(r'[^"]*::', path) or (suffix == "gd" and re.match(r'[^"]*[/#]', path)):
        return "it is inside a function or an embedded script"
    node, path = path.split(":", 1) if suffix == "tscn" else ("", path)
    steps = [step.offset if isinstance(step, Sample) else step for step in parse_steps(path)]
    return {"kind": "value", "file": file, "node": node, "steps": steps}


def formula_question(
    project: Project,
    at: str,
    bound: BoundFormula,
    types: Mapping[str, type],
    calls: Sequence[tuple[int, Mapping[str, Scalar]]],
) -> Question:
    """A subclass of the game's script that holds the game's own text, with arguments put in.

    `at` is the address that the formula was bound by. A call is a seed and the arguments.
    """
    formula = bound.syntax
    if formula.script.outer or "::" in formula.script.path:
        return "it is in an inner class or an embedded script"
    variables = {name: f"_lab_{index}" for index, name in enumerate(types)}
    replacements = {
        id(node): variables[name]
        for name, wanted in formula.inputs.items()
        if name in variables
        for node in wanted.nodes
    }
    replacements |= {key: "_lab_rng" for key, it in formula.fixed.items() if isinstance(it, Random)}
    lines = [
        f"extends {json.dumps(formula.script.path, ensure_ascii=False)}",
        "static var _lab_rng: RandomNumberGenerator",
        *(f"static var {variables[name]}: {kind.__name__}" for name, kind in types.items()),
        *_probe_function(project, formula, variables, replacements),
    ]
    for function in formula.called:
        if any(id(node) in replacements for node in function.node.walk()):
            text = project.text(function.owner.path)
            before = text[text.rfind("\n", 0, function.node.start) + 1 : function.node.start]
            lines.append(before + _spliced(text, function.node, replacements))
    constructor = formula.script.function("_init")
    if constructor and any(not one.children[1].present for one in constructor.parameters):
        lines.append("func _init(): pass")
    question: dict[str, Any] = {
        "kind": "formula",
        "source": "\n".join(lines) + "\n",
        "calls": [[seed, list(arguments.values())] for seed, arguments in calls],
    }
    if formula.owner is not None:
        file, path = split(at)
        question["owner"] = {"file": file, "node": path.partition(":")[0], "steps": []}
    return question


def _probe_function(
    project: Project, formula: Formula, variables: Mapping[str, str], replacements: dict[int, str]
) -> Iterator[str]:
    if formula.site is None:
        given = dict.fromkeys(formula.generators, "_lab_rng")
        for name, wanted in formula.inputs.items():
            if wanted.parameter is not None and name in variables:
                given[wanted.parameter] = variables[name]
        text = project.text(formula.function.owner.path)
        arguments = [
            given.get(index) or _spliced(text, parameter.children[1], {})
            for index, parameter in enumerate(formula.function.parameters)
        ]
        # By `callv`, which converts each argument as a call from untyped code does.
        name = formula.function.node.value
        yield f'func _lab_probe(): return callv("{name}", [{", ".join(arguments)}])'
        return
    text = project.text(formula.function.owner.path)
    local = formula.site.local

    def with_local_constants(node: Node) -> str:
        inner = dict(replacements)
        for part in _outside(node, replacements):
            if part.kind == "name" and part.value in local:
                declared, initial = local[part.value].children[:2]
                cast = f" as {declared.value}" if declared.value in ("int", "float") else ""
                inner[id(part)] = f"(({with_local_constants(initial)}){cast})"
        return _spliced(text, node, inner)

    stored_as = formula.site.stored_as.name
    returns = f" -> {stored_as}" if stored_as in ("int", "float") else ""
    yield f"func _lab_probe(){returns}: return ({with_local_constants(formula.node)})"


def _outside(node: Node, replacements: Mapping[int, str]) -> Iterator[Node]:
    """The node and all below it, but for what is inside a replaced one."""
    if id(node) not in replacements:
        yield node
        for child in node.children:
            yield from _outside(child, replacements)


def _spliced(text: str, node: Node, replacements: Mapping[int, str]) -> str:
    pieces, position = [], node.start
    replaced = (part for part in node.walk() if id(part) in replacements)
    for part in sorted(replaced, key=lambda part: (part.start, -part.end)):
        if part.start >= position:
            pieces += [text[position : part.start], replacements[id(part)]]
            position = part.end
    return "".join([*pieces, text[position : node.end]])
