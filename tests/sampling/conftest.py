from tests.careers.conftest import toy as toy
from tests.matrix.conftest import game as game
