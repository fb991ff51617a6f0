"""A random forest over a sweep's points, for each series."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from balance_lab.errors import BalanceLabError, missing_extra
from balance_lab.studies.knobs.knob import Point
from balance_lab.studies.recommend.documents import Prediction, SeriesFit, Surrogate
from balance_lab.studies.sweep.documents import SweepResult

MIN_POINTS = 10
FOLDS = 5
TREES = 60


def fit_surrogate(sweep: SweepResult, untried: Sequence[Point]) -> Surrogate:
    """Importance is the held-out error that shuffling a knob adds, as a share over all knobs."""
    try:
        from sklearn.ensemble import RandomForestRegressor
    except ImportError:
        raise missing_extra("--surrogate", "surrogate") from None

    points = {tuple(p["values"]): p["readings"] for p in (*sweep["points"], *sweep["axis_points"])}
    # Axis points crowd along lines, where a forest does better than it would at a new point. They
    # help to fit it, and are never held out.
    planned = len({tuple(point["values"]) for point in sweep["points"]})
    if planned < MIN_POINTS:
        raise BalanceLabError(
            f"a surrogate needs {MIN_POINTS} points, and this sweep has {planned}",
            hint="Sweep again with more --points.",
        )
    x = np.array(list(points), float)
    table = np.array([[reading["value"] for reading in row] for row in points.values()], float)
    known = np.flatnonzero(~np.isnan(table).any(axis=0))
    if not known.size:
        raise BalanceLabError("no series has a value at every point of this sweep")
    # One forest fits all series, so each is scaled to count alike.
    scale = np.where(np.ptp(table[:, known], axis=0) > 0, table[:, known].std(axis=0), 1.0)
    y = table[:, known] / scale

    def forest(rows: NDArray[np.bool_]) -> RandomForestRegressor:
        targets = y[rows] if known.size > 1 else y[rows].ravel()
        return RandomForestRegressor(TREES, random_state=0).fit(x[rows], targets)

    generator = np.random.default_rng(0)
    folds = np.full(len(x), FOLDS)
    folds[:planned] = generator.permutation(planned) % FOLDS
    squares, guessed = np.zeros(known.size), np.zeros(known.size)
    shuffled = np.zeros((x.shape[1], known.size))
    for fold in range(FOLDS):
        held = folds == fold
        model, truth = forest(~held), y[held]
        squares += np.square(model.predict(x[held]).reshape(truth.shape) - truth).sum(axis=0)
        guessed += np.square(y[~held].mean(axis=0) - truth).sum(axis=0)
        for axis in range(x.shape[1]):
            mixed = x[held].copy()
            mixed[:, axis] = generator.choice(x[:, axis], len(mixed))
            shuffled[axis] += np.square(model.predict(mixed).reshape(truth.shape) - truth).sum(0)
    added = np.maximum(shuffled - squares, 0)
    fits = [
        SeriesFit(
            series=int(index),
            held_out_error=float(np.sqrt(squares[at] / planned) * scale[at]),
            baseline_error=float(np.sqrt(guessed[at] / planned) * scale[at]),
            importances=_shares(added[:, at].tolist()),
        )
        for at, index in enumerate(known)
    ]
    predictions = []
    if untried:
        rows = forest(folds >= 0).predict(np.array(untried, float)).reshape(len(untried), -1)
        for point, row in zip(untried, rows, strict=True):
            predictions.append(Prediction(values=list(point), predicted=(row * scale).tolist()))
    importances = _shares(added.sum(axis=1).tolist())
    return Surrogate(points=len(x), importances=importances, fits=fits, predictions=predictions)


def _shares(amounts: list[float]) -> list[float]:
    total = sum(amounts)
    return [amount / total if total > 1e-12 else 0.0 for amount in amounts]
