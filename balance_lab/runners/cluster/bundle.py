"""The game and its model as one archive, which a worker keeps under its content hash."""

import glob
import io
import re
import tempfile
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path, PurePosixPath

from balance_lab.cache import CacheFolder
from balance_lab.errors import BalanceLabError
from balance_lab.runners.sources import describe, hash_of, scan

MAX_BYTES = 2**31
KEPT_BUNDLES = 8

# A model needs only the files that hold numbers. The others just have to exist.
_READ = {".gd", ".tres", ".tscn", ".godot", ".json", ".csv", ".tsv", ".txt", ".uid", ".import"}
# A worker's Godot imports these by itself. It has no plugins, so what they imported is sent.
_BUILT_IN_IMPORTER = re.compile(
    rb'^importer="(texture|\w+_texture|texture_atlas|image|bitmap|svg|font_data_\w+|scene'
    rb'|animation_library|wavefront_obj|wav|oggvorbisstr|mp3|glsl|csv_translation)"',
    re.MULTILINE,
)
_IMPORTED = re.compile(rb'"res://\.godot/imported/([^"/]+-[0-9a-f]{32})\.')


class Bundle:
    """What is sent to workers: the Godot project as `game/`, and a Python model as `model/`."""

    def __init__(
        self, project: Path, exclude: Sequence[str], model_files: Mapping[str, bytes] | None
    ) -> None:
        self._root = root = project.resolve()
        self._files = dict(scan(root, exclude).files)
        if model_files is None:
            imported = list(_imported_by_plugins(root, self._files))
            self._files |= {name: describe(root, name) for name in imported}
        self._model_files = model_files
        self._whole = {
            name: file.digest
            for name, file in self._files.items()
            if file.affects_play
            and (model_files is None or PurePosixPath(name).suffix.lower() in _READ)
        }
        model = [f"{name}\0{content!r}" for name, content in (model_files or {}).items()]
        game = [f"{name}\0{self._whole.get(name, '')}" for name in sorted(self._files)]
        self.digest = hash_of([*model, *game])[:32]

    def archive(self) -> bytes:
        root = self._root
        if sum((root / name).stat().st_size for name in self._whole) > MAX_BYTES:
            raise BalanceLabError(
                f"the project is over {MAX_BYTES // 2**30} GB, too large to send to a cluster",
                hint="List what the game does not need in `exclude` under [engine].",
            )
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for name in self._files:
                content = (root / name).read_bytes() if name in self._whole else b""
                if name in self._whole and describe(root, name).digest != self._whole[name]:
                    raise BalanceLabError("changed while the command was running", file=name)
                archive.writestr(f"game/{name}", content)
            for name, content in (self._model_files or {}).items():
                archive.writestr(f"model/{name}", content)
        return buffer.getvalue()


def _imported_by_plugins(root: Path, names: Iterable[str]) -> Iterator[str]:
    for name in names:
        settings = (root / name).read_bytes() if name.endswith(".import") else b""
        if not _BUILT_IN_IMPORTER.search(settings):
            for stem in set(_IMPORTED.findall(settings)):
                pattern = f".godot/imported/{glob.escape(stem.decode(errors='replace'))}.*"
                yield from (file.relative_to(root).as_posix() for file in root.glob(pattern))


@contextmanager
def unpacked(digest: str, archive: bytes | None) -> Iterator[Path | None]:
    """The folder of a bundle on this machine, or None if it has never been sent here."""
    with closing(CacheFolder("bundles", digest, keep=KEPT_BUNDLES)) as kept:
        folder = kept.path / "files"
        if archive is not None and not folder.is_dir():
            with tempfile.TemporaryDirectory(dir=kept.path) as scratch:
                zipfile.ZipFile(io.BytesIO(archive)).extractall(Path(scratch, "files"))
                try:
                    Path(scratch, "files").rename(folder)
                except OSError:
                    if not folder.is_dir():  # else another worker on this machine was first
                        raise
        yield folder if folder.is_dir() else None
