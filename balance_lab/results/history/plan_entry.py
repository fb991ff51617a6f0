"""Adds an [experiment.NAME] at the end of a plan, and leaves every byte before it as it is."""

import json
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from balance_lab.errors import BalanceLabError
from balance_lab.files import holding, write_all
from balance_lab.gamedata.extraction import Place
from balance_lab.gamedata.folder import composed
from balance_lab.plan.document import MAX_BYTES, PLAN_NAME
from balance_lab.plan.load import load_plan
from balance_lab.plan.validation import faults
from balance_lab.scaffold.quoting import toml_key, toml_list, toml_string

MAX_NAME = 100


def add_experiment(root: Path, name: str, keys: Mapping[str, Any]) -> tuple[Place, str]:
    """Where the table now is, and its text. `keys` are those of the plan's section."""
    name = composed(name)
    if not (0 < len(name) <= MAX_NAME and name.isprintable() and name == name.strip()):
        raise BalanceLabError(
            f"an experiment's name is 1 to {MAX_NAME} characters on one line, with no space around"
        )
    for fault in faults({"experiment": {name: dict(keys)}}):
        raise BalanceLabError(f"it cannot be saved as an experiment: {fault.message}")
    text = _table(name, keys)
    path = root / PLAN_NAME
    with holding(root):
        before = path.read_bytes() if path.is_file() else b""
        plan = load_plan(root)
        if not plan.files:
            raise BalanceLabError(f"there is no {PLAN_NAME} in '{root}' to save it in")
        if name in plan.experiments:
            hint = "Choose another name, or remove that table."
            raise plan.document.error(("experiment", name), f"'{name}' is already there", hint)
        ending = "\r\n" if b"\r\n" in before else "\n"
        ends = before.replace(b"\r", b"")[-2:]
        gap = ending * (0 if ends == b"\n\n" else 1 if ends.endswith(b"\n") else 2)
        after = before + (gap + text.replace("\n", ending)).encode()
        _check_sound(after, text)

        def check(_: str) -> None:
            if path.read_bytes() != before:
                raise BalanceLabError("has just changed, so nothing was written", file=PLAN_NAME)

        write_all(root, {PLAN_NAME: after}, check)
    return Place(PLAN_NAME, before.count(b"\n") + gap.count("\n") + 1), text


def _table(name: str, keys: Mapping[str, Any]) -> str:
    lines = [f"[experiment.{toml_key(name)}]"]
    for key, value in keys.items():
        if isinstance(value, list):
            lines += toml_list(key, list(map(str, value)))
        else:
            lines.append(
                f"{key} = {(toml_string if isinstance(value, str) else json.dumps)(value)}"
            )
    return "\n".join(lines) + "\n"


def _check_sound(plan: bytes, text: str) -> None:
    if len(plan) > MAX_BYTES:
        raise BalanceLabError(f"with it the plan would have over {MAX_BYTES:,} bytes")
    try:
        tomllib.loads(plan.decode("utf-8-sig"))
    except ValueError:  # as when the plan says `experiment = { ... }`
        raise BalanceLabError(
            "a table cannot be added to its experiments as they are written",
            file=PLAN_NAME,
            hint=f"Write each as [experiment.NAME]. This one is:\n{text}",
        ) from None
