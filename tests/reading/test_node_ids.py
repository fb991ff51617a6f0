"""Since Godot 4.6 an override follows a renamed or moved node by its id."""

import random

from balance_lab import BalanceLabError
from balance_lab.gamedata.project import Project
from balance_lab.gamedata.survey import survey
from tests.reading.engine import ask

GUN = "extends Node\n@export var damage := 5\n"
SCENES = 60


def scene(uses, *nodes):
    lines = ["[gd_scene format=3]", '[ext_resource type="Script" path="res://gun.gd" id="gun"]']
    lines += [f'[ext_resource type="PackedScene" path="res://{uses}" id="scene"]'] if uses else []
    return "\n".join([*lines, *nodes, ""])


def gun(heading):
    return f'[node type="Node" {heading}]\nscript = ExtResource("gun")'


def random_paths(rng, names):
    """A path for each of the ids from 1, under the root or an earlier node."""
    paths = {0: "."}
    for number, name in enumerate(names, 1):
        paths[number] = f"{rng.choice(list(paths.values()))}/{name}".removeprefix("./")
    return paths


def place(path):
    parent, _, name = path.rpartition("/")
    return f'name="{name}" parent="{parent or "."}"'


def reshuffled_base(seed):
    """A scene that inherits or instances a base, saved before the base's nodes were moved."""
    rng = random.Random(seed)
    then, now = random_paths(rng, "ABCD"), random_paths(rng, rng.sample("ABCDEF", 4))
    base = [gun('name="Base" unique_id=9')]
    base += [gun(f"{place(now[number])} unique_id={number}") for number in range(1, 5)]
    prefix, above = rng.choice([("", []), ("Inner/", [8])])
    top = ['[node name="Top" unique_id=7 instance=ExtResource("scene")]']
    if prefix:
        inner = '[node name="Inner" parent="." unique_id=8 instance=ExtResource("scene")]'
        top = [gun('name="Top" unique_id=7'), inner]
    ids = {path: number for number, path in then.items()}
    for number in sorted(rng.sample(range(1, 5), 3)):
        parent = ids.get(then[number].rpartition("/")[0])
        chain = ", ".join(map(str, [*above, parent]))
        by_id = f"parent_id_path=PackedInt32Array({chain})" if parent else ""
        heading = f"{place(prefix + then[number])} {by_id} unique_id={number}"
        top.append(f"[node {heading}]\ndamage = {number * 10}")
    chain = ", ".join(map(str, [*above, 4]))
    added = f"{place(f'{prefix}{then[4]}/Added')} parent_id_path=PackedInt32Array({chain})"
    top.append(gun(f"{added} unique_id=6"))
    files = {
        f"base{seed}.tscn": scene("", *base),
        f"top{seed}.tscn": scene(f"base{seed}.tscn", *top),
    }
    paths = [prefix + path for path in now.values() if path != "."]
    return files, [f"top{seed}.tscn::{path}:damage" for path in (*paths, f"{paths[-1]}/Added")]


def value_or_none(project, address):
    try:
        return project.value(address)
    except BalanceLabError:
        return None


def test_overrides_and_edits_land_where_godot_puts_them(godot, write_files):
    files, addresses = {"project.godot": "config_version=5\n", "gun.gd": GUN}, []
    for seed in range(SCENES):
        more_files, more = reshuffled_base(seed)
        files |= more_files
        addresses += more
    root = write_files(files)
    project = Project(root)
    theirs = ask(godot, root, addresses)
    # Godot renames a node whose parent it cannot find, and so changes the paths under it too.
    renamed = [
        f"top{seed}.tscn::{path}:damage"
        for seed in range(SCENES)
        for path, node in project.lookup.loader.scene(f"res://top{seed}.tscn").items()
        if node.unread
    ]
    assert {theirs[address] for address in renamed} == {None}
    broken = tuple(address.partition(":")[0] for address in renamed)
    addresses = [address for address in addresses if not address.startswith(broken)]
    ours = {address: value_or_none(project, address) for address in addresses}
    assert ours == {address: theirs[address] for address in addresses}
    assert len(ours) > 150
    assert set(ours.values()) == {None, 5, 10, 20, 30, 40}
    edits = {address: 100 + n for n, address in enumerate(addresses) if ours[address]}
    project.edited(edits).write()
    assert ask(godot, root, list(edits)) == edits


def test_a_renamed_node_is_surveyed_and_edited_on_its_own_line(write_files):
    base = scene("", gun('name="Base"'), gun('name="Cannon" parent="." unique_id=2'))
    elite = scene(
        "base.tscn",
        '[node name="Elite" instance=ExtResource("scene")]',
        '[node name="Gun" parent="." unique_id=2]\ndamage = 40',
    )
    project = Project(write_files({"gun.gd": GUN, "base.tscn": base, "elite.tscn": elite}))
    found = {one.address: one.value for one in survey(project, ["res://elite.tscn"]).values()}
    assert found["res://elite.tscn::Cannon:damage"] == 40
    edited = project.edited({"elite.tscn::Cannon:damage": 41})
    assert edited.text("elite.tscn") == elite.replace("40", "41")
