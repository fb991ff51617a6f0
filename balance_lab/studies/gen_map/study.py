"""Makes one map with the add-on's own code, and saves it as a scene or as its seed."""

import json
import math
import posixpath
import re
from collections.abc import Iterable
from contextlib import suppress

from balance_lab.errors import BalanceLabError
from balance_lab.gamedata.address import resource_path
from balance_lab.lab.lab import Lab, study
from balance_lab.studies.gen_map.documents import GenMapResult
from balance_lab.studies.gen_map.maker import checked_seed, map_maker, require_addon
from balance_lab.studies.new_file import check_can_add, new_file

FOLDER = "maps"


@study
def generate_map(
    lab: Lab,
    kind: str,
    seed: str | int | None = None,
    *,
    settings: str | None = None,
    fields: Iterable[str] = (),
    name: str | None = None,
    seed_only: bool = False,
    write: bool = False,
) -> GenMapResult:
    """`seed` is the lab's by default. `settings` is a `.tres` file, and each field `NAME=VALUE`."""
    seed = checked_seed(lab.seed if seed is None else seed, "map")
    values = dict(map(_field, fields))
    if not write and (seed_only or name):
        raise BalanceLabError("--name and --seed-only say how to save", hint="Add --write.")
    if lab.overrides and not settings:
        hint = "Name their file with --settings, or change one with --field NAME=VALUE."
        raise BalanceLabError("--set cannot reach the default settings", hint=hint)
    suffix = "tres" if seed_only else "tscn"
    stem = name or re.sub(r"\W+", "_", f"{kind}_{seed}".lower())[:60]
    path = resource_path(posixpath.join(FOLDER, f"{stem.removesuffix('.' + suffix)}.{suffix}"))
    if seed_only:
        require_addon(lab, "a map that is saved as its seed")
    if write:
        check_can_add(lab, path, write=True)
    with map_maker(lab, kind, settings, values) as maker:
        made, game = maker.make(seed, suffix if write else ""), maker.lab.fingerprint
    if made.map is None:
        raise BalanceLabError(made.error, file=maker.settings or None)
    if write:
        lab.project.with_files({path: made.text}, {}).write()
    return {
        **lab.header("gen-map", game),
        "kind": kind,
        "map_seed": seed,
        "settings": maker.settings or None,
        "fields": values,
        **made.map,
        "rejections": [{"reason": why, "count": n} for why, n in made.rejections.items()],
        "file": new_file(path, made.text) if write else None,
        "written": write,
    }


def _field(text: str) -> tuple[str, bool | int | float]:
    name, _, written = text.partition("=")
    with suppress(ValueError, OverflowError):
        value = json.loads(re.sub(r"^\.", "0.", written.strip().lower()))
        if isinstance(value, int | float) and math.isfinite(value) and abs(value) < 2**31:
            return name.strip(), value
    hint = "Write NAME=VALUE, with a number, true or false: width=80. The rest needs --settings."
    raise BalanceLabError(f"cannot read the field '{text}'", hint=hint)
