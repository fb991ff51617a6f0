class_name BattleLayout
extends RefCounted
## Where things are on the screen, for drawing them and for tapping them.

const FIELD := Rect2(190, 110, 770, 330)
const GUN := Rect2(0, 110, 145, 330)
const FENCE := Rect2(146, 110, 24, 330)
const UPGRADE := Rect2(690, 462, 250, 60)
const LEAVE := Rect2(850, 14, 90, 48)


static func lane_height() -> float:
	return FIELD.size.y / Battle.SETTINGS.lanes


static func spot(lane: int, metres: float) -> Vector2:
	var across := metres / Battle.SETTINGS.field_length * FIELD.size.x
	return FIELD.position + Vector2(across, (lane + 0.5) * lane_height())


static func trap_pad(lane: int) -> Rect2:
	return Rect2(spot(lane, Battle.SETTINGS.trap_distance), Vector2.ZERO).grow(34.0)
