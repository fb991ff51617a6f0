class_name Field
extends Node2D
## The road, its waves, and the pads that towers stand on.

const CREEP := preload("res://creep.tscn")
const TOWER := preload("res://tower.tscn")
const PAD_RADIUS := 16.0

var _to_spawn := 0

@onready var road: Path2D = $Road


func _ready() -> void:
	Game.begin()
	Game.ended.connect(func(won: bool): $Status.text = "You win!" if won else "You lose.")


func _process(_delta: float) -> void:
	var figures := [Game.gold, Game.lives, Game.wave, Game.level.waves]
	$Status.text = "Gold %d   Lives %d   Wave %d of %d" % figures


func _draw() -> void:
	draw_polyline(road.curve.get_baked_points(), Color.BURLYWOOD, 22.0)
	for pad: Node2D in $Pads.get_children():
		draw_circle(pad.position, PAD_RADIUS, Color.DARK_SEA_GREEN)


func _unhandled_input(event: InputEvent) -> void:
	if event is InputEventMouseButton and event.pressed:
		for pad in free_pads():
			if pad.position.distance_to(get_local_mouse_position()) < PAD_RADIUS:
				build("archer" if event.button_index == MOUSE_BUTTON_LEFT else "cannon", pad)


func free_pads() -> Array[Node]:
	return $Pads.get_children().filter(func(pad: Node): return pad.get_child_count() == 0)


func build(kind: String, pad: Node2D) -> void:
	if Game.gold >= Game.TOWERS[kind].cost:
		Game.gold -= Game.TOWERS[kind].cost
		var tower := TOWER.instantiate()
		tower.stats = Game.TOWERS[kind]
		pad.add_child(tower)


func _on_wave_timer_timeout() -> void:
	Game.wave += 1
	_to_spawn = Game.level.creeps + 2 * (Game.wave - 1)
	$SpawnTimer.start()


func _on_spawn_timer_timeout() -> void:
	var creep := CREEP.instantiate()
	creep.stats = Game.CREEPS["brute" if randf() < Game.level.brutes else "runner"]
	var growth: float = 1.0 + 0.35 * (Game.wave - 1)
	creep.hp = creep.stats.hp * growth * Game.level.hp_scale
	creep.gone.connect(_on_creep_gone, CONNECT_DEFERRED)
	road.add_child(creep)
	_to_spawn -= 1
	if _to_spawn > 0:
		$SpawnTimer.start(randf_range(0.4, 0.9))
	elif Game.wave < Game.level.waves:
		$WaveTimer.start(3.0)


func _on_creep_gone() -> void:
	var cleared := road.get_children().all(func(creep: Node): return creep.is_queued_for_deletion())
	if cleared and _to_spawn == 0 and Game.wave == Game.level.waves:
		Game.end(true)
