"""The document that `disttest` prints."""

from typing import Literal, NotRequired, TypeAlias, TypedDict

from balance_lab.lab.documents import PlayHeader

FitVerdict: TypeAlias = Literal["MATCHES", "DIFFERS", "TOO_FEW_DRAWS"]


class Bucket(TypedDict):
    """Some outcomes, with how often they should come and how often they did."""

    outcomes: list[str]  # several where small ones were merged
    share: float  # as declared
    expected: float
    observed: int
    residual: float  # in standard deviations


class Impossible(TypedDict):
    """An outcome that was drawn, and that the declaration rules out."""

    outcome: str
    count: int


class FitTest(TypedDict):
    """A chi-square test of counts against their declared shares."""

    of: Literal["outcomes", "pulls"]
    verdict: FitVerdict
    n: int
    buckets: list[Bucket]
    impossible: list[Impossible]  # the commonest of what the declaration rules out
    chi_square: NotRequired[float]
    degrees_of_freedom: NotRequired[int]
    p_value: NotRequired[float]
    p_adjusted: NotRequired[float]  # by Holm's method, over every test of the command


class PullQuantile(TypedDict):
    """A quantile of the pulls that a hit takes."""

    quantile: float
    declared: int
    # None where there were too few hits to say.
    observed: float | None
    ci_low: float | None
    ci_high: float | None


class Pulls(TypedDict):
    """The pulls that a hit takes, as declared and as observed."""

    hits: int
    declared_mean: float
    observed_mean: float | None
    certain_at: int | None
    longest: int
    quantiles: list[PullQuantile]


class DistributionResult(TypedDict):
    """The tests of one [distribution.NAME]."""

    name: str
    source: str
    declared: Literal["weighted", "uniform", "normal", "chance"]
    read_from: list[str]
    draws: int
    verdict: FitVerdict
    tests: list[FitTest]
    draws_needed: NotRequired[int]  # to catch, nine times in ten, any one weight that is 10% off
    pulls: NotRequired[Pulls]


class DisttestResult(PlayHeader):
    """What `disttest` returns."""

    passed: bool
    alpha: float
    distributions: list[DistributionResult]
