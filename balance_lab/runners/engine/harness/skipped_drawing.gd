extends RefCounted
## The switch that a `_draw` asks first. drawing.py adds that call, in the private copy.

static var is_on := false
static var was_used := false


static func skips() -> bool:
	was_used = was_used or is_on
	return is_on
