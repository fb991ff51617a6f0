extends RefCounted

const BOSS_HP := 100
const KING_HP := BOSS_HP * 2


static func price(rank: int) -> int:
	return 40 + 15 * rank
