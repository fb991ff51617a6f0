import pytest

import balance_lab


@pytest.fixture
def game(write_files):
    """A project whose `a.gd` has this text, with any other files."""

    def make(script, **others):
        files = {name.replace("_", "."): text for name, text in others.items()}
        files = {"project.godot": "config_version=5\n", "a.gd": script, **files}
        return balance_lab.open_project(write_files(files))

    return make
