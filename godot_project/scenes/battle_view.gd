class_name BattleView
extends Control
## Steps a battle, passes clicks and touches to it, and has it painted.

signal finished
signal abandoned

## Crates are smaller than a fingertip, so a tap this many pixels away still counts.
const CRATE_REACH := 40.0

var battle: Battle
## Someone else starts, steps and plays the battle.
var spectating := false

var _painter: BattlePainter


func _ready() -> void:
	_painter = BattlePainter.new(self, battle)
	if spectating:
		mouse_filter = MOUSE_FILTER_IGNORE
	else:
		battle.start()


func _physics_process(delta: float) -> void:
	if not battle.over and not spectating:
		battle.step()
		if battle.over:
			finished.emit()
	_painter.age(delta)
	queue_redraw()


func _notification(what: int) -> void:
	# A phone call must not cost the player the run.
	if what == NOTIFICATION_APPLICATION_FOCUS_OUT:
		set_physics_process(false)
	elif what == NOTIFICATION_APPLICATION_FOCUS_IN:
		set_physics_process(true)


func _draw() -> void:
	_painter.paint()


func _gui_input(event: InputEvent) -> void:
	# The first finger also arrives as an emulated click, which must not count twice.
	if battle.over or not event.is_pressed() or event.device == InputEvent.DEVICE_ID_EMULATION:
		return
	if event is InputEventScreenTouch:
		_tap(event.position)
	elif event is InputEventMouseButton and event.button_index == MOUSE_BUTTON_LEFT:
		_tap(event.position)


func _tap(at: Vector2) -> void:
	for crate in battle.crates:
		if at.distance_to(BattleLayout.spot(crate.lane, crate.x)) < CRATE_REACH:
			battle.collect(crate)
			return
	if BattleLayout.GUN.has_point(at):
		battle.gun.tap()
	elif BattleLayout.UPGRADE.has_point(at):
		battle.buy_upgrade()
	elif BattleLayout.LEAVE.has_point(at):
		abandoned.emit()
	for lane in Battle.SETTINGS.lanes:
		if BattleLayout.trap_pad(lane).has_point(at):
			battle.buy_trap(lane)
