"""The game and its model as one archive, which a worker keeps under its content hash."""

import io
import tempfile
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path, PurePosixPath

from balance_lab.cache import CacheFolder
from balance_lab.errors import BalanceLabError
from balance_lab.runners.sources import describe, hash_of, scan

MAX_BYTES = 2**31
KEPT_BUNDLES = 8

# A model needs only the files that hold numbers. The others just have to exist.
_READ = {".gd", ".tres", ".tscn", ".godot", ".json", ".csv", ".tsv", ".txt", ".uid", ".import"}
_READ |= {".cs", ".cfg", ".ini", ".pandora"}
_LARGEST_BINARY_DATA = 2**20  # a larger .res or .scn file is a mesh or a baked level


class Bundle:
    """What is sent to workers: the Godot project as `game/`, and a Python model as `model/`."""

    def __init__(
        self, project: Path, exclude: Sequence[str], model_files: Mapping[str, bytes] | None
    ) -> None:
        self._root = root = project.resolve()
        sources = scan(root, exclude)
        self._whole = {
            name: file.digest
            for name, file in sources.readable().items()
            if model_files is None
            or PurePosixPath(name).suffix.lower() in _READ
            or (name.lower().endswith((".res", ".scn")) and file.size <= _LARGEST_BINARY_DATA)
        }
        self._files = {**sources.files, **self._whole}
        # A log that the game could name may still be growing.
        self._fixed = {name for name, file in sources.files.items() if file.affects_play}
        self._model_files = model_files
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
                is_checked = name in self._whole and name in self._fixed
                if is_checked and describe(root, name).digest != self._whole[name]:
                    raise BalanceLabError("changed while the command was running", file=name)
                archive.writestr(f"game/{name}", content)
            for name, content in (self._model_files or {}).items():
                archive.writestr(f"model/{name}", content)
        return buffer.getvalue()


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
