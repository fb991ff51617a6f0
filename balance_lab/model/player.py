"""The simulated player. `runners/gdscript/player.gd` is its twin, draw for draw.

Stored results depend on the order of these draws, so it never changes. Each call draws the same
number of times whatever the style, which keeps the runs of different styles paired.
"""

import math

from balance_lab.jit import kernel
from balance_lab.model.memory import Record
from balance_lab.model.stream import Stream

RECOVERY_TIME = 5.0


@kernel
def _log_normal(stream: Stream, mean: float, sd: float) -> float:
    normal = stream.randfn(0.0, 1.0)
    if mean <= 0.0:
        return 0.0
    variance = math.log(1.0 + (sd * sd) / (mean * mean))
    return mean * math.exp(math.sqrt(variance) * normal - variance / 2.0)


class Player(Record):
    """How long a person takes, in seconds, and how often they slip. The plan gives the figures."""

    # The style
    reaction_mean: float
    reaction_sd: float
    tap_rate: float
    tap_jitter: float
    lapse_chance: float
    lapse_time: float
    pickup_mean: float
    pickup_sd: float
    pickup_miss: float
    spend_share: float
    blunder_chance: float
    # The input model
    tap_cap: float
    tap_miss: float
    reaction_scale: float
    occlusion: float
    drag_speed: float
    hands: int
    # The platform
    interruption_rate: float
    interruption_time: float
    pauses: bool

    _reactions: Stream
    _pickups: Stream
    _taps: Stream
    _decisions: Stream
    _interruptions: Stream
    _begun: int
    _scheduled: bool
    _leaves_at: float
    _returns_at: float

    @kernel
    def reaction(self) -> float:
        """The time to notice a fault and begin to act, with any lapse of attention."""
        delay = _log_normal(self._reactions, self.reaction_mean, self.reaction_sd)
        delay = delay * self.reaction_scale + self.occlusion
        return delay + self.lapse_time if self._reactions.randf() < self.lapse_chance else delay

    @kernel
    def pickup_reaction(self) -> float:
        """The time to reach for a pickup."""
        delay = _log_normal(self._pickups, self.pickup_mean, self.pickup_sd)
        return delay * self.reaction_scale + self.occlusion

    @kernel
    def misses_pickup(self) -> bool:
        """Whether a pickup goes unnoticed."""
        return self._pickups.randf() < self.pickup_miss

    @kernel
    def tap_interval(self) -> float:
        """The time until the next tap of a burst."""
        mean = 1.0 / min(self.tap_rate, self.tap_cap)
        return _log_normal(self._taps, mean, mean * self.tap_jitter)

    @kernel
    def tap_lands(self) -> bool:
        """Whether a tap hits what it was aimed at."""
        return self._taps.randf() >= self.tap_miss

    @kernel
    def blunders(self) -> bool:
        """Whether this decision is a random move, and not the best one known."""
        return self._decisions.randf() < self.blunder_chance

    @kernel
    def drag_time(self, seconds: float) -> float:
        """How long a drag takes that would take this long with a mouse."""
        return seconds / self.drag_speed

    @kernel
    def away(self, time: float) -> bool:
        """Whether the player is interrupted at this time of play. Time must not go backwards."""
        if time >= self._leaves_at:
            self._schedule_past(time)
        return time < self._returns_at

    @kernel
    def interrupted_near(self, time: float) -> bool:
        """Whether the player is away, or has only just come back."""
        return self.away(time) or (self._begun > 0 and time < self._returns_at + RECOVERY_TIME)

    @kernel
    def _schedule_past(self, time: float) -> None:
        if self.interruption_rate <= 0.0 or time == math.inf:
            self._leaves_at = math.inf
            return
        while time >= self._leaves_at:
            if self._scheduled:
                self._begun += 1
                length = self.interruption_time * (0.5 + self._interruptions.randf())
                self._returns_at = self._leaves_at if self.pauses else self._leaves_at + length
            self._scheduled = True
            gap = -math.log(max(self._interruptions.randf(), 1e-12))
            self._leaves_at = self._returns_at + gap * 60.0 / self.interruption_rate
