"""The interval of one rate."""

import math

from balance_lab.stats.interval import ALPHA, Interval, z_value


def wilson(successes: int, n: int, alpha: float = ALPHA) -> Interval:
    """Wilson's score interval: (k + z²/2 ± z sqrt(k (n - k) / n + z²/4)) / (n + z²)."""
    if not 0 <= successes <= n:
        raise ValueError(f"{successes} successes in {n} trials")
    if n == 0:
        return Interval(math.nan, 0.0, 1.0)
    z = z_value(alpha)
    centre = successes + z * z / 2
    half_width = z * math.sqrt(successes * (n - successes) / n + z * z / 4)
    # The ends are set exactly, as rounding would push them past a band that ends at 0 or 1.
    low = 0.0 if successes == 0 else (centre - half_width) / (n + z * z)
    high = 1.0 if successes == n else (centre + half_width) / (n + z * z)
    return Interval(successes / n, low, high)
