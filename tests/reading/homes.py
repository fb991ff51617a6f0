"""What the tests of each home of numbers share."""

import difflib
import random

import balance_lab as package
from balance_lab.gamedata.project import Project
from balance_lab.gamedata.value import leaves


def open_game(write_files, files):
    return Project(write_files({"project.godot": "config_version=5\n", **files}))


def held(project, address):
    """The values under an address, by the rest of theirs."""
    found = leaves(project.tree(address))
    return {one.address.removeprefix(f"res://{address}").lstrip(".:"): one.value for one in found}


def changed_lines(project, values):
    """The lines that the edits take away and add, without their indentation."""
    edited, lines = project.edited(values), []
    for name, content in edited.patched_files.items():
        diff = difflib.ndiff(project.text(name).splitlines(), content.decode().splitlines())
        lines += [line[0] + line[2:].strip() for line in diff if line[0] in "+-"]
    return lines


def inspected(project, *targets):
    with package.open_lab(project.root) as lab:
        return package.inspect(lab, *targets)


def values_of(result):
    return {one["address"].removeprefix("res://"): one["value"] for one in result["values"]}


def check_random_edits(project, table, addresses, seed):
    """Each changes one line, reads back, and leaves the rest of the table as it was."""
    draw = random.Random(seed)
    before = {one.address: one.value for one in leaves(project.tree(table))}
    for address in draw.choices(addresses, k=30):
        old = project.read(address)
        new = old.value + draw.randint(1, 9) * (1 if type(old.value) is int else 0.125)
        assert "".join(line[0] for line in changed_lines(project, {address: new})) in ("+", "-+")
        edited = project.edited({address: new})
        assert edited.value(address) == new
        after = {one.address: one.value for one in leaves(edited.tree(table))}
        assert {at for at in before if before[at] != after[at]} == {old.address.partition("#")[0]}
