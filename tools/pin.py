"""Shows that a change moves no figure, by each command's JSON at a fixed seed.

    python -m tools.pin record OLD --checkout ../before
    python -m tools.pin record NEW
    python -m tools.pin compare OLD NEW

`compare` lists every value that changed or went, and each added field once. It needs Godot.
"""

import argparse
import json
import math
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parents[1]
HP = "data/levels/level_3.tres::hp_scale"
REFERENCE_GAME = ("balance_lab.toml", "extract", "godot_project", "golden")

# By game. Each game's commands run in order, in one copy of it.
COMMANDS = {
    ".": [
        "inspect",
        "params export sheet.csv",
        "params import sheet.csv",
        "simulate --out saved",
        "simulate --level 3 --robustness --runs 1000",
        "mode endless --runs 100",
        "replay --run worst --level 3",
        "career --runs 40",
        "population --players 500 --days 3",
        f"compare --level 2 --level 3 --set {HP}=1.3",
        f"compare --on career --style casual --input mouse --runs 40 --set {HP}=1.3",
        "sweep --level 3 --knob enemy_hp --runs 100 --out saved",
        "recommend saved",
        f"bruteforce --level 3 --knob enemy_hp --style casual --set {HP}=1.77",
        f"tune --level 3 --set {HP}=1.77",
        f"tune --level 3 --style casual --input mouse --budget 1200 --set {HP}=1.77",
        "gen-level --style casual --input mouse",
        "gate --out saved",
        "diff saved/simulate.json saved/gate.json",
        "query saved 'SELECT sum(wins) FROM simulate_cells'",
        "report saved",
        f"set {HP}=1.3",
    ],
    "examples/party_battle": [
        "matchups",
        "career --runs 40",
        "population --players 1000 --days 8",
        "gen-dungeon",
        "disttest --draws 3000",
    ],
    "examples/card_battle": [
        "ablate --style casual --runs 200",
        "drift --runs 1 --value 3",
    ],
    "examples/idle": ["simulate", "calibrate"],
    "examples/dice_duel": ["init --no-trial"],
    "examples/tower_defense": ["simulate --runs 2 --style casual --level meadow"],
    "tests/frozen/v1/game": [
        "gate",
        "tune --objective max:currency --objective min:change",
        "compare --on population --set 'rules.gd::ODDS[\"1\"]=0.5'",
    ],
}


def record(checkout: Path, folder: Path, only: str) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    environment = {**os.environ, "PYTHONPATH": str(checkout.resolve())}
    for game, commands in COMMANDS.items():
        with tempfile.TemporaryDirectory() as scratch:
            copy = _copied(game, Path(scratch).resolve())
            for number, command in enumerate(commands):
                name = f"{Path(game).name or 'reference'}-{number:02}-{command.split()[0]}"
                if re.search(only, name):
                    words = [sys.executable, "-m", "balance_lab", "--json", *shlex.split(command)]
                    ran = subprocess.run(words, cwd=copy, env=environment, capture_output=True)
                    document = json.loads(ran.stdout.decode().replace(copy.as_posix(), "."))
                    document["exit code"] = ran.returncode
                    (folder / f"{name}.json").write_text(json.dumps(document), "utf-8")
                    print(name, ran.returncode, flush=True)


def _copied(game: str, scratch: Path) -> Path:
    left_out = shutil.ignore_patterns(".godot", "__pycache__")
    if game != ".":
        return shutil.copytree(ROOT / game, scratch / "game", ignore=left_out)
    shutil.copy(ROOT / REFERENCE_GAME[0], scratch)
    for name in REFERENCE_GAME[1:]:
        shutil.copytree(ROOT / name, scratch / name, ignore=left_out)
    return scratch


def differences(old: Any, new: Any, path: str = "") -> Iterator[str]:
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old | new:
            if key not in old:
                yield f"added {re.sub(r'[0-9]+]', ']', path)}.{key}"
            else:
                yield from differences(old[key], new.get(key, "(gone)"), f"{path}.{key}")
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for index, pair in enumerate(zip(old, new, strict=True)):
            yield from differences(*pair, f"{path}[{index}]")
    elif old != new and not (
        # Sums made in another order differ in their last digits.
        isinstance(old, float) and isinstance(new, float) and math.isclose(old, new, rel_tol=1e-12)
    ):
        yield f"MOVED {path}: {old!r:.200} -> {new!r:.200}"


def compare(old: Path, new: Path) -> bool:
    moved = False
    for file in sorted(new.glob("*.json")):
        documents = (json.loads((folder / file.name).read_bytes()) for folder in (old, new))
        for line in dict.fromkeys(differences(*documents)):
            moved |= line.startswith("MOVED")
            print(f"{file.stem}: {line}")
    return moved


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    actions = parser.add_subparsers(dest="action", required=True)
    recording = actions.add_parser("record")
    recording.add_argument("folder", type=Path)
    recording.add_argument("--checkout", type=Path, default=ROOT, help="whose code is run")
    recording.add_argument("--only", default="", help="a pattern for the records' names")
    actions.add_parser("compare").add_argument("folders", type=Path, nargs=2)
    given = parser.parse_args()
    if given.action == "record":
        record(given.checkout, given.folder, given.only)
    else:
        sys.exit(compare(*given.folders))


if __name__ == "__main__":
    main()
