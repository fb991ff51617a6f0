class_name BattlePainter
extends RefCounted
## Draws a battle out of simple shapes. It changes nothing in it.

const NIGHT := Color("1c242e")
const PANEL := Color("2c3947")
const GRASS: Array[Color] = [Color("35564a"), Color("3b5f51")]
const WOOD := Color("b98a57")
const STEEL := Color("a9b7c4")
const PAPER := Color("f2efe6")
const GOLD := Color("f4c95d")
const RED := Color("e8604c")
const GREEN := Color("7fcf8a")
const BLUE := Color("6cb7e8")
const SHADOW := Color(0, 0, 0, 0.25)
const PUFF_SECONDS := 0.3

var _canvas: Control
var _battle: Battle
var _puffs: Array[Puff] = []
var _fence_flash := 0.0
var _aim := 0.0


class Puff:
	var at: Vector2
	var radius: float
	var color: Color
	var age := 0.0


func _init(canvas: Control, battle: Battle) -> void:
	_canvas = canvas
	_battle = battle
	battle.enemy_killed.connect(_on_enemy_killed)
	battle.shot_landed.connect(_on_shot_landed)
	battle.barricade_hit.connect(_on_barricade_hit)


## Moves the effects on.
func age(delta: float) -> void:
	_fence_flash = move_toward(_fence_flash, 0.0, 4.0 * delta)
	for puff in _puffs:
		puff.age += delta
	while not _puffs.is_empty() and _puffs[0].age >= PUFF_SECONDS:
		_puffs.pop_front()
	var leader := _battle.leader()
	if leader != null:
		_aim = lerpf(
			_aim, BattleLayout.spot(leader.lane, 0.0).y - BattleLayout.GUN.get_center().y, 0.4
		)


func paint() -> void:
	_paint_ground()
	_paint_fence()
	for enemy in _battle.enemies:
		_paint_enemy(enemy)
	for shot in _battle.shots:
		var at := BattleLayout.spot(shot.lane, shot.x)
		_canvas.draw_line(at - Vector2(18, 0), at, Color(GOLD, 0.4), 3.0)
		_disc(at, 3.0 + 2.0 * _battle.gun.weapon.splash, GOLD)
	for puff in _puffs:
		var share := puff.age / PUFF_SECONDS
		_disc(puff.at, puff.radius * (0.5 + share), Color(puff.color, 0.6 * (1.0 - share)))
	for crate in _battle.crates:
		_paint_crate(crate)
	_paint_gun()
	_paint_status()


func _paint_ground() -> void:
	var height := BattleLayout.lane_height()
	for lane in Battle.SETTINGS.lanes:
		var top := BattleLayout.FIELD.position.y + lane * height
		_canvas.draw_rect(Rect2(0, top, _canvas.size.x, height), GRASS[lane % 2])
		for tuft in 12:
			var at := Vector2(200 + (tuft * 173 + lane * 97) % 750, top + 14 + (tuft * 37) % 88)
			for blade: int in [-4, 0, 4]:
				_canvas.draw_line(at, at + Vector2(blade, -7), Color(GREEN, 0.2), 1.5, true)
		var pad := BattleLayout.trap_pad(lane)
		_box(pad, SHADOW)
		var charges := _battle.traps[lane]
		for spike in mini(charges, 6):
			var foot := pad.position + Vector2(7 + 18 * (spike % 3), 28 if spike < 3 else 48)
			var corners := [foot, foot + Vector2(9, -22), foot + Vector2(18, 0)]
			_canvas.draw_colored_polygon(PackedVector2Array(corners), STEEL)
		var ink := GOLD if _battle.cash >= Battle.SETTINGS.trap_cost else Color(PAPER, 0.35)
		if charges == 0:
			_label(pad.get_center() - Vector2(0, 4), "trap", 16, ink)
		_label(pad.get_center() + Vector2(0, 25), "$%d" % Battle.SETTINGS.trap_cost, 14, ink)


func _paint_fence() -> void:
	var fence := BattleLayout.FENCE
	var planks := 15
	var standing := ceili(float(planks * _battle.barricade) / _battle.max_barricade)
	var height := fence.size.y / planks
	for plank in planks:
		var rect := Rect2(
			fence.position + Vector2(0, plank * height), Vector2(fence.size.x, height)
		)
		var broken := (plank * 7) % planks >= standing
		_box(rect.grow(-1.0), SHADOW if broken else WOOD.lerp(RED, _fence_flash), 4)


func _paint_enemy(enemy: Battle.Enemy) -> void:
	var radius := enemy.data.radius
	var at := BattleLayout.spot(enemy.lane, enemy.x)
	_disc(at + Vector2(2, 6), radius, SHADOW)
	at.y -= absf(sin(enemy.x * 2.0)) * 4.0
	_disc(at, radius, enemy.data.color)
	if enemy.data.armor > 0.0:
		_canvas.draw_arc(at, radius + 2.0, PI * 0.6, PI * 1.4, 12, STEEL, 6.0, true)
	for side: float in [-0.5, 0.1]:
		var eye := at + Vector2(side, -0.2) * radius
		_disc(eye, radius * 0.24, PAPER)
		_disc(eye - Vector2(radius * 0.08, 0), radius * 0.11, NIGHT)
	if enemy.hp < enemy.max_hp:
		var bar := Rect2(at - Vector2(radius, radius + 12.0), Vector2(2.0 * radius, 5.0))
		_bar(bar, enemy.hp / enemy.max_hp, RED)


func _paint_crate(crate: Battle.Crate) -> void:
	var at := BattleLayout.spot(crate.lane, crate.x)
	var left := (crate.expires - _battle.time) / Battle.SETTINGS.crate_lifetime
	_canvas.draw_arc(at, 26.0, 0.0, TAU * left, 32, Color(PAPER, 0.7), 2.0, true)
	_box(Rect2(at, Vector2.ZERO).grow(15.0), BLUE if crate.holds_ammo else GOLD, 5)
	_label(at + Vector2(0, 7), "III" if crate.holds_ammo else "+", 20, NIGHT)


func _paint_gun() -> void:
	var gun := _battle.gun
	var area := BattleLayout.GUN
	var stalled := gun.fault != Gun.Fault.NONE
	_canvas.draw_rect(area, PANEL.lerp(RED, 0.45) if stalled else PANEL)
	_box(Rect2(area.get_center().x - 5, area.position.y + 20, 10, area.size.y - 40), NIGHT)
	var at := area.get_center() + Vector2(0, _aim)
	var recoil := 8.0 * maxf(1.0 - 8.0 * (_battle.time - gun.fired_at), 0.0)
	_box(Rect2(at + Vector2(-recoil, -8), Vector2(66, 16)), STEEL.lerp(RED, _heat()), 4)
	_disc(at, 30.0, BLUE.darkened(0.3))
	_disc(at, 20.0, BLUE)
	if stalled:
		_label(at + Vector2(0, 9), str(gun.fault_taps), 26, NIGHT)
		var advice := "Jammed: tap!" if gun.fault == Gun.Fault.JAMMED else "Too hot: tap!"
		_label(Vector2(area.get_center().x, area.position.y - 10), advice, 20, RED)


func _paint_status() -> void:
	var gun := _battle.gun
	var total := "" if _battle.mode.endless else " of %d" % _battle.level.waves.size()
	_label(Vector2(480, 42), "%s: wave %d%s" % [_battle.level.title, _battle.wave + 1, total], 26)
	var mood := GREEN.lerp(RED, clampf(_battle.strength - 0.5, 0.0, 1.0))
	_label(Vector2(480, 74), "Horde strength %d%%" % roundi(100.0 * _battle.strength), 18, mood)
	_label(Vector2(110, 32), "Fence %d" % _battle.barricade, 18)
	_bar(Rect2(20, 42, 180, 14), float(_battle.barricade) / _battle.max_barricade, WOOD)
	_label(Vector2(110, 486), "%s heat" % gun.weapon.id.capitalize(), 18)
	_bar(Rect2(20, 496, 180, 14), _heat(), RED)
	var ammo := "Ammo %d" % gun.ammo if gun.ammo > 0 else "Firing scrap"
	_label(Vector2(340, 501), ammo, 24, BLUE if gun.ammo > 0 else RED)
	_label(Vector2(560, 501), "$%d" % _battle.cash, 28, GOLD)
	var cost := _battle.upgrade_cost()
	var affordable := _battle.cash >= cost
	_box(BattleLayout.UPGRADE, GOLD if affordable else PANEL)
	var offer := "Gun upgrade %d: $%d" % [_battle.upgrades + 1, cost]
	_label(
		BattleLayout.UPGRADE.get_center() + Vector2(0, 7), offer, 20, NIGHT if affordable else STEEL
	)
	_box(BattleLayout.LEAVE, PANEL)
	_label(BattleLayout.LEAVE.get_center() + Vector2(0, 6), "Leave", 18)


func _heat() -> float:
	var gun := _battle.gun
	return 1.0 if gun.fault == Gun.Fault.OVERHEATED else minf(gun.heat_at(_battle.time), 1.0)


func _on_enemy_killed(enemy: Battle.Enemy) -> void:
	_add_puff(BattleLayout.spot(enemy.lane, enemy.x), 1.5 * enemy.data.radius, enemy.data.color)


func _on_shot_landed(shot: Battle.Shot) -> void:
	_add_puff(BattleLayout.spot(shot.lane, shot.x), 8.0 + 20.0 * _battle.gun.weapon.splash, GOLD)


func _on_barricade_hit(_enemy: Battle.Enemy) -> void:
	_fence_flash = 1.0


func _add_puff(at: Vector2, radius: float, color: Color) -> void:
	var puff := Puff.new()
	puff.at = at
	puff.radius = radius
	puff.color = color
	_puffs.append(puff)


func _disc(at: Vector2, radius: float, color: Color) -> void:
	_canvas.draw_circle(at, radius, color, true, -1.0, true)


func _box(rect: Rect2, color: Color, corner := 10) -> void:
	var style := StyleBoxFlat.new()
	style.bg_color = color
	style.set_corner_radius_all(corner)
	_canvas.draw_style_box(style, rect)


func _bar(rect: Rect2, share: float, color: Color) -> void:
	_canvas.draw_rect(rect, NIGHT.darkened(0.4))
	rect.size.x *= clampf(share, 0.0, 1.0)
	_canvas.draw_rect(rect, color)


## Text centred above a point on its baseline.
func _label(at: Vector2, text: String, size: int, color := PAPER) -> void:
	var font := _canvas.get_theme_default_font()
	var width := font.get_string_size(text, HORIZONTAL_ALIGNMENT_LEFT, -1, size).x
	at.x -= width / 2.0
	_canvas.draw_string(font, at, text, HORIZONTAL_ALIGNMENT_LEFT, -1, size, color)
