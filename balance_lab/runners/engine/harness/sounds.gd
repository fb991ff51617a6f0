extends RefCounted
## Moves each sound on by the time of play, and ends it when its length has gone by.
##
## Godot mixes sound by the real clock, so `finished` would come many seconds of play late, and at
## another tick each time.

const BalanceLabShipped := preload("shipped.gd")

# So slow that the mixer never moves on. It refuses 0.
const STANDSTILL := 1.0e-12

# For each player's instance id: [its latest playback, seconds of it played, its length].
var _players := {}
var _videos := {}  # a set of instance ids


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
				heard[1] = player.get_playback_position()
				heard[2] = _length_of(player.stream)
			var speed: float = player.pitch_scale * BalanceLabShipped.playback_speed_scale
			heard[1] += speed / Engine.physics_ticks_per_second
			if heard[1] >= heard[2]:
				player.stop()
				player.finished.emit()
	for id: int in _videos.keys():
		if is_instance_id_valid(id):
			_end_if_over(instance_from_id(id))
		else:
			_videos.erase(id)


## The playback position of a player, or of whatever else has one.
func position_of(player: Object) -> float:
	if player is AudioStreamPlayback:
		for id: int in _players:
			if _players[id][0] == player and is_instance_id_valid(id):
				player = instance_from_id(id)
	var heard: Array = _players.get(player.get_instance_id(), [])
	if not (heard and player.has_stream_playback() and heard[0] == player.get_stream_playback()):
		return player.get_playback_position()
	var loop := _loop_of(player.stream)
	if loop and heard[1] >= loop[1]:
		return loop[0] + fmod(heard[1] - loop[0], loop[1] - loop[0])
	return heard[1]


## Forgets the players of a run that is over, some of which the next run will use again.
func clear() -> void:
	_players.clear()


func _meet(node: Node) -> void:
	if node is AudioStreamPlayer or node is AudioStreamPlayer2D or node is AudioStreamPlayer3D:
		_players.get_or_add(node.get_instance_id(), [null, 0.0, 0.0])
	elif node is VideoStreamPlayer:
		_videos[node.get_instance_id()] = true


## Its picture keeps to the time of play, but Godot would wait for the mixer to use up its sound.
static func _end_if_over(video: VideoStreamPlayer) -> void:
	var length := video.get_stream_length()
	if video.is_playing() and length > 0.0 and video.stream_position >= length:
		video.stop()
		if video.loop:
			video.play()
		else:
			video.finished.emit()


## Where a loop begins and ends, in seconds. Empty for a sound that does not loop.
static func _loop_of(stream: AudioStream) -> Array:
	if stream is AudioStreamWAV and stream.loop_mode and stream.loop_end > stream.loop_begin:
		return [float(stream.loop_begin) / stream.mix_rate, float(stream.loop_end) / stream.mix_rate]
	if stream.get("loop") and stream.get("loop_offset") != null:
		var beats: int = stream.beat_count if stream.bpm > 0.0 else 0
		return [stream.loop_offset, beats * 60.0 / stream.bpm if beats else stream.get_length()]
	return []


## A loop has no end, and neither has a stream of no length, such as a generator.
static func _length_of(stream: AudioStream) -> float:
	if stream is AudioStreamRandomizer and stream.streams_count > 0:
		# It does not say which of its sounds it chose.
		return _length_of(stream.get_stream(0))
	if stream == null or stream.get("loop") or stream.get("loop_mode"):
		return INF
	return stream.get_length() if stream.get_length() > 0.0 else INF
