extends PathFollow2D

signal gone

var stats: Dictionary
var hp := 1.0


func _physics_process(delta: float) -> void:
	progress += stats.speed * delta
	if progress_ratio >= 1.0 and not is_queued_for_deletion():
		Game.lose_life()
		_leave()


func _draw() -> void:
	draw_circle(Vector2.ZERO, 4.0 + sqrt(stats.hp), Color.FIREBRICK)


func hurt(damage: float) -> void:
	hp -= damage
	if hp <= 0.0 and not is_queued_for_deletion():
		Game.gold += stats.bounty
		_leave()


func _leave() -> void:
	queue_free()
	gone.emit()
