extends Area2D
## Shoots at the creep that is furthest along, of those in reach.

const SHOT := preload("res://shot.tscn")

var stats: Dictionary


func _ready() -> void:
	$Reach.shape.radius = stats.reach
	$Reload.start(stats.reload)


func _draw() -> void:
	var half := 5.0 + sqrt(stats.damage)
	draw_rect(Rect2(-half, -half, 2 * half, 2 * half), Color.MIDNIGHT_BLUE)


func _on_reload_timeout() -> void:
	var target: PathFollow2D
	for body in get_overlapping_areas():
		if target == null or body.get_parent().progress > target.progress:
			target = body.get_parent()
	if target:
		var shot := SHOT.instantiate()
		shot.target = target
		shot.stats = stats
		add_child(shot)
