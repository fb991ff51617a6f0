"""A deckbuilder: one hero and one deck against a level's fights, with health carried between them.

A step is one decision: play a card, or end the turn. The player takes the play that is worth most
for its energy right now, or a random one when their style blunders. With the input `learns`,
trained players choose instead, and that worth is only their hint.
"""

from balance_lab.model import (
    Data,
    Model,
    Pool,
    Record,
    Run,
    Stream,
    Table,
    capacity,
    given,
    kernel,
    metric,
    note,
    optional,
    tag,
)

MAX_CARDS = 128
MAX_FOES = 8
MAX_MOVES = 32

# How the player thinks, not how the game works: the turns that they expect a lasting effect to pay.
TURNS_AHEAD = 3


class Effect(Data):
    """What a card or an enemy's move does."""

    # To the target
    damage: int = 0
    hits: int = 1
    poison: int = 0
    vulnerable: int = 0
    weak: int = 0
    # To whoever uses it
    block: int = 0
    strength: int = 0
    heal: int = 0


class Card(Effect):
    cost: int
    draw: int = 0
    energy: int = 0
    hits_all: bool = False
    exhausts: bool = False


class Move(Effect):
    weight: float = 1.0


class Enemy(Data):
    max_health: int
    moves: Table[Move]


class Fight(Data):
    enemies: Table[Enemy]


class Level(Data):
    """Either fights in a row, or the enemies of a single fight."""

    fights: Table[Fight] = optional()
    enemies: Table[Enemy] = optional()


class Game(Data):
    cards: Table[Card]
    enemies: Table[Enemy] = optional()
    levels: Table[Level]
    starting_deck: Table[Card]
    max_health: int
    energy_per_turn: int
    cards_per_turn: int
    heal_after_fight: int = 0
    vulnerable_scale: float = 1.0
    weak_scale: float = 1.0


class Fighter(Record):
    max_health: int
    health: int
    block: int
    strength: int
    poison: int
    vulnerable: int
    weak: int


class Foe(Fighter):
    kind: Enemy
    intent: Move


class Play(Record):
    """A card that could be played."""

    name: Card
    hint: float
    kills: bool
    saves: int  # health, this turn


class Aim(Record):
    """A foe that it could be played on."""

    name: Enemy
    hint: float
    kills: bool
    health: int
    threat: int


class Battle(Run):
    level: Level = given()
    cards: Pool[Card] = given((), capacity=MAX_CARDS)  # added to the starting deck
    whole_deck: bool = given(False)  # whether they replace it instead
    caution: float = given(1.0)  # what the player thinks a point of health is worth in damage
    learns: bool = given(False)

    shuffles: Stream
    moves: Stream
    blunders: Stream

    hero: Fighter
    foes: Pool[Foe] = capacity(MAX_FOES)
    draw_pile: Pool[Card] = capacity(MAX_CARDS)
    hand: Pool[Card] = capacity(MAX_CARDS)
    discard_pile: Pool[Card] = capacity(MAX_CARDS)
    playable: Pool[int] = capacity(MAX_CARDS)
    plays: Pool[Play] = capacity(MAX_CARDS)
    aims: Pool[Aim] = capacity(MAX_FOES)
    weights: Pool[float] = capacity(MAX_MOVES)
    energy: int
    fight_health: int

    fights_won: int = metric()
    turns: int = metric()
    cards_played: int = metric()
    health_left: int = metric()
    biggest_hit: int = metric()
    poison_damage: int = metric()
    progress: float = metric()
    loss_wave: int = tag()  # the fight, from 1
    loss_enemy: Enemy | None = tag()


# The rules


@kernel
def hit_damage(game: Game, effect: Effect, user: Fighter, target: Fighter) -> int:
    if effect.damage <= 0:
        return 0
    damage = float(max(0, effect.damage + user.strength))
    if user.weak > 0:
        damage *= game.weak_scale
    if target.vulnerable > 0:
        damage *= game.vulnerable_scale
    return int(damage)


@kernel
def afflict(game: Game, effect: Effect, user: Fighter, target: Fighter) -> None:
    damage = hit_damage(game, effect, user, target) * effect.hits
    blocked = min(damage, target.block)
    target.block -= blocked
    target.health = max(0, target.health - (damage - blocked))
    target.poison += effect.poison
    target.vulnerable += effect.vulnerable
    target.weak += effect.weak


@kernel
def boost(effect: Effect, user: Fighter) -> None:
    user.block += effect.block
    user.strength += effect.strength
    user.health = min(user.max_health, user.health + effect.heal)


@kernel
def begin_turn(fighter: Fighter) -> int:
    """Returns the health lost to poison."""
    lost = min(fighter.poison, fighter.health)
    fighter.health -= lost
    fighter.block = 0
    fighter.poison = max(0, fighter.poison - 1)
    fighter.vulnerable = max(0, fighter.vulnerable - 1)
    return lost


@kernel
def is_dead(foe: Foe) -> bool:
    return foe.health <= 0


@kernel
def draw_cards(battle: Battle, count: int) -> None:
    for _ in range(count):
        if len(battle.draw_pile) == 0:
            for card in battle.discard_pile:
                battle.draw_pile.append(card)
            battle.discard_pile.clear()
            battle.shuffles.shuffle(battle.draw_pile)
        if len(battle.draw_pile) > 0:
            battle.hand.append(battle.draw_pile.pop())


@kernel
def begin_fight(game: Game, battle: Battle) -> None:
    hero = battle.hero
    hero.strength = hero.poison = hero.vulnerable = hero.weak = 0
    fights = battle.level.fights
    enemies = fights[battle.fights_won].enemies if len(fights) > 0 else battle.level.enemies
    if len(enemies) == 0:
        raise ValueError("a fight has no enemies: a level needs 'fights' or 'enemies'")
    battle.fight_health = 0
    for enemy in enemies:
        battle.fight_health += enemy.max_health
        foe = battle.foes.add()
        foe.kind = enemy
        foe.health = foe.max_health = enemy.max_health
        note(f"fight {battle.fights_won + 1}: {enemy} appears")
    battle.draw_pile.clear()
    battle.hand.clear()
    battle.discard_pile.clear()
    if not battle.whole_deck:
        for card in game.starting_deck:
            battle.discard_pile.append(card)
    for card in battle.cards:
        battle.discard_pile.append(card)


@kernel
def begin_hero_turn(game: Game, battle: Battle) -> None:
    battle.turns += 1
    begin_turn(battle.hero)
    for foe in battle.foes:
        battle.weights.clear()
        for move in foe.kind.moves:
            battle.weights.append(move.weight)
        foe.intent = foe.kind.moves[battle.moves.rand_weighted(battle.weights)]
    battle.energy = game.energy_per_turn
    draw_cards(battle, game.cards_per_turn)
    note(f"turn {battle.turns}: {battle.hero.health} health")


@kernel
def play_card(game: Game, battle: Battle, index: int, target: int) -> None:
    card = battle.hand[index]
    note(f"plays {card}")
    battle.hand.remove_at(index)
    battle.cards_played += 1
    battle.energy += card.energy - card.cost
    for place in range(len(battle.foes)):
        if card.hits_all or place == target:
            foe = battle.foes[place]
            damage = hit_damage(game, card, battle.hero, foe) * card.hits
            battle.biggest_hit = max(battle.biggest_hit, damage)
            afflict(game, card, battle.hero, foe)
    battle.foes.remove_if(is_dead)
    boost(card, battle.hero)
    draw_cards(battle, card.draw)
    if not card.exhausts:
        battle.discard_pile.append(card)


@kernel
def end_turn(game: Game, battle: Battle) -> None:
    hero = battle.hero
    for card in battle.hand:
        battle.discard_pile.append(card)
    battle.hand.clear()
    hero.weak = max(0, hero.weak - 1)
    for foe in battle.foes:
        battle.poison_damage += begin_turn(foe)
        if foe.health > 0:
            afflict(game, foe.intent, foe, hero)
            boost(foe.intent, foe)
            foe.weak = max(0, foe.weak - 1)
            note(f"{foe.kind} acts: {hero.health} health left")
            if hero.health <= 0:
                battle.loss_enemy = foe.kind
                break
    battle.foes.remove_if(is_dead)
    if hero.health > 0 and len(battle.foes) > 0:
        begin_hero_turn(game, battle)


# The player


@kernel
def threat(game: Game, battle: Battle, foe: Foe) -> int:
    return hit_damage(game, foe.intent, foe, battle.hero) * foe.intent.hits


@kernel
def kills(game: Game, battle: Battle, card: Card, foe: Foe) -> bool:
    return hit_damage(game, card, battle.hero, foe) * card.hits >= foe.health + foe.block


@kernel
def worth_against(game: Game, battle: Battle, card: Card, foe: Foe) -> float:
    """In points of damage. Finishing a foe also saves the health that it was about to take."""
    damage = hit_damage(game, card, battle.hero, foe) * card.hits
    if kills(game, battle, card, foe):
        return damage + threat(game, battle, foe) * battle.caution
    worth = float(damage + min(foe.health, card.poison * TURNS_AHEAD))
    worth += card.vulnerable * TURNS_AHEAD * game.energy_per_turn * (game.vulnerable_scale - 1.0)
    if card.weak > 0 and foe.weak == 0:
        worth += threat(game, battle, foe) * (1.0 - game.weak_scale) * battle.caution
    return worth * (2.0 - foe.health / foe.max_health)  # keeps at a foe that is already hurt


@kernel
def worth_to_hero(game: Game, battle: Battle, card: Card, incoming: int) -> float:
    hero = battle.hero
    saved = min(card.block, max(0, incoming - hero.block))
    saved += min(card.heal, hero.max_health - hero.health)
    ahead = card.strength * game.energy_per_turn + card.draw + card.energy
    return 2.0 * saved * battle.caution + ahead * TURNS_AHEAD


@kernel
def all_threats(game: Game, battle: Battle) -> int:
    incoming = 0
    for foe in battle.foes:
        incoming += threat(game, battle, foe)
    return incoming


@kernel
def rate_of(game: Game, battle: Battle, card: Card, incoming: int) -> tuple[float, int]:
    """A card's worth for its energy, and the foe to play it on."""
    target, most, total = 0, 0.0, 0.0
    for place in range(len(battle.foes)):
        worth = worth_against(game, battle, card, battle.foes[place])
        total += worth
        if worth > most:
            target, most = place, worth
    worth = worth_to_hero(game, battle, card, incoming) + (total if card.hits_all else most)
    return worth / max(card.cost, 0.1), target  # a free card comes first


@kernel
def best_play(game: Game, battle: Battle) -> tuple[int, int]:
    """A place in the hand and a foe. The place is -1 when no card is worth playing."""
    best, best_rate, incoming = (-1, 0), 0.0, all_threats(game, battle)
    for index in battle.playable:
        rate, target = rate_of(game, battle, battle.hand[index], incoming)
        if rate > best_rate:
            best, best_rate = (index, target), rate
    return best


@kernel
def learned_target(game: Game, battle: Battle, card: Card) -> int:
    does_harm = card.damage + card.poison + card.vulnerable + card.weak > 0
    if len(battle.foes) == 1 or card.hits_all or not does_harm:
        return 0
    battle.aims.clear()
    for foe in battle.foes:
        aim = battle.aims.add()
        aim.name, aim.health, aim.threat = foe.kind, foe.health, threat(game, battle, foe)
        aim.hint, aim.kills = worth_against(game, battle, card, foe), kills(game, battle, card, foe)
    return battle.choose("target", battle.aims, {"damage": card.damage, "poison": card.poison})


@kernel
def learned_play(game: Game, battle: Battle) -> tuple[int, int]:
    hero, incoming, foe_health = battle.hero, all_threats(game, battle), 0
    unblocked = max(0, incoming - hero.block)
    for foe in battle.foes:
        foe_health += foe.health
    battle.plays.clear()
    for index in battle.playable:
        play = battle.plays.add()
        play.name = card = battle.hand[index]
        play.hint, target = rate_of(game, battle, card, incoming)
        play.kills = kills(game, battle, card, battle.foes[target])
        play.saves = min(card.block, unblocked)
    picked = battle.choose(
        "card",
        [*battle.plays, "end turn"],
        {
            "health": hero.health,
            "unblocked": unblocked,
            "energy": battle.energy,
            "foe_health": foe_health,
            "fight": battle.fights_won,
        },
    )
    if picked == len(battle.plays):
        return -1, 0
    return battle.playable[picked], learned_target(game, battle, battle.plays[picked].name)


@kernel
def choose_play(game: Game, battle: Battle) -> tuple[int, int]:
    battle.playable.clear()
    for index in range(len(battle.hand)):
        if battle.hand[index].cost <= battle.energy:
            battle.playable.append(index)
    if len(battle.playable) > 0 and battle.learns:
        return learned_play(game, battle)
    if len(battle.playable) > 0 and battle.player.blunders():
        index = battle.blunders.pick_random(battle.playable)
        return index, battle.blunders.randi() % len(battle.foes)
    return best_play(game, battle)


# The run


@kernel
def progress_of(battle: Battle) -> float:
    """The fights won, with the share of this one's health that is gone."""
    left = 0
    for foe in battle.foes:
        left += foe.health
    return (battle.fights_won + 1 - left / battle.fight_health) / max(len(battle.level.fights), 1)


@kernel
def start(game: Game, battle: Battle) -> None:
    battle.hero.health = battle.hero.max_health = game.max_health


@kernel
def step(game: Game, battle: Battle) -> None:
    hero = battle.hero
    if len(battle.foes) == 0:
        begin_fight(game, battle)
        begin_hero_turn(game, battle)
    else:
        index, target = choose_play(game, battle)
        if index >= 0:
            play_card(game, battle, index, target)
        else:
            end_turn(game, battle)

    if hero.health <= 0:
        battle.loss_wave = battle.fights_won + 1
        battle.progress = progress_of(battle)
        battle.finish(False)
    elif len(battle.foes) == 0:
        battle.fights_won += 1
        if battle.fights_won >= len(battle.level.fights):
            battle.health_left = hero.health
            battle.progress = 1.0
            battle.finish(True)
        else:
            hero.health = min(hero.max_health, hero.health + game.heal_after_fight)


MODEL = Model(Game, Battle, start=start, step=step, max_steps=10_000)
