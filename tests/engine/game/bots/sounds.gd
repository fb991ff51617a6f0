extends Node
## Plays a sound of one second in several ways, and reports when each ended.

var ended := {}


func play(run) -> Dictionary:
	_sound(run, "plain", AudioStreamPlayer.new()).play()
	_sound(run, "flat", AudioStreamPlayer2D.new()).play()
	_sound(run, "solid", AudioStreamPlayer3D.new()).play()
	_sound(run, "from_halfway", AudioStreamPlayer.new()).play(0.5)
	var high := _sound(run, "high", AudioStreamPlayer.new())
	high.pitch_scale = 4.0
	high.play()
	var loop := _sound(run, "loop", AudioStreamPlayer.new())
	loop.stream.loop_mode = AudioStreamWAV.LOOP_FORWARD
	loop.stream.loop_end = 8000
	loop.play()
	var again := _sound(run, "again", AudioStreamPlayer.new())
	var stopped := _sound(run, "stopped", AudioStreamPlayer.new())
	var paused := _sound(run, "paused", AudioStreamPlayer.new())
	for player in [again, stopped, paused]:
		player.play()
	OS.delay_msec(run.inputs.delay)
	await run.wait(0.5)
	again.play()
	stopped.stop()
	paused.stream_paused = true
	await run.wait(1.0)
	paused.stream_paused = false
	await run.wait(1.5)
	return {"won": loop.playing and not again.playing, "metrics": ended}


func _sound(run, label: String, player: Node) -> Node:
	player.stream = AudioStreamWAV.new()
	player.stream.mix_rate = 8000
	var silence := PackedByteArray()
	silence.resize(8000)
	player.stream.data = silence
	player.finished.connect(func() -> void: ended[label] = run.time)
	add_child(player)
	return player
