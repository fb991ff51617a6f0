"""Follows a plan's path from a catalog row, also to what the row's own tree leaves out.

A tree lists exported properties, and stops at a scene. Games also keep numbers in plain variables,
and keep lists as the child nodes of a scene.
"""

import posixpath
from collections.abc import Sequence

from balance_lab.errors import BalanceLabError
from balance_lab.gamedata.address import Step, join
from balance_lab.gamedata.inside_text import NUMBERED
from balance_lab.gamedata.project import Project
from balance_lab.gamedata.records import BinaryFile
from balance_lab.gamedata.value import Branch, Tree, Value

CHILDREN = "children"


def follow_path(project: Project, tree: Tree, steps: Sequence[Step]) -> Tree:
    """Raises KeyError where the path leads nowhere."""
    for step in steps:
        if isinstance(tree, Value) and tree.origin == "unknown":
            tree = _into_binary(project, tree)
        if not isinstance(tree, Branch) or not isinstance(step, str | int):
            raise KeyError(step)
        if step not in tree.children and _is_scene(tree):
            tree = project.tree(f"{tree.identity}::.:")
            if not isinstance(tree, Branch):  # a root that cannot be read, which says why
                return tree
        tree = tree.children[step] if step in tree.children else _unlisted(project, tree, step)
    return tree


def _into_binary(project: Project, unknown: Value) -> Tree:
    held = project.location(unknown.address).value
    if not isinstance(held, BinaryFile):
        return unknown
    project.location(held.path)  # one that cannot be read is an error, and no missing field
    return Branch(unknown.address, "object", {}, unknown.file, unknown.line)


def _is_scene(branch: Branch) -> bool:
    return branch.identity.lower().endswith(".tscn") and not branch.children


def _unlisted(project: Project, branch: Branch, step: str | int) -> Tree:
    numbered = NUMBERED.fullmatch(str(step))
    if numbered and isinstance(text := branch.children.get(numbered[1]), Value):
        try:
            return project.tree(f"{text.address}#{numbered[2]}")
        except BalanceLabError:
            raise KeyError(step) from None
    if branch.kind != "object" or not isinstance(step, str):
        raise KeyError(step)
    try:
        return project.tree(join(branch.address, step))
    except BalanceLabError:
        file, _, node = branch.address.partition("::")
        if step == CHILDREN and file.lower().endswith(".tscn") and node.endswith(":"):
            return _child_nodes(project, branch, file, node.removesuffix(":"))
        raise KeyError(step) from None


def _child_nodes(project: Project, parent: Branch, file: str, node: str) -> Branch:
    paths = [
        path
        for path in project.lookup.loader.scene(file)
        if path != "." and (posixpath.dirname(path) or ".") == node
    ]
    nodes: dict[str | int, Tree] = {
        index: project.tree(f"{file}::{path}:") for index, path in enumerate(paths)
    }
    return Branch(parent.address, "array", nodes, parent.file, parent.line)
