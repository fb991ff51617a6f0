"""A game's values as people read them."""

import json

from balance_lab.gamedata.term_values import shortest_float32
from balance_lab.gamedata.value import Scalar


def shown(value: Scalar | None) -> str:
    if value is None:
        return "unknown"
    if isinstance(value, float):
        return repr(shortest_float32(value))
    return json.dumps(value, ensure_ascii=False)
