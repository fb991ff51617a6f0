"""`recommend`, for a sweep that is in hand or was saved."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path

import jsonschema

from balance_lab.errors import BalanceLabError
from balance_lab.results.schema import shipped_schema
from balance_lab.studies import recommend as study
from balance_lab.studies.tuning.documents import RecommendResult, SweepResult

MAX_BYTES = 500_000_000


def recommend(
    sweep: SweepResult | str | Path,
    *,
    surrogate: bool = False,
    predict: Iterable[Mapping[str, float]] = (),
) -> RecommendResult:
    """Give `sweep`'s result, or where it was saved. Each of `predict` is `{knob: value}`."""
    document = _read(Path(sweep)) if isinstance(sweep, str | Path) else sweep
    return study.recommend(document, surrogate=surrogate, predict=predict)


def _read(path: Path) -> SweepResult:
    file = path / "sweep.json" if path.is_dir() else path
    hint = "Save one with: balance_lab sweep --out DIR"
    try:
        if file.stat().st_size > MAX_BYTES:
            raise BalanceLabError(f"a sweep may have {MAX_BYTES:,} bytes at most", file=str(file))
        document: SweepResult = json.loads(file.read_bytes())
        jsonschema.Draft202012Validator(shipped_schema("sweep")).validate(document)
    except OSError as error:
        cause = f"cannot read a sweep: {error.strerror}"
    except (ValueError, RecursionError) as error:
        cause = f"not valid JSON: {error}"
    except jsonschema.ValidationError as error:
        cause = f"not a saved sweep: at {error.json_path}, {error.message[-200:]}"
    else:
        return document
    raise BalanceLabError(cause, file=str(file), hint=hint)
