"""The game as a git revision has it, in a temporary folder. The repository is only read."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from balance_lab.errors import BalanceLabError
from balance_lab.lab.lab import Lab
from balance_lab.notices import notice
from balance_lab.plan.discovery import GODOT_NAME

_SUBMODULE = "160000 "


@contextmanager
def lab_at(lab: Lab, revision: str) -> Iterator[Lab]:
    """Today's plan and model on that revision's game. It has today's bot if it had none."""
    game = lab.plan.project
    if revision.startswith("-"):
        raise BalanceLabError(f"'{revision}' is not a git revision")
    with tempfile.TemporaryDirectory(prefix="balance_lab_", ignore_cleanup_errors=True) as scratch:
        copy = Path(scratch).resolve() / "game"
        git = partial(_git, Path(scratch) / "index", revision)
        top = Path(git(game, "rev-parse", "--show-toplevel"))
        prefix = git(game, "rev-parse", "--show-prefix")
        commit = git(game, "rev-parse", "--verify", f"{revision}^{{commit}}")
        git(top, "read-tree", f"{commit}:{prefix}")
        into = f"--prefix={copy.as_posix()}/"
        git(top, "checkout-index", "--all", "--ignore-skip-worktree-bits", into)
        if not (copy / GODOT_NAME).is_file():
            raise BalanceLabError(f"{revision} has no {prefix}{GODOT_NAME}")
        for entry in git(top, "ls-files", "--stage", "-z").split("\0"):
            name = entry.partition("\t")[2]
            if entry.startswith(_SUBMODULE) and (game / name).is_dir():
                message = f"the submodule {name} is taken as it is today"
                lab.notify(notice("SUBMODULE_AS_TODAY", message))
                ignore = shutil.ignore_patterns(".git")
                shutil.copytree(game / name, copy / name, ignore=ignore, dirs_exist_ok=True)
        bot = (lab.plan.bot or "").removeprefix("res://")
        if (game / bot).is_file() and not (copy / bot).exists():
            (copy / bot).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(game / bot, copy / bot)
        with lab.apart(replace(lab.plan, project=copy), asked_overrides={}, observer=None) as past:
            if lab.observer:  # nothing in a saved run would tell the two games apart
                lab.remark(f"--save-runs keeps today's runs only, not those of {revision}")
            yield past


def _git(index: Path, revision: str, folder: Path, *words: str) -> str:
    env = {**os.environ, "GIT_INDEX_FILE": str(index)}
    try:
        done = subprocess.run(["git", *words], cwd=folder, env=env, capture_output=True)
    except OSError as error:
        raise BalanceLabError(f"comparing with a revision needs git: {error.strerror}") from None
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip().removeprefix("fatal: ")
        raise BalanceLabError(f"cannot read the git revision '{revision}'", hint=f"git: {said}")
    return os.fsdecode(done.stdout).rstrip("\r\n")
