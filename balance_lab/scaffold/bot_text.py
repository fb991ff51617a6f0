"""The text of a bot that is yet to be written. Every run of it breaks, so it gives no verdict."""

from balance_lab.scaffold.findings import Findings
from balance_lab.scaffold.plan_text import some
from balance_lab.scaffold.quoting import comment, one_line

MAX_LEVELS_LISTED = 8

_BOT = """\
extends Node
## THIS BOT IS NOT WRITTEN YET. Until it is, every run stops with an error and nothing is judged.
##
## A bot plays one run of the real game for balance_lab.
## Try it with `balance_lab replay --run 0`.
$facts

func play(run) -> Dictionary:
	# 1. Start the level that run.level names. Call your rules directly, or start their scene:
	#        var game := run.start_scene("res://battle.tscn") as Node
	#
	# 2. Play it through the methods that your buttons call. List what a player may do, as names,
	#    numbers or objects, and `balance_lab train` learns which to pick:
	#        while not game.is_over():
	#            await run.wait(run.player.reaction())
	#            var moves: Array = game.legal_moves()
	#            game.make(moves[run.choose("move", moves, {"hp": game.hp})])
	#
	# 3. Put the outcome in place of the three lines below. "progress" is optional, and says
	#    from 0 to 1 how near the run came to a win:
	#        return {"won": game.won, "progress": game.share_done, "metrics": {"gold": game.gold}}
	run.note(0.0, "The bot is not written yet.")
	assert(false, "the bot is not written yet: fill in play()")
	return {}
"""


def bot_text(found: Findings) -> str:
    facts = []
    if found.main_scene:
        facts += comment(f"The main scene, which is not started for you: {found.main_scene}")
    if found.autoloads:
        facts += comment(f"Autoloads, which are ready to use: {some(found.autoloads, 12)}")
    places = list(found.levels.places.items())
    if places:
        facts.append("# run.level is a String, such as:")
        for level, place in places[:MAX_LEVELS_LISTED]:
            facts.append(f'#     "{one_line(level)}" for {one_line(place)}')
    return _BOT.replace("$facts", "\n".join(["", *facts, ""]) if facts else "")
