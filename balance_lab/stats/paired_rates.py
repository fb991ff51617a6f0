"""The difference between two rates under common random numbers: the first minus the second.

Only the pairs that disagree say anything: `first_only` succeeded in the first sample alone, and
`second_only` in the second alone, out of `n` pairs.
"""

import math

from balance_lab.stats.interval import ALPHA, Interval, z_value

_BISECTIONS = 60  # enough to reach a float's last digit from a stretch of length 2


def tango(first_only: int, second_only: int, n: int, alpha: float = ALPHA) -> Interval:
    """Tango's score interval (1998): each difference d that his test does not reject.

    With b and c the two counts, it keeps d where |b - c - n d| <= z sqrt(n (2 q + d (1 - d))),
    and q is the likeliest chance of `second_only` given d.
    """
    if min(first_only, second_only) < 0 or first_only + second_only > n:
        raise ValueError(f"{first_only} and {second_only} disagreements in {n} pairs")
    if n == 0:
        return Interval(math.nan, -1.0, 1.0)
    z = z_value(alpha)
    estimate = (first_only - second_only) / n

    def kept(d: float) -> bool:
        linear = (2 * n - first_only + second_only) * d - first_only - second_only
        discriminant = linear * linear + 8 * n * second_only * d * (1 - d)
        q = (math.sqrt(max(0.0, discriminant)) - linear) / (4 * n)
        return n * (estimate - d) ** 2 <= z * z * (2 * q + d * (1 - d))

    def end_towards(outside: float) -> float:
        inside = estimate
        for _ in range(_BISECTIONS):
            middle = (inside + outside) / 2
            inside, outside = (middle, outside) if kept(middle) else (inside, middle)
        return inside

    return Interval(estimate, end_towards(-1.0), end_towards(1.0))


def mcnemar_p_value(first_only: int, second_only: int) -> float:
    """The two-sided test that the rates are equal. It is Tango's test at a difference of 0."""
    if first_only == second_only:
        return 1.0
    return math.erfc(abs(first_only - second_only) / math.sqrt(2 * (first_only + second_only)))
