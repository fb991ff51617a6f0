from tests.matrix.conftest import game as game
