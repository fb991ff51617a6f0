"""The open game, as the server itself reads it. It follows the disk, and runs none of its code."""

from pathlib import Path

from balance_lab.errors import BalanceLabError
from balance_lab.gamedata.project import Project
from balance_lab.jobs.failures import explain
from balance_lab.lab.file_stamps import FileStamps
from balance_lab.lab.lab import Lab
from balance_lab.lab.monitor import Event, Monitor
from balance_lab.lab.players_file import PLAYERS_FILE
from balance_lab.lab.workspace import Workspace
from balance_lab.plan.load import load_plan
from balance_lab.plan.plan import Plan
from balance_lab.workbench.paths import is_held
from balance_lab.workbench.sheets import Sheet, read_sheets


class _Silent(Monitor):
    """Notices are in the results, and the server's console has no reader."""

    def emit(self, event: Event) -> None:
        pass


class Game:
    """A plan and its numbers, or the `problem` that keeps them from being read."""

    def __init__(self, root: Path, godot: str | None) -> None:
        self.root = root
        # Only the plan is read then: it may name any program as Godot, which reads binary files.
        self.is_held = is_held(root)
        self.name = root.name
        self.is_reading = False  # for the first time, so that there are no sheets yet
        self.plan: Plan | None = None
        self.sheets: list[Sheet] = []
        self.levels: list[str] = []
        self.problem: BalanceLabError | None = None
        self.model_files: dict[str, bytes | None] = {}  # as last seen, by a worker or here
        self._godot = godot
        self._others = FileStamps()
        self._workspace: Workspace | None = None

    def refresh(self) -> bool:
        """Whether anything is new since the last call."""
        if self.is_held != is_held(self.root):
            self.is_held, self._workspace = not self.is_held, None
            self.sheets, self.levels = [], []
        old_problem, is_new = str(self.problem), self._workspace is None
        try:
            if self._workspace is None:
                self._workspace = Workspace(load_plan(self.root), godot=self._godot)
            others = self._others.update(self._also_played(self._workspace.plan))
            of_model = self._model_has_changed()
            if not (self._workspace.refresh() or others or of_model or is_new):
                return False
        except Exception as error:
            self._workspace, self.plan = None, None
            self.sheets, self.levels, self.problem = [], [], explain(error)
            return str(self.problem) != old_problem
        self.is_reading, self.plan = is_new, self._workspace.plan
        try:
            if not self.is_held:
                lab = self.lab()
                self.name = _name_of(lab.project) or self.root.name
                self.sheets, self.levels = read_sheets(lab), self.plan.levels(lab.data)
            self.problem = None
        except Exception as error:
            self.sheets, self.levels, self.problem = [], [], explain(error)
        self.is_reading = False
        return True

    def _also_played(self, plan: Plan) -> list[Path]:
        """What only a worker reads: the players, and what a model that fails to load may import."""
        beside = plan.model.parent.glob("*.py") if isinstance(plan.model, Path) else ()
        return [self.root / PLAYERS_FILE, *beside]

    def _model_has_changed(self) -> bool:
        seen = self.model_files.copy()
        changed = {name: now for name in seen if (now := _content(Path(name))) != seen[name]}
        self.model_files.update(changed)
        return bool(changed)

    def lab(self) -> Lab:
        """For reading and editing. What plays goes to a worker."""
        if self.is_held:
            raise held_error()
        if self._workspace is None:
            raise self.problem or BalanceLabError("the game is still being read")
        return Lab(self._workspace, monitor=_Silent())

    @property
    def project(self) -> Project:
        return self.lab().project

    @property
    def homes(self) -> list[Path]:
        """The folders that are the project. An archive's plan could name any."""
        return [self.root, *([self.plan.project] if self.plan and not self.is_held else [])]

    @property
    def can_play(self) -> bool:
        return bool(self.plan and (self.plan.model or self.plan.bot) and not self.is_held)


def _content(file: Path) -> bytes | None:
    try:
        return file.read_bytes()
    except OSError:
        return None


def _name_of(project: Project) -> str:
    try:
        return str(project.read("project.godot::application/config/name").value or "")
    except BalanceLabError:
        return ""


def held_error() -> BalanceLabError:
    hint = "Read its plan, bot and model. If you trust them, choose Play."
    return BalanceLabError("the archive's code has not been allowed to run", hint=hint)
