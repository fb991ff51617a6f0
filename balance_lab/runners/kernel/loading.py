"""Finds a model, runs its file and checks what it declares."""

import hashlib
import os
import traceback
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

from balance_lab import models
from balance_lab.errors import BalanceLabError, suggest
from balance_lab.jit import native_body
from balance_lab.model import Data, Model, Player, Pool, Run, Stream
from balance_lab.model.layout import declaration_error, layout_of, reachable_classes
from balance_lab.model.memory import Inline, Number
from balance_lab.runners.kernel.data_files import files_read_by
from balance_lab.runners.kernel.options import member_name
from balance_lab.runners.kernel.source import Sources

_BUILT_IN = Path(models.__file__).parent


@dataclass(frozen=True)
class LoadedModel:
    """A model, and all that it was made from."""

    model: Model
    path: Path
    files: dict[str, bytes]  # of its code. Its own comes first
    data_files: dict[str, bytes]  # that the code read as it loaded
    choice_texts: frozenset[str]  # every name in its code that a choice could log. Else it has none

    @property
    def chooses(self) -> bool:
        return bool(self.choice_texts)

    @property
    def all_files(self) -> dict[str, bytes]:
        return self.files | self.data_files

    def portable_files(self) -> dict[str, bytes]:
        """Named from the nearest folder above them all, so that they still find each other."""
        paths = {Path(os.path.normpath(file)): content for file, content in self.all_files.items()}
        base = os.path.commonpath([path.parent for path in paths])
        return {path.relative_to(base).as_posix(): content for path, content in paths.items()}

    @property
    def hash(self) -> str:
        """The same on every machine and with either line end."""
        digest = hashlib.sha256()
        for content in self.all_files.values():
            digest.update(hashlib.sha256(content.replace(b"\r\n", b"\n")).digest())
        return digest.hexdigest()


def built_in_models() -> dict[str, Path]:
    return {file.stem: file for file in sorted(_BUILT_IN.glob("[a-z]*.py"))}


def load_model(model: str | Path) -> LoadedModel:
    """Load a built-in model by its name, or a model's file by its path."""
    path = built_in_models().get(str(model), Path(model)).absolute()
    if not path.is_file():
        if path.suffix == ".py":
            raise BalanceLabError("the model's file does not exist", file=str(path))
        raise BalanceLabError(
            f"there is no built-in model named '{model}'",
            hint=f"{suggest(str(model), built_in_models())} A model of your own is a .py file.",
        )
    sources = Sources(path)
    try:
        # Listening for files slows all of Python a little, and a built-in model reads none.
        reading = (
            nullcontext(dict[str, bytes]())
            if path.parent == _BUILT_IN
            else files_read_by(sources.files)
        )
        with reading as data_files, sources.imported() as module:
            checked = _checked(module, str(path))
        return LoadedModel(
            checked, path, sources.files, data_files, _choice_texts(checked, sources)
        )
    except BalanceLabError as error:
        error.file = error.file or str(path)
        raise
    except SyntaxError as error:
        raise BalanceLabError(error.msg, file=error.filename, line=error.lineno) from None
    except (Exception, SystemExit) as error:
        frames = [
            f for f in traceback.extract_tb(error.__traceback__) if f.filename in sources.files
        ]
        raise BalanceLabError(
            f"the model does not load: {type(error).__name__}: {error}",
            file=frames[-1].filename if frames else str(path),
            line=frames[-1].lineno if frames else None,
        ) from None


def _choice_texts(model: Model, sources: Sources) -> frozenset[str]:
    if not sources.choice_texts:
        return frozenset()
    layouts = map(layout_of, reachable_classes(model.game, model.run))
    fields = {name for layout in layouts for name in layout.fields}
    members = {member_name(member) for enum in sources.enums for member in enum}
    return frozenset(sources.choice_texts | fields | members)


def _checked(module: ModuleType, file: str) -> Model:
    model = vars(module).get("MODEL")
    example = "Write `MODEL = Model(Game, Battle, start=start, step=step)`."
    if not isinstance(model, Model):
        raise BalanceLabError("the file defines no MODEL", hint=example)
    for cls, base in ((model.game, Data), (model.run, Run)):
        if not (isinstance(cls, type) and issubclass(cls, base)):
            name = getattr(cls, "__name__", cls)
            raise BalanceLabError(f"{name} must be a subclass of {base.__name__}", hint=example)
    for function in (model.start, model.step, model.leap or model.step):
        code = getattr(function, "__code__", None)
        if code is None or native_body(function) is None or code.co_argcount != 2:
            raise BalanceLabError(
                "`start`, `step` and `leap` must each be a @kernel function of (game, run)",
                file=code.co_filename if code else file,
                line=code.co_firstlineno if code else None,
            )
    if not isinstance(model.max_steps, int) or not 0 < model.max_steps < 2**62:
        raise BalanceLabError("max_steps must be a whole number above zero")
    _check_fields(model)
    return model


def _check_fields(model: Model) -> None:
    for cls in reachable_classes(model.game, model.run):
        layout = layout_of(cls)
        for name in layout.formulas if cls is not model.game else ():
            raise declaration_error(
                cls, name, f"is a formula, so it belongs in {model.game.__name__}"
            )
        for name, field in layout.fields.items():
            role = field.declaration.role
            if role != "plain" and cls is not model.run:
                raise declaration_error(
                    cls, name, f"is {role}(), so it belongs in {model.run.__name__}"
                )
            inner = field.kind.target if isinstance(field.kind, Inline) else Run
            if inner is Stream and role != "plain":
                raise declaration_error(cls, name, f"is seeded for each run, so it is not {role}()")
            if issubclass(inner, Pool) and Stream in reachable_classes(inner):
                hint = f"Keep streams in {model.run.__name__}, one for each purpose."
                raise declaration_error(cls, name, "holds a Stream, which nothing seeds", hint)
    fields = layout_of(model.run).fields
    player = fields["player"].kind
    if not (isinstance(player, Inline) and issubclass(player.target, Player)):
        hint = "Give your field another name, or subclass Player to add figures."
        raise declaration_error(model.run, "player", "is the simulated Player", hint)
    for name, wanted in (("time", float), ("grade", int)):
        if name in fields and fields[name].kind != Number(wanted):
            raise declaration_error(model.run, name, f"must be of type {wanted.__name__}")
