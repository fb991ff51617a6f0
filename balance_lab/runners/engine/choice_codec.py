"""Turns a policy into text for the harness's chooser, and what it logs into columns."""

import base64
import functools
import json
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from balance_lab.runners.choosing import ChoiceLog, Policy


@functools.lru_cache(256)
def policy_text(policy: Policy) -> str:
    rules = {
        decision: {
            "state": list(rule.state),
            "scaling": _floats(rule.scaling),
            "hidden": _floats(rule.hidden),
            "units": _floats(rule.units),
            "terms": _floats(rule.terms),
            "names": {name: _floats(row) for name, row in rule.names.items()},
            "numbers": {name: _floats(row) for name, row in rule.numbers.items()},
            "blunders": _floats([rule.gap, rule.odds]),
            "banned": sorted(rule.banned),
        }
        for decision, rule in policy.rules.items()
    }
    return json.dumps({"rules": rules, "logs": policy.logs}, ensure_ascii=False)


def log_of(sent: Mapping[str, Any]) -> ChoiceLog:
    kinds, names, values = (
        np.frombuffer(base64.b64decode(sent[key]), dtype)
        for key, dtype in (("kinds", "i1"), ("names", "<i4"), ("values", "<f8"))
    )
    return ChoiceLog(kinds, names, values, sent["texts"])


def _floats(values: ArrayLike) -> str:
    return base64.b64encode(np.asarray(values, "<f8").tobytes()).decode()
