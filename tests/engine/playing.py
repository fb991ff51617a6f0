"""What the engine's tests share."""

from types import SimpleNamespace

import numpy as np

from balance_lab.runners.base import Batch, Setup


def data_of(root, patches=None):
    """All that the runner needs of a GameData."""
    project = SimpleNamespace(root=root, patched_files=patches or {}, read=None)
    return SimpleNamespace(project=project, overrides={})


def batch_of(level, seeds, **inputs):
    setup = Setup(level, "casual", "touch", {"tap_rate": 5.0}, inputs=inputs)
    return Batch.of([(setup, np.array(list(seeds), np.int64))])


def line_of(path, text):
    lines = path.read_text().splitlines()
    (line,) = (number for number, content in enumerate(lines, 1) if text in content)
    return line


def table(outcomes):
    columns = {"status": outcomes.status, "won": outcomes.won, **outcomes.metrics}
    return {name: column.tolist() for name, column in columns.items()}


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in files}
