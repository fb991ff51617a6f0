"""`project pack`: the same files always give the same bytes."""

import hashlib
import io
import os
import re
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path

from balance_lab.errors import BalanceLabError
from balance_lab.files import holding, save
from balance_lab.lab.documents import Header
from balance_lab.lab.lab import Lab
from balance_lab.lab.players_file import PLAYERS_FILE
from balance_lab.plan.document import PLAN_NAME
from balance_lab.plan.plan import Plan
from balance_lab.results import strict_json
from balance_lab.results.archive import manifest
from balance_lab.results.archive.manifest import MANIFEST_NAME, ManifestResult, PackedFile
from balance_lab.results.saving import holds_results

_RECORDS = (
    "BALANCE_PLAN.md",
    "golden/cells.json",
    "golden/calibration.json",
    "golden/snapshot.json",
    PLAYERS_FILE,
)
_RESULTS_DEPTH = 3
_NOT_OURS = {"__pycache__", "node_modules"}


class ProjectPackResult(Header):
    """The archive that `project pack` wrote."""

    archive: str  # its name
    sha256: str
    files: list[PackedFile]


def pack_project(lab: Lab, archive: str | Path, *more: str | Path) -> ProjectPackResult:
    """Pack the plan, its bot, model, records and saved results, and any `more` files or folders."""
    plan, archive = lab.plan, Path(archive)
    if not plan.files:
        raise BalanceLabError(f"there is no {PLAN_NAME} in '{plan.root}', so nothing to pack")
    _refuse_to_replace_other_data(archive)
    given = [Path(os.path.abspath(one)) for one in more]  # noqa: PTH100
    given = [*result_folders(plan.root), *given]
    with ExitStack() as held:
        for folder in sorted({one.resolve() for one in given if holds_results(one)}):
            held.enter_context(holding(folder))
        sources = _named_files(plan, given)
        sources = {name: one for name, one in sources.items() if one.resolve() != archive.resolve()}
        _check(sources)
        contents = {name: sources[name].read_bytes() for name in sorted(sources)}
    files = [
        PackedFile(path=name, size=len(content), sha256=hashlib.sha256(content).hexdigest())
        for name, content in contents.items()
    ]
    listing = strict_json.dumps(ManifestResult(schema_version=1, command="manifest", files=files))
    packed = _zipped({MANIFEST_NAME: listing.encode(), **contents})
    save(archive, packed)
    return ProjectPackResult(
        schema_version=1,
        notices=[],
        command="project pack",
        archive=archive.name,
        sha256=hashlib.sha256(packed).hexdigest(),
        files=files,
    )


def _zipped(contents: dict[str, bytes]) -> bytes:
    """Uncompressed, since two builds of zlib compress the same bytes differently."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in contents.items():
            entry = zipfile.ZipInfo(name)  # dated 1980
            entry.create_system, entry.external_attr = 3, 0o100644 << 16
            archive.writestr(entry, content)
    return buffer.getvalue()


def _named_files(plan: Plan, more: Iterable[Path]) -> dict[str, Path]:
    """Named from the nearest folder above all the plan's own files, so its paths still hold."""
    own = [plan.root / name for name in plan.files]
    own += [path for name in _RECORDS if (path := plan.root / name).is_file()]
    own += [*_model_files(plan), *_bot_files(plan)]
    own = [Path(os.path.normpath(path)) for path in own]
    base = Path(os.path.commonpath([plan.root, *(path.parent for path in own)]))
    named = {path.relative_to(base).as_posix(): path for path in own}
    for given in more:
        if not given.exists():
            raise BalanceLabError("there is no such file or folder", file=str(given))
        given = given.parent.resolve() / given.name
        start = base if given.is_relative_to(base) else given.parent
        for path in _files_under(given):
            name = path.relative_to(start).as_posix()
            if named.setdefault(name, path) != path:
                raise BalanceLabError(f"'{path}' and '{named[name]}' would both be '{name}'")
    return named


def _model_files(plan: Plan) -> list[Path]:
    """The model and the files that it imports or reads. A built-in model comes with balance_lab."""
    if not isinstance(plan.model, Path):
        return []
    from balance_lab.runners.kernel.loading import load_model

    return [Path(name) for name in load_model(plan.model).all_files]


def _bot_files(plan: Plan) -> Iterator[Path]:
    """The bot, and the scripts in its folder that it names. The game itself is not packed."""
    if plan.bot is None:
        return
    bot = plan.project / plan.bot.removeprefix("res://")
    if not bot.is_file():
        raise plan.document.error(("runner", "bot"), f"there is no {plan.bot}")
    beside = [] if bot.parent == plan.project else sorted(bot.parent.rglob("*.gd"))
    texts = {path: path.read_bytes() for path in (bot, *beside)}
    found = [bot]
    for script in found:
        yield script
        if (uid := script.with_name(f"{script.name}.uid")).is_file():
            yield uid
        for other, text in texts.items():
            names = [other.name.encode(), *re.findall(rb"\bclass_name\s+(\w+)", text)]
            pattern = rb"(?<!\w)(?:%s)(?!\w)" % b"|".join(map(re.escape, names))
            if other not in found and re.search(pattern, texts[script]):
                found.append(other)


def _visible(folder: Path) -> list[Path]:
    """Links are left out, so that nothing from elsewhere is packed unasked."""
    return [
        path
        for path in sorted(folder.iterdir())
        if (path.name == ".gdignore" or not path.name.startswith("."))
        and path.name not in _NOT_OURS
        and not path.is_symlink()
    ]


def result_folders(folder: Path, depth: int = _RESULTS_DEPTH) -> Iterator[Path]:
    for inner in _visible(folder) if depth else ():
        if inner.is_dir() and not (inner / PLAN_NAME).exists():
            yield from [inner] if holds_results(inner) else result_folders(inner, depth - 1)


def _files_under(path: Path) -> Iterator[Path]:
    if path.is_dir():
        for inner in _visible(path):
            yield from _files_under(inner)
    elif path.is_file():
        yield path


def _check(sources: dict[str, Path]) -> None:
    """Whatever is packed can be unpacked."""
    for fault in manifest.name_faults(sources):
        raise BalanceLabError(f"cannot be packed: {fault['message']}", file=fault["path"])
    sizes = {name: path.stat().st_size for name, path in sources.items()}
    largest = max(sizes, key=sizes.__getitem__)
    if sizes[largest] > manifest.MAX_FILE_BYTES:
        message = f"a packed file may have {manifest.MAX_FILE_BYTES:,} bytes at most"
        raise BalanceLabError(message, file=largest)
    if len(sizes) > manifest.MAX_FILES or sum(sizes.values()) > manifest.MAX_TOTAL_BYTES:
        raise BalanceLabError(
            f"an archive may have {manifest.MAX_FILES:,} files and "
            f"{manifest.MAX_TOTAL_BYTES:,} bytes at most",
            hint=f"The largest is {largest}.",
        )


def _refuse_to_replace_other_data(path: Path) -> None:
    if not path.is_file() or not path.stat().st_size:
        return
    try:
        with zipfile.ZipFile(path) as archive, archive.open(MANIFEST_NAME) as listing:
            is_ours = b'"command": "manifest"' in listing.read(100)
    except (zipfile.BadZipFile, KeyError):
        is_ours = False
    if not is_ours:
        raise BalanceLabError(
            "this is not an archive of balance_lab, so it is not replaced",
            file=str(path),
            hint="Pack to another name.",
        )
