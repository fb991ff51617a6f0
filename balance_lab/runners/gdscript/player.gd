extends RefCounted
## The simulated player: how long a person takes, and how often they slip.
##
## The twin of the model kit's `Player`, draw for draw. Times are in seconds.

const RECOVERY_TIME := 5.0

var reaction_mean := 0.0
var reaction_sd := 0.0
var tap_rate := 0.0
var tap_jitter := 0.0
var lapse_chance := 0.0
var lapse_time := 0.0
var pickup_mean := 0.0
var pickup_sd := 0.0
var pickup_miss := 0.0
var spend_share := 0.0
var blunder_chance := 0.0
var tap_cap := 0.0
var tap_miss := 0.0
var reaction_scale := 0.0
var occlusion := 0.0
var drag_speed := 0.0
var hands := 0
var interruption_rate := 0.0
var interruption_time := 0.0
var pauses := false

## Every figure by name, with those that the plan adds.
var figures: Dictionary
## How many interruptions have begun.
var interruptions := 0

var _streams: RefCounted
var _scheduled := false
var _leaves_at := 0.0
var _returns_at := 0.0


func _init(all_figures: Dictionary, streams: RefCounted) -> void:
	figures = all_figures
	_streams = streams
	for figure: String in figures:
		set(figure, figures[figure])


## The time to notice a fault and begin to act, with any lapse of attention.
func reaction() -> float:
	var stream: RandomNumberGenerator = _streams.stream("player.reactions")
	var delay := _log_normal(stream, reaction_mean, reaction_sd) * reaction_scale + occlusion
	return delay + lapse_time if stream.randf() < lapse_chance else delay


## The time to reach for a pickup.
func pickup_reaction() -> float:
	var stream: RandomNumberGenerator = _streams.stream("player.pickups")
	return _log_normal(stream, pickup_mean, pickup_sd) * reaction_scale + occlusion


## Whether a pickup goes unnoticed.
func misses_pickup() -> bool:
	return _streams.stream("player.pickups").randf() < pickup_miss


## The time until the next tap of a burst.
func tap_interval() -> float:
	var mean := 1.0 / minf(tap_rate, tap_cap)
	return _log_normal(_streams.stream("player.taps"), mean, mean * tap_jitter)


## Whether a tap hits what it was aimed at.
func tap_lands() -> bool:
	return _streams.stream("player.taps").randf() >= tap_miss


## Whether this decision is a random move, and not the best one known.
func blunders() -> bool:
	return _streams.stream("player.decisions").randf() < blunder_chance


## How long a drag takes that would take this long with a mouse.
func drag_time(seconds: float) -> float:
	return seconds / drag_speed


## Whether the player is interrupted at this time of play. Time must not go backwards.
func away(time: float) -> bool:
	if time >= _leaves_at:
		_schedule_past(time)
	return time < _returns_at


## Whether the player is away, or has only just come back.
func interrupted_near(time: float) -> bool:
	return away(time) or (interruptions > 0 and time < _returns_at + RECOVERY_TIME)


func _schedule_past(time: float) -> void:
	if interruption_rate <= 0.0:
		_leaves_at = INF
		return
	var stream: RandomNumberGenerator = _streams.stream("player.interruptions")
	while time >= _leaves_at:
		if _scheduled:
			interruptions += 1
			var length := interruption_time * (0.5 + stream.randf())
			_returns_at = _leaves_at if pauses else _leaves_at + length
		_scheduled = true
		_leaves_at = _returns_at - log(maxf(stream.randf(), 1e-12)) * 60.0 / interruption_rate


static func _log_normal(stream: RandomNumberGenerator, mean: float, sd: float) -> float:
	var normal := stream.randfn(0.0, 1.0)
	if mean <= 0.0:
		return 0.0
	var variance := log(1.0 + (sd * sd) / (mean * mean))
	return mean * exp(sqrt(variance) * normal - variance / 2.0)
