extends RefCounted
## Stops what moves only to be looked at, and never ends: looping animations and particles.

const LOOKS := ["frame", "frame_coords", "modulate", "self_modulate", "flip_h", "flip_v"]

var animation := false
var particles := false
var used := {}

var _is_only_seen := {}  # by the instance id of an animation


func meet(node: Node) -> void:
	if animation and node is AnimationPlayer:
		if _all_are_only_seen(node):
			node.callback_mode_process = AnimationMixer.ANIMATION_CALLBACK_MODE_PROCESS_MANUAL
			used.animation = true
	elif animation and (node is AnimatedSprite2D or node is AnimatedSprite3D):
		var frames: SpriteFrames = node.sprite_frames
		if frames and Array(frames.get_animation_names()).all(frames.get_animation_loop):
			# It begins to play as it gets ready. A later `play` sets it going again.
			node.ready.connect(node.set_process_internal.bind(false), CONNECT_ONE_SHOT)
			used.animation = true
	elif particles and (node is CPUParticles2D or node is CPUParticles3D):
		if not node.one_shot:
			node.amount = 1
			used.particles = true


func forget() -> void:
	used = {}
	_is_only_seen = {}


func _all_are_only_seen(player: AnimationPlayer) -> bool:
	var names := Array(player.get_animation_list())
	names.erase("RESET")
	for name: String in names:
		var one := player.get_animation(name)
		if not _is_only_seen.has(one.get_instance_id()):
			_is_only_seen[one.get_instance_id()] = _loops_on_looks(one)
		if not _is_only_seen[one.get_instance_id()]:
			return false
	return not names.is_empty()


static func _loops_on_looks(one: Animation) -> bool:
	for track in one.get_track_count():
		var path := one.track_get_path(track)
		if one.track_get_type(track) not in [Animation.TYPE_VALUE, Animation.TYPE_BEZIER]:
			return false
		if not path.get_subname_count() or String(path.get_subname(0)) not in LOOKS:
			return false
	return one.loop_mode != Animation.LOOP_NONE
