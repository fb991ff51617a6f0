"""What has no bearing on balance: a game's tests, its tools, and the numbers of its looks."""

from collections.abc import Hashable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import Literal, TypeAlias

from balance_lab.errors import BalanceLabError
from balance_lab.formulas.interpreter.script import ScriptClass
from balance_lab.gamedata.flows import End, Flows
from balance_lab.gamedata.folder import suffix
from balance_lab.gamedata.project import Project
from balance_lab.gamedata.relevance import is_noise, is_only_looks, is_play

Reason: TypeAlias = Literal["tests", "tools", "looks"]

_TESTS = frozenset({"test", "tests", "golden"})
_TOOLS = frozenset({"debug", "editor", "script_templates", "tool", "tools"})
_TEST_BASES = ("GutTest", "GdUnitTestSuite")
_TOOL_BASES = ("EditorScript", "EditorPlugin", "EditorScenePostImport")


class Judge:
    """Decides by how the game uses a file or a value. A name only settles what that leaves open."""

    def __init__(self, project: Project) -> None:
        self._project, self._loader = project, project.lookup.loader

    def is_looks(
        self, name: str, source: Hashable, script: str = "", *, is_key: bool = False
    ) -> bool:
        """`source` is the value in the flows. A key may be an item's id that only a loop reads."""
        if is_play(name) and not is_noise(name):
            return False
        ends = self._flows.ends(source)
        if End.RULES in ends:
            return False
        if is_only_looks(name):
            return True
        if is_key:
            return is_noise(name) and ends == {End.LOOKS}
        is_seen = End.LOOKS in ends or script in self._flows.views
        return ends == {End.LOOKS} or (is_noise(name) and is_seen)

    @cached_property
    def files(self) -> dict[str, Reason]:
        """Tests and tools. One that the game itself refers to is part of it."""
        aside = {file: why for file in self._project.glob("**") if (why := self._suspected(file))}
        users = {file: list(self._users(file)) for file in aside}
        used_by: dict[str, list[str]] = {}
        for file, own in users.items():
            for user in own:
                used_by.setdefault(user, []).append(file)
        pending = [user for user in used_by if user not in aside]
        while pending:
            pending += [file for file in used_by.get(pending.pop(), ()) if aside.pop(file, None)]
        return aside

    def _suspected(self, file: str) -> Reason | None:
        folders = file.removeprefix("res://").lower().split("/")[:-1]
        if _TESTS.intersection(folders):
            return "tests"
        if file.endswith("/balance/players.json"):  # what `train` has learned
            return "tools"
        # Data in a folder of tools is a pickaxe or a hoe.
        if _TOOLS.intersection(folders) and suffix(file) in (".gd", ".cs", ".tscn"):
            return "tools"
        with suppress(BalanceLabError):
            text = self._project.text(file) if suffix(file) == ".gd" else ""
            if any(f"extends {base}" in text for base in _TEST_BASES):
                return "tests"
            if any(f"extends {base}" in text for base in _TOOL_BASES):
                return "tools"
        return None

    def _users(self, file: str) -> Iterator[str]:
        references = self._loader.overwrites.references
        users = references.referrers(file)
        in_folder = references.referrers(file.rpartition("/")[0])  # as for DirAccess, or "%s.tscn"
        users += [user for user in in_folder if suffix(user) in (".gd", ".cs")]
        if name := self._class_names.get(file):
            users += references.scripts_with(name)
        return (user for user in users if user != file and not user.startswith("res://addons/"))

    @cached_property
    def _class_names(self) -> dict[str, str]:
        classes = self._loader.folder.class_names
        return {path: name for name, paths in classes.items() for path in paths}

    @cached_property
    def _flows(self) -> Flows:
        scripts: list[ScriptClass] = []
        for file in self._project.glob("**/*.gd"):
            if file not in self.files:
                with suppress(BalanceLabError, RecursionError):  # the survey reports these
                    scripts.append(self._loader.script(file))
        folder = self._loader.folder
        autoloads = (one for name, one in folder.settings.items() if name.startswith("autoload/"))
        return Flows(scripts, (folder.locate(str(one.value).lstrip("*")) for one in autoloads))
