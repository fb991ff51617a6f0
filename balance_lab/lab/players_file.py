"""The file of trained players: small, versioned, and meant to be committed."""

import json
import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from balance_lab.errors import BalanceLabError
from balance_lab.lab.stored import read_json, refuse_newer, refuse_to_replace_newer
from balance_lab.learning.basis import Basis, Floats
from balance_lab.learning.players import Players
from balance_lab.learning.scorer import Scorer
from balance_lab.runners.choosing import MAX_TERMS

PLAYERS_FILE = "balance/players.json"
MAX_PLAYERS = 16
_HINT = "Restore it from version control, or run `balance_lab train` to replace it."
_LIST_OF_NUMBERS = re.compile(r"\[\n[-+.e\d,\s]+\]")
_LARGEST = 1e100  # so that no score can overflow


def players_bytes(players: Players) -> bytes:
    document = {
        "schema_version": 1,
        "command": "players",
        "game_data_hash": players.game_data_hash,
        "runner": players.runner,
        "fingerprint": players.fingerprint,
        "lessons": list(players.lessons),
        "total_runs": players.total_runs,
        "players": [{name: _plain(one) for name, one in player.items()} for player in players.each],
    }
    text = json.dumps(document, indent=1, allow_nan=False)
    return (_LIST_OF_NUMBERS.sub(lambda found: "".join(found[0].split()), text) + "\n").encode()


def check_room(root: Path) -> None:
    """Refuses to let training replace a newer file, or one of the game's own of that name."""
    refuse_to_replace_newer(root, PLAYERS_FILE)
    document: Any = {"schema_version": 1}
    with suppress(BalanceLabError):  # it is absent, or damaged
        document = read_json(root / PLAYERS_FILE, PLAYERS_FILE)
    if not _is_ours(document):
        raise BalanceLabError(
            "trained players are saved here, but `balance_lab train` did not write this file",
            file=PLAYERS_FILE,
            hint="Move it, or delete it if it is damaged.",
        )


def _is_ours(document: Any) -> bool:
    return isinstance(document, dict) and "schema_version" in document


def read_players(path: Path) -> Players | None:
    """None for a file of the game's own."""
    document = read_json(path, PLAYERS_FILE, _HINT)
    if not _is_ours(document):
        return None
    refuse_newer(document, PLAYERS_FILE)
    try:
        return players_of(document)
    except (AttributeError, KeyError, OverflowError, TypeError, ValueError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else str(error)
        raise BalanceLabError(f"is damaged: {cause}", file=PLAYERS_FILE, hint=_HINT) from None


def players_of(document: Any) -> Players:
    match document:
        case {
            "schema_version": 1,
            "game_data_hash": str(game_data_hash),
            "runner": str(runner),
            "fingerprint": str(fingerprint),
            "lessons": lessons,
            "total_runs": int(runs),
            "players": list(each),
        } if 0 < len(each) <= MAX_PLAYERS and 0 <= runs < 10**12:
            players = [{name: _scorer(one) for name, one in player.items()} for player in each]
            return Players(players, _texts(lessons), runs, game_data_hash, runner, fingerprint)
    raise ValueError("it is not a whole file of `balance_lab train`")


def _plain(scorer: Scorer) -> dict[str, Any]:
    basis = scorer.basis
    return {
        "gap": scorer.gap,
        "plausible": scorer.plausible,
        "levels": list(basis.levels),
        "state": list(basis.state),
        "scaling": basis.scaling.ravel().tolist(),
        **(
            {"hidden": basis.hidden.tolist(), "units": basis.units.tolist()}
            if basis.units.size
            else {}
        ),
        "terms": basis.terms.ravel().tolist(),
        "names": {name: row.tolist() for name, row in scorer.names.items()},
        "numbers": {name: row.tolist() for name, row in scorer.numbers.items()},
    }


def _scorer(plain: Any) -> Scorer:
    state = _texts(plain["state"])
    scaling = _floats(plain["scaling"]).reshape(len(state), 4)
    basis = Basis(_texts(plain["levels"]), state, scaling, _floats(plain["terms"]).reshape(-1, 6))
    if "hidden" in plain or "units" in plain:
        hidden = _layer(plain["hidden"], len(basis.levels) + len(state))
        basis = replace(basis, hidden=hidden, units=_layer(plain["units"], hidden.shape[1]))
    names, numbers = (
        {name: _floats(row) for name, row in plain[part].items()} for part in ("names", "numbers")
    )
    gap, plausible = _floats([plain["gap"], plain["plausible"]]).tolist()
    width = len(basis.groups)
    if width > MAX_TERMS or not np.isin(basis.terms[:, :2], range(len(state))).all():
        raise ValueError("a decision's terms do not fit its state")
    if not all(0 < len(row) <= width for row in (*names.values(), *numbers.values())):
        raise ValueError("a row of weights does not fit its decision's terms")
    if min(gap, plausible) < 1 / _LARGEST:
        raise ValueError("'gap' and 'plausible' must be above 0")
    return Scorer(basis, names, numbers, gap, plausible)


def _layer(rows: Any, inputs: int) -> Floats:
    weights = [_floats(row) for row in rows]
    widths = {len(row) for row in weights}
    if len(weights) != 1 + inputs or len(widths) > 1 or not 0 < widths.pop() < MAX_TERMS:
        raise ValueError("a decision's network does not fit its state")
    return np.array(weights)


def _texts(value: Any) -> tuple[str, ...]:
    if not isinstance(value, list) or not all(isinstance(one, str) for one in value):
        raise TypeError("a list of names holds something else")
    return tuple(value)


def _floats(value: Any) -> Floats:
    if not isinstance(value, list) or not all(
        isinstance(one, int | float) and abs(one) < _LARGEST for one in value
    ):
        raise TypeError("a list of numbers holds something else")
    return np.array(value, float)
