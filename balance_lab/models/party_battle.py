"""A turn-based battle between a party and a group of monsters, or between two teams.

Each round, everyone standing acts once, fastest first. Monsters pick skills by weight and targets
at random. The player heals whoever is in danger, else renews a buff, else hits the weakest foe as
hard as it can, and on a blunder moves as a monster would.
"""

import math
from enum import IntEnum

from balance_lab.model import (
    Data,
    Formula,
    Model,
    Pool,
    Record,
    Run,
    Stream,
    Table,
    capacity,
    carried,
    formula,
    given,
    kernel,
    metric,
    note,
    optional,
    tag,
)

MAX_FIGHTERS = 16
MAX_FOUND = 16
HEAL_BELOW = 0.5  # the share of health at which the player counts an ally as in danger


class Effect(IntEnum):
    DAMAGE = 0
    HEAL = 1
    BUFF = 2


class Stat(IntEnum):
    ATTACK = 0
    DEFENSE = 1
    SPEED = 2


class Skill(Data):
    effect: Effect = Effect.DAMAGE
    power: int = 0
    multiplier: float = 1.0
    accuracy: float = 1.0
    hits_all: bool = False
    cost: int = 0
    weight: float = 1.0
    stat: Stat = Stat.ATTACK  # what a buff raises
    rounds: int = 1_000_000  # how long it lasts, with the round in which it is cast


class Unit(Data):
    hp: int
    attack: int
    defense: int = 0
    speed: int = 0
    evasion: float = 0.0
    mana: int = 0
    skills: Table[Skill] = optional()  # with none to pay for, it makes a plain attack
    currency: int = 0
    xp: int = 0


class Team(Data):
    members: Table[Unit]


class Encounter(Data):
    enemies: Table[Unit]
    weight: float = 1.0


class Loot(Data):
    weight: float = 1.0
    value: int = 0  # what it sells for
    charm: int = 0  # the attack that it gives each hero; only the best is kept


class Level(Data):
    encounters: Table[Encounter] = optional()
    enemies: Table[Unit] = optional()  # for a level that is one fixed fight
    enemy_level: int = 1
    hp_scale: float = 1.0


# What stands in for a formula that the game lacks.
@kernel
def flat_healing(attack: int, power: int, multiplier: float) -> int:
    return power


@kernel
def less_evasion(accuracy: float, evasion: float) -> float:
    return accuracy - evasion


@kernel
def plain_buff(stat: int, power: int, multiplier: float) -> int:
    return int(stat * multiplier) + power


@kernel
def no_growth(base: int, level: int) -> int:
    return base


class Game(Data):
    levels: Table[Level]
    encounters: Table[Encounter] = optional()
    teams: Table[Team] = optional()
    units: Table[Unit] = optional()
    skills: Table[Skill] = optional()
    party: Table[Unit] = optional()
    loot: Table[Loot] = optional()  # one is drawn after each win over monsters
    sure_hit: float = 1.0  # the hit chance that never misses: 1, or 100 for percentages
    max_rounds: int = 0  # after which it is a draw; 0 for no limit
    turn_time: float = 0.0
    damage: Formula[int] = formula(
        attack=int, defense=int, power=int, multiplier=float, level=int, dice=Stream
    )
    healing: Formula[int] = formula(flat_healing, attack=int, power=int, multiplier=float)
    hit_chance: Formula[float] = formula(less_evasion, accuracy=float, evasion=float)
    buffed: Formula[int] = formula(plain_buff, stat=int, power=int, multiplier=float)
    stat_at: Formula[int] = formula(no_growth, base=int, level=int)
    reward_at: Formula[int] = formula(no_growth, base=int, level=int)


class Buffable(Record):
    base: int
    buffed: int
    until: int  # the first round without the buff

    @kernel
    def during(self, round_number: int) -> int:
        return self.buffed if round_number < self.until else self.base


class Fighter(Record):
    unit: Unit
    level: int
    hp: int
    max_hp: int
    mana: int
    attack: Buffable
    defense: Buffable
    speed: Buffable

    @kernel
    def stat(self, which: Stat) -> Buffable:
        if which == Stat.ATTACK:
            return self.attack
        return self.defense if which == Stat.DEFENSE else self.speed


class Side(Record):
    """The fighters from place `first` up to but not including `stop`."""

    first: int
    stop: int
    standing: int
    is_played: bool
    blunder_chance: float


class Battle(Run):
    level: Level = given()
    encounter: Encounter | None = given(None)  # in place of one drawn from the level
    party: Team | None = given(None)  # in place of the game's party
    rival: Team | None = given(None)  # a second player's team, in place of monsters
    found: Pool[Loot] = given((), capacity=MAX_FOUND)  # picked up since the last battle
    rival_blunder_chance: float = given(-1.0)  # below 0 for the same as the first player's
    party_level: int = given(1)
    hp_bonus: int = given(0)
    attack_bonus: int = given(0)
    defense_bonus: int = given(0)
    charm: int = carried(0)
    # The share of health that each hero has, by place in the party.
    health_1: float = carried(1.0)
    health_2: float = carried(1.0)
    health_3: float = carried(1.0)
    health_4: float = carried(1.0)
    health_5: float = carried(1.0)
    health_6: float = carried(1.0)

    encounters: Stream
    moves: Stream
    hits: Stream
    rolls: Stream
    finds: Stream

    time: float
    heroes: Side
    enemies: Side
    fighters: Pool[Fighter] = capacity(MAX_FIGHTERS)
    order: Pool[int] = capacity(MAX_FIGHTERS)  # places, fastest first

    currency: int = metric()
    xp: int = metric()
    rounds: int = metric()
    health_left: float = metric()
    draw: bool = metric()
    charm_found: bool = metric()
    foes: Encounter | None = tag()
    loss_encounter: Encounter | None = tag()


@kernel
def start(game: Game, battle: Battle) -> None:
    for loot in battle.found:
        battle.charm = max(battle.charm, charm_of(game, battle, loot))
    party = game.party if battle.party is None else battle.party.members
    muster(game, battle, battle.heroes, party, True)
    bring_wounds(battle)
    battle.heroes.blunder_chance = battle.enemies.blunder_chance = battle.player.blunder_chance
    if battle.rival is not None:
        muster(game, battle, battle.enemies, battle.rival.members, True)
        if battle.rival_blunder_chance >= 0.0:
            battle.enemies.blunder_chance = battle.rival_blunder_chance
    elif battle.encounter is None and len(battle.level.encounters) == 0:
        muster(game, battle, battle.enemies, battle.level.enemies, False)
    else:
        foes = draw_encounter(battle) if battle.encounter is None else battle.encounter
        battle.foes = foes
        muster(game, battle, battle.enemies, foes.enemies, False)
        note(f"the party meets {foes}")


@kernel
def draw_encounter(battle: Battle) -> Encounter:
    encounters, total = battle.level.encounters, 0.0
    for encounter in encounters:
        total += encounter.weight
    roll = battle.encounters.randf() * total
    for encounter in encounters:
        roll -= encounter.weight
        if roll <= 0.0 < encounter.weight:
            return encounter
    return encounters[len(encounters) - 1]


@kernel
def muster(game: Game, battle: Battle, side: Side, units: Table[Unit], is_played: bool) -> None:
    if len(units) == 0:
        raise ValueError("a side has nobody: bind `party`, and a level's `encounters` or `enemies`")
    side.first = len(battle.fighters)
    side.stop = side.first + len(units)
    side.standing = len(units)
    side.is_played = is_played
    level = battle.party_level if is_played else battle.level.enemy_level
    for unit in units:
        battle.order.append(len(battle.fighters))
        fighter = battle.fighters.add()
        fighter.unit, fighter.level = unit, level
        fighter.max_hp = game.stat_at(unit.hp, level)
        fighter.attack.base = game.stat_at(unit.attack, level)
        fighter.defense.base = game.stat_at(unit.defense, level)
        fighter.speed.base = unit.speed
        if is_played:
            fighter.max_hp += battle.hp_bonus
            fighter.attack.base += battle.attack_bonus + battle.charm
            fighter.defense.base += battle.defense_bonus
        else:
            fighter.max_hp = int(fighter.max_hp * battle.level.hp_scale)
        fighter.max_hp = max(1, fighter.max_hp)
        fighter.hp = fighter.max_hp
        fighter.mana = unit.mana


@kernel
def bring_wounds(battle: Battle) -> None:
    first_three = (battle.health_1, battle.health_2, battle.health_3)
    shares = (*first_three, battle.health_4, battle.health_5, battle.health_6)
    if battle.heroes.stop > len(shares):
        raise ValueError("a party has at most six heroes")
    for place in range(battle.heroes.stop):
        hero = battle.fighters[place]
        hero.hp = int(hero.max_hp * min(max(shares[place], 0.0), 1.0) + 0.5)
        battle.heroes.standing -= int(hero.hp == 0)


@kernel
def play_round(game: Game, battle: Battle) -> None:
    if not is_decided(battle):
        battle.rounds += 1
        note(f"round {battle.rounds}")
        sort_by_speed(battle)
        for place in battle.order:
            if battle.fighters[place].hp > 0 and not is_decided(battle):
                take_turn(game, battle, place)
    if is_decided(battle) or battle.rounds == game.max_rounds:
        conclude(game, battle)


@kernel
def is_decided(battle: Battle) -> bool:
    return battle.heroes.standing == 0 or battle.enemies.standing == 0


@kernel
def sort_by_speed(battle: Battle) -> None:
    """An insertion sort, as the order seldom changes. At equal speed the lower place is first."""
    order = battle.order
    for index in range(1, len(order)):
        place = order[index]
        while index > 0 and precedence(battle, place) > precedence(battle, order[index - 1]):
            order[index] = order[index - 1]
            index -= 1
        order[index] = place


@kernel
def precedence(battle: Battle, place: int) -> int:
    return battle.fighters[place].speed.during(battle.rounds) * MAX_FIGHTERS - place


@kernel
def take_turn(game: Game, battle: Battle, place: int) -> None:
    actor, player = battle.fighters[place], battle.player
    own, other = battle.heroes, battle.enemies
    if place >= own.stop:
        own, other = other, own
    battle.time += game.turn_time
    if own.is_played:
        battle.time += player.reaction_mean * player.reaction_scale + player.occlusion
    player.blunder_chance = own.blunder_chance
    is_careful = own.is_played and not player.blunders()
    choice = best_skill(battle, actor, own, other) if is_careful else random_skill(battle, actor)
    if choice < 0:
        aim = weakest(battle, other) if is_careful else anyone(battle, other)
        strike(game, battle, actor, battle.fighters[aim], 0, 1.0, game.sure_hit)
        other.standing -= int(battle.fighters[aim].hp == 0)
        return
    skill = actor.unit.skills[choice]
    side = other if skill.effect == Effect.DAMAGE else own
    aim = neediest(battle, skill, side) if is_careful else anyone(battle, side)
    actor.mana -= skill.cost
    note(f"{actor.unit} uses {skill}")
    first, stop = (side.first, side.stop) if skill.hits_all else (aim, aim + 1)
    for index in range(first, stop):
        target = battle.fighters[index]
        if target.hp > 0:
            use(game, battle, actor, skill, target)
            side.standing -= int(target.hp == 0)


@kernel
def best_skill(battle: Battle, actor: Fighter, own: Side, other: Side) -> int:
    """The most urgent skill that the actor can pay for, and of those the strongest; or -1."""
    best, best_urgency, best_force = -1, -1, 0.0
    attack = actor.attack.during(battle.rounds)
    for index in range(len(actor.unit.skills)):
        skill = actor.unit.skills[index]
        if skill.cost > actor.mana:
            continue
        urgency, reached = 1, other.standing
        if skill.effect != Effect.DAMAGE:
            ally, reached = battle.fighters[neediest(battle, skill, own)], own.standing
            if skill.effect == Effect.HEAL:
                urgency = 3 if ally.hp < HEAL_BELOW * ally.max_hp else 0
            else:
                urgency = 2 if ally.stat(skill.stat).until <= battle.rounds else 0
        force = (attack * skill.multiplier + skill.power) * skill.accuracy
        force *= reached if skill.hits_all else 1
        if urgency > best_urgency or (urgency == best_urgency and force > best_force):
            best, best_urgency, best_force = index, urgency, force
    return best


@kernel
def weakest(battle: Battle, side: Side) -> int:
    best, least = side.first, 2**62
    for place in range(side.first, side.stop):
        if 0 < battle.fighters[place].hp < least:
            best, least = place, battle.fighters[place].hp
    return best


@kernel
def neediest(battle: Battle, skill: Skill, side: Side) -> int:
    """The weakest foe, the most wounded ally, or the ally with the most of the buffed stat."""
    if skill.effect == Effect.DAMAGE:
        return weakest(battle, side)
    best, best_need = side.first, -math.inf
    for place in range(side.first, side.stop):
        ally = battle.fighters[place]
        is_heal = skill.effect == Effect.HEAL
        need = -ally.hp / ally.max_hp if is_heal else float(ally.stat(skill.stat).base)
        if ally.hp > 0 and need > best_need:
            best, best_need = place, need
    return best


@kernel
def random_skill(battle: Battle, actor: Fighter) -> int:
    skills, total = actor.unit.skills, 0.0
    for skill in skills:
        total += skill.weight if skill.cost <= actor.mana else 0.0
    roll = battle.moves.randf() * total
    for index in range(len(skills)):
        if skills[index].cost <= actor.mana:
            roll -= skills[index].weight
            if roll <= 0.0:
                return index
    return -1


@kernel
def anyone(battle: Battle, side: Side) -> int:
    to_pass, place = battle.moves.randi_range(0, side.standing - 1), side.first
    while to_pass > 0 or battle.fighters[place].hp == 0:
        to_pass -= int(battle.fighters[place].hp > 0)
        place += 1
    return place


@kernel
def use(game: Game, battle: Battle, actor: Fighter, skill: Skill, target: Fighter) -> None:
    if skill.effect == Effect.DAMAGE:
        strike(game, battle, actor, target, skill.power, skill.multiplier, skill.accuracy)
    elif skill.effect == Effect.HEAL:
        healed = game.healing(actor.attack.during(battle.rounds), skill.power, skill.multiplier)
        target.hp = min(target.max_hp, target.hp + max(0, healed))
        note(f"  {target.unit} heals {healed}, to {target.hp}")
    else:
        stat = target.stat(skill.stat)
        stat.buffed = game.buffed(stat.base, skill.power, skill.multiplier)
        stat.until = battle.rounds + skill.rounds
        note(f"  {target.unit}'s {stat.base} becomes {stat.buffed}")


@kernel
def strike(
    game: Game,
    battle: Battle,
    actor: Fighter,
    target: Fighter,
    power: int,
    multiplier: float,
    accuracy: float,
) -> None:
    chance = game.hit_chance(accuracy, target.unit.evasion)
    if chance > 10.0 * game.sure_hit:
        raise ValueError("hit chances look like percentages: give the plan `sure_hit`, as 100")
    if battle.hits.randf() * game.sure_hit < chance:
        attack, defense = actor.attack.during(battle.rounds), target.defense.during(battle.rounds)
        dealt = game.damage(attack, defense, power, multiplier, actor.level, battle.rolls)
        target.hp = max(0, target.hp - max(0, dealt))
        note(f"  {actor.unit} hits {target.unit} for {dealt}, leaving {target.hp}")
    else:
        note(f"  {actor.unit} misses {target.unit}")


@kernel
def conclude(game: Game, battle: Battle) -> None:
    won = battle.enemies.standing == 0
    battle.draw = not is_decided(battle)
    if not won:
        battle.loss_encounter = battle.foes
    elif battle.rival is None:
        for place in range(battle.enemies.first, battle.enemies.stop):
            foe = battle.fighters[place]
            battle.currency += game.reward_at(foe.unit.currency, foe.level)
            battle.xp += game.reward_at(foe.unit.xp, foe.level)
        take_loot(game, battle)
    hp, max_hp = 0, 0
    for place in range(battle.heroes.stop):
        hp += battle.fighters[place].hp
        max_hp += battle.fighters[place].max_hp
    battle.health_left = hp / max_hp
    battle.health_1, battle.health_2 = health(battle, 0), health(battle, 1)
    battle.health_3, battle.health_4 = health(battle, 2), health(battle, 3)
    battle.health_5, battle.health_6 = health(battle, 4), health(battle, 5)
    battle.finish(won)


@kernel
def charm_of(game: Game, battle: Battle, loot: Loot) -> int:
    return game.stat_at(loot.charm, battle.level.enemy_level) if loot.charm > 0 else 0


@kernel
def take_loot(game: Game, battle: Battle) -> None:
    total, level = 0.0, battle.level.enemy_level
    for loot in game.loot:
        total += loot.weight
    roll = battle.finds.randf() * total
    for loot in game.loot:
        roll -= loot.weight
        if roll <= 0.0 < loot.weight:
            battle.currency += game.reward_at(loot.value, level)
            charm = charm_of(game, battle, loot)
            battle.charm_found = charm > battle.charm
            battle.charm = max(battle.charm, charm)
            return


@kernel
def health(battle: Battle, place: int) -> float:
    if place >= battle.heroes.stop:
        return 1.0
    return battle.fighters[place].hp / battle.fighters[place].max_hp


MODEL = Model(Game, Battle, start=start, step=play_round, max_steps=10_000)
