extends Object
## Calls one run's bot. Freeing the driver drops whatever the bot was still awaiting.

var _bot: Object
var _run: RefCounted
var _busy := true


func start(tree: SceneTree, bot_script: Script, run: RefCounted) -> void:
	_run = run
	_bot = bot_script.new()
	if _bot.has_method("seed_game"):
		_bot.seed_game(run)
	if _bot is Node:
		tree.root.add_child(_bot)
	if _bot.has_method("setup"):
		await _bot.setup(run)
	_busy = not _bot.has_method("tick")
	if _bot.has_method("play"):
		var outcome: Variant = await _bot.play(run)
		run.finish(outcome)


func tick() -> void:
	_run.advance()
	if not _busy and not _run.finished:
		_busy = true
		await _bot.tick(_run)
		_busy = false


func stop() -> void:
	if is_instance_valid(_bot):
		if _bot is RefCounted:
			_bot.set_script(null)
		elif _bot is not Node:
			_bot.free()
	_run = null
	_busy = true
	free.call_deferred()
