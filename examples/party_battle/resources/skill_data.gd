class_name SkillData
extends Resource
## Something that a fighter can do with a turn.

enum Effect { DAMAGE, HEAL, BUFF }
enum Stat { ATTACK, DEFENSE, SPEED }

@export var title := ""
@export var effect := Effect.DAMAGE
## Flat damage or healing, or the percentage that a buff adds.
@export_range(0, 500) var power := 0
## How much of the user's attack goes into the damage or healing.
@export_range(0.0, 5.0, 0.05) var multiplier := 1.0
@export_range(0, 100, 1, "suffix:%") var accuracy := 95
@export var hits_all := false
@export_range(0, 20) var mana_cost := 0
## How often a monster picks it, against its other skills.
@export_range(0.0, 10.0, 0.1) var weight := 1.0

@export_group("Buff")
@export var stat := Stat.ATTACK
## Counts the round in which it is cast.
@export_range(1, 10) var rounds := 3
