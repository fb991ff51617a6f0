extends Node2D
## A small shooter that draws all of itself in each frame, with no sprites, and is its own bot.

const SIZE := Vector2(1152, 648)
const TILE := 48
const SECONDS := 30.0

var _foes: Array[Dictionary] = []
var _shots: Array[Dictionary] = []
var _hero := SIZE / 2
var _health := 20
var _kills := 0


func tick(run: Object) -> void:
	if run.ticks % 12 == 0:
		_foes.append({"at": SIZE / 2 + Vector2.from_angle(randf() * TAU) * 500, "hp": 3})
	if run.ticks % 5 == 0 and _foes:
		var aim: Vector2 = _hero.direction_to(_foes[0].at).rotated(randfn(0, 0.06))
		_shots.append({"at": _hero, "step": aim * 14})
	for shot in _shots:
		shot.at += shot.step
	for foe: Dictionary in _foes.duplicate():
		_advance(foe)
	_shots = _shots.filter(func(shot): return Rect2(Vector2.ZERO, SIZE).has_point(shot.at))
	if _health <= 0 or run.time >= SECONDS:
		run.finish({"won": _health > 0, "metrics": {"kills": _kills, "health": _health}})
	queue_redraw()


func _advance(foe: Dictionary) -> void:
	foe.at = foe.at.move_toward(_hero, 1.5)
	for shot in _shots:
		if shot.at.distance_to(foe.at) < 14:
			shot.at = -SIZE
			foe.hp -= 1
	if foe.hp <= 0 or foe.at == _hero:
		_kills += int(foe.hp <= 0)
		_health -= int(foe.hp > 0)
		_foes.erase(foe)


func _draw() -> void:
	for x in range(0, int(SIZE.x), TILE):
		for y in range(0, int(SIZE.y), TILE):
			draw_rect(Rect2(x, y, TILE - 1, TILE - 1), Color.DARK_SLATE_GRAY)
	for foe in _foes:
		draw_circle(foe.at, 12, Color.FIREBRICK)
		draw_arc(foe.at, 16, 0, TAU * foe.hp / 3, 16, Color.GREEN, 2)
	for shot in _shots:
		draw_line(shot.at, shot.at - shot.step, Color.GOLD, 2)
	draw_circle(_hero, 14, Color.SKY_BLUE)
	draw_string(ThemeDB.fallback_font, Vector2(16, 24), "Health %d  Kills %d" % [_health, _kills])
