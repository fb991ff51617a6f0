"""Compiles a model's driver with numba, or loads it from the cache."""

import pickle
import shutil
import sys
import threading
import types
import uuid
import warnings
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from balance_lab import jit
from balance_lab.cache import CacheFolder
from balance_lab.files import write_atomically
from balance_lab.model import Data, Stream
from balance_lab.runners.kernel.cache_key import cache_key
from balance_lab.runners.kernel.chooser import Chooser
from balance_lab.runners.kernel.diagnosis import compile_error
from balance_lab.runners.kernel.driver import make_driver
from balance_lab.runners.kernel.loading import LoadedModel

KEPT_KERNELS = 256

# numba caches a function beside its file, so each key gets a folder that holds this one.
_ENTRY = b"def enter(arguments):\n    drive(*arguments)\n"

_compiled: dict[str, Callable[..., None]] = {}
_compiling = threading.Lock()


def compiled_driver(
    loaded: LoadedModel, game_class: type[Data], example: tuple[Any, ...]
) -> Callable[..., None]:
    """The driver, to be called with one tuple of the same types as `example`."""
    model = loaded.model
    key = cache_key(game_class, model.run, model.start, model.step, model.leap, loaded.chooses)
    with _compiling:
        if key is None:
            return _compile(loaded, game_class, example, None)
        if key not in _compiled:
            with suppress(OSError), closing(CacheFolder("kernels", key, keep=KEPT_KERNELS)) as kept:
                file = kept.path / f"kernel_{key}.py"
                if not file.exists():
                    write_atomically(file, _ENTRY)
                try:
                    _compiled[key] = _compile(loaded, game_class, example, file)
                except (OSError, EOFError, ImportError, pickle.UnpicklingError):  # it is damaged
                    shutil.rmtree(kept.path / "__pycache__")
        if key not in _compiled:
            _compiled[key] = _compile(loaded, game_class, example, None)
        return _compiled[key]


def _compile(
    loaded: LoadedModel, game_class: type[Data], example: tuple[Any, ...], file: Path | None
) -> Callable[..., None]:
    import numba

    model = loaded.model
    module = types.ModuleType(file.stem if file else f"kernel_{uuid.uuid4().hex}")
    sys.modules[module.__name__] = module  # numba looks it up when it loads the cache
    exec(compile(_ENTRY, str(file or "<kernel>"), "exec"), vars(module))
    entry = numba.njit(module.enter, nogil=True, cache=file is not None)
    signature = (numba.typeof(example),)
    if not (file and _load_quickly(entry, signature)):
        from balance_lab.runners.kernel import (
            native_choosing,  # noqa: F401
            native_lists,
            native_loops,
            native_types,
        )

        jit.OPTIONS["pipeline_class"] = native_loops.Compiler
        native_lists.declare_classes(game_class, model.run, Stream, Chooser)
        drive = make_driver(model, game_class, native_types.view_maker, chooses=loaded.chooses)
        vars(module)["drive"] = jit.kernel(drive)
        jit.register_marked()
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", numba.NumbaWarning)
                entry.compile(signature)
        except (numba.NumbaError, numba.UnsupportedBytecodeError) as error:
            raise compile_error(error, loaded) from None
    entry.disable_compile()
    driver: Callable[..., None] = entry
    return driver


def _load_quickly(entry: Any, signature: Any) -> bool:
    """numba's own way to its cache first imports its whole compiler and scipy: half a second.

    This goes through its private names. If they change, its own way still finds the cache.
    """
    try:
        from numba.core.compiler_lock import global_compiler_lock
        from numba.core.runtime import rtsys

        with global_compiler_lock:
            rtsys.initialize(entry.targetctx)
            stored = entry._cache._load_overload(signature, entry.targetctx)
            if stored is not None:
                entry.add_overload(stored)
                entry.stats.cache_hits[signature] += 1
    except (AttributeError, ImportError, TypeError):
        return False
    return stored is not None
