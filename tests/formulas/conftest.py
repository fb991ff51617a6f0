import pytest

from balance_lab.gamedata.project import Project


@pytest.fixture
def game(write_files):
    """A project whose `a.gd` has this text, with any other files."""

    def make(script, **others):
        files = {name.replace("_", "."): text for name, text in others.items()}
        files = {"project.godot": "config_version=5\n", "a.gd": script, **files}
        return Project(write_files(files))

    return make
