"""Opening a game, an example or an archive. Only here may a path lead out of the open project."""

import re
from pathlib import Path
from typing import Any

import platformdirs

from balance_lab.errors import BalanceLabError
from balance_lab.results.archive.unpacking import check_archive, unpack_archive
from balance_lab.scaffold.examples import REFERENCE, examples_by_name
from balance_lab.scaffold.init import init
from balance_lab.workbench.bench import Workbench
from balance_lab.workbench.paths import HELD_NAME, confined, set_held
from balance_lab.workbench.routing import Routes

_REFERENCE = "The reference game, with five levels, a shop and a career. Start here."

routes = Routes()


@routes.get
def examples(bench: Workbench) -> dict[str, Any]:
    return {
        "home": str(platformdirs.user_documents_path() / "balance_lab"),
        "examples": [
            {"name": name, "summary": _REFERENCE if name == REFERENCE else _summary(root)}
            for name, (root, _) in sorted(
                examples_by_name().items(), key=lambda one: one[0] != REFERENCE
            )
        ],
    }


@routes.post
def open_game(bench: Workbench, folder: str) -> None:
    bench.open(_typed(folder))


@routes.post
def open_example(bench: Workbench, name: str, home: str) -> None:
    """In a folder of its name. One that is there already is opened as it is."""
    if name not in examples_by_name() or not (_typed(home) / name).exists():
        init(_typed(home) / name, example=name)
    bench.open(_typed(home) / name)


@routes.upload
def pick_archive(bench: Workbench, copy: Path) -> dict[str, Any]:
    files = _passed(check_archive(copy))["files"]
    kept = copy.replace(bench.picked / f"{copy.stem}.zip")
    return {"archive": kept.name, "files": [one["path"] for one in files]}


@routes.post
def open_archive(bench: Workbench, archive: str, folder: str) -> None:
    """Its code is held back before any of it is on disk."""
    source, home = confined(Path(archive), [bench.picked]), _typed(folder).resolve()
    with bench.lock:
        was_held = (home / HELD_NAME).exists()
        set_held(home, True)
        bench.refresh()
        try:
            _passed(unpack_archive(source, home))
        except BalanceLabError:
            if not was_held:
                (home / HELD_NAME).unlink()
            raise
        bench.open(home)


@routes.post
def allow_code(bench: Workbench) -> None:
    bench.allow_code()


def _passed(checked: Any) -> Any:
    if faults := [f"{one['path']}: {one['message']}" for one in checked["faults"]]:
        raise BalanceLabError(f"{checked['archive']} was not unpacked", hint="\n".join(faults[:20]))
    return checked


def _typed(folder: str) -> Path:
    """Windows copies a path with quotes around it."""
    text = folder.strip().strip('"')
    if not text or "\0" in text:
        raise BalanceLabError("no folder was given", hint="Type or paste its whole path.")
    return Path(text).expanduser()


def _summary(root: Path) -> str:
    """The first sentence under the title of its page."""
    page = (root / "README.md").read_text(encoding="utf-8")
    paragraph = " ".join(page.split("\n\n")[1].split())
    return re.sub(r"\]\([^)]*\)|[\[`*]", "", re.split(r"(?<=\.) ", paragraph)[0])
