import pytest

from tests.matrix.conftest import game as game


@pytest.fixture
def no_godot(monkeypatch, tmp_path):
    for name in ("GODOT", "GODOT_PATH"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
