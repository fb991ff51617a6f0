"""`recommend`, for a sweep that is in hand or was saved."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from balance_lab.errors import BalanceLabError
from balance_lab.files import recover
from balance_lab.lab.stored import read_json, refuse_newer
from balance_lab.results.schema import schema_fault
from balance_lab.studies.recommend import study
from balance_lab.studies.recommend.documents import RecommendResult
from balance_lab.studies.sweep.documents import SweepResult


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
    recover(path)
    file = path / "sweep.json" if path.is_dir() else path
    hint = "Save one with: balance_lab sweep --out DIR"
    document: SweepResult = read_json(file, str(file), hint)
    refuse_newer(document, str(file))
    if fault := schema_fault("sweep", document):
        raise BalanceLabError(f"not a saved sweep: {fault}", file=str(file), hint=hint)
    return document
