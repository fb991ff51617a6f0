extends RefCounted
## Ends each sound when its length of play has gone by.
##
## Godot mixes sound by the real clock, so `finished` would come many seconds of play late, and at
## another tick each time.

# So slow that the mixer never moves on. It refuses 0.
const STANDSTILL := 1.0e-12

# For each player's instance id: [its latest playback, seconds of that sound still to come].
var _players := {}


## Call before any node enters the tree.
func _init(tree: SceneTree) -> void:
	AudioServer.playback_speed_scale = STANDSTILL
	tree.node_added.connect(_meet)


## Sound takes no notice of `Engine.time_scale`.
func advance() -> void:
	for id: int in _players.keys():
		var player := instance_from_id(id)
		if player == null:
			_players.erase(id)
		elif player.playing and player.has_stream_playback():
			var heard: Array = _players[id]
			if heard[0] != player.get_stream_playback():
				heard[0] = player.get_stream_playback()
				heard[1] = _length_of(player.stream) - player.get_playback_position()
			heard[1] -= player.pitch_scale / Engine.physics_ticks_per_second
			if heard[1] <= 0.0:
				player.stop()
				player.finished.emit()


## Forgets the players of a run that is over, some of which the next run will use again.
func clear() -> void:
	_players.clear()


func _meet(node: Node) -> void:
	if node is AudioStreamPlayer or node is AudioStreamPlayer2D or node is AudioStreamPlayer3D:
		_players.get_or_add(node.get_instance_id(), [null, 0.0])


## A loop has no end, and neither has a stream of no length, such as a generator.
static func _length_of(stream: AudioStream) -> float:
	if stream is AudioStreamRandomizer and stream.streams_count > 0:
		# It does not say which of its sounds it chose.
		return _length_of(stream.get_stream(0))
	if stream == null or stream.get("loop") or stream.get("loop_mode"):
		return INF
	return stream.get_length() if stream.get_length() > 0.0 else INF
