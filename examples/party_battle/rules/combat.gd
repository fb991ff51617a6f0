class_name Combat
## The arithmetic of a fight.

const SURE_HIT := 100
const MAX_ROUNDS := 20
## How long a move's animation takes, in seconds.
const TURN_TIME := 1.5


static func damage(
	attack: int, defense: int, power: int, multiplier: float, rng: RandomNumberGenerator
) -> int:
	var raw := (attack * multiplier + power) * 60.0 / (60 + defense)
	return maxi(1, int(raw * rng.randi_range(85, 115) / 100.0))


static func healing(attack: int, power: int, multiplier: float) -> int:
	return power + int(attack * multiplier)


static func hit_chance(accuracy: int, evasion: int) -> int:
	return clampi(accuracy - evasion, 5, SURE_HIT)


static func buffed(stat: int, power: int) -> int:
	return int(stat * (100 + power) / 100.0)


static func stat_at(base: int, level: int) -> int:
	return int(base * (1.0 + 0.08 * (level - 1)))


static func reward_at(base: int, level: int) -> int:
	return int(base * (1.0 + 0.25 * (level - 1)))
