extends Area2D
## Flies after its target, and hurts the first creep that it touches.

var target: Node2D
var stats: Dictionary


func _physics_process(delta: float) -> void:
	if is_instance_valid(target):
		global_position = global_position.move_toward(
			target.global_position, stats.shot_speed * delta
		)
	else:
		queue_free()


func _draw() -> void:
	draw_circle(Vector2.ZERO, 3.0, Color.GOLD)


func _on_area_entered(body: Area2D) -> void:
	if not is_queued_for_deletion():
		body.get_parent().hurt(stats.damage)
		queue_free()
