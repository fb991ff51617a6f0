"""Lane defense: waves walk down lanes to a barricade, and one gun fires at the nearest attacker.

Distances run from the barricade. A field with a default belongs to a mechanic that a game may
lack, and the default switches it off. docs/built-in-models.md has the rules and every field.
"""

from enum import IntEnum

import numpy as np

from balance_lab.model import Data, Formula, Model, Pool, Record, Run, Stream, Table

# isort: split
from balance_lab.model import capacity, formula, given, kernel, metric, note, optional, tag

NEVER = 1e9  # seconds
SLACK = 1e-6  # of distance: a leap stops this much short, whichever way a meeting is rounded


class EnemyKind(Data):
    max_hp: float
    speed: float
    damage: int
    attack_interval: float
    armor: float = 0.0
    bounty: int = 0


class Weapon(Data):
    damage: float
    fire_interval: float
    shot_speed: float
    splash: float = 0.0
    crit_chance: float = 0.0
    crit_scale: float = 1.0
    ammo: int = 0
    ammo_per_crate: int = 0
    jam_chance: float = 0.0
    jam_taps: int = 1
    jam_time: float = NEVER
    heat_per_shot: float = 0.0
    cooling: float = 0.0
    vent_taps: int = 1
    vent_time: float = NEVER


class Wave(Data):
    count: int
    spawn_interval: float
    enemy: EnemyKind | None = None  # either one kind,
    enemies: Table[EnemyKind] = optional()  # or kinds to pick from
    delay: float = 0.0


class Level(Data):
    waves: Table[Wave]
    barricade_health: int
    id: int = 0
    hp_scale: float = 1.0
    weapon: Weapon | None = None
    reward: int = 0


class Mode(Data):
    endless: bool = False
    hp_scale: float = 1.0
    hp_per_wave: float = 0.0
    speed_scale: float = 1.0
    barricade_scale: float = 1.0
    pay_scale: float = 1.0


@kernel
def no_growth(level: int, wave: int) -> float:
    return 1.0


@kernel
def whatever_the_heat(base: float, heat: float) -> float:
    return base


@kernel
def no_upgrades(upgrades: int) -> int:
    return 0


@kernel
def less_armor(damage: float, armor: float) -> float:
    return max(damage - armor, 0.0)


@kernel
def reward_for_a_win(kills: int, reward: int, stars: int) -> float:
    return reward if stars > 0 else 0


class Game(Data):
    levels: Table[Level]
    enemies: Table[EnemyKind]
    weapons: Table[Weapon]
    modes: Table[Mode] = optional()
    tick_rate: int
    field_length: float
    lanes: int = 1
    night_spread: float = 0.0
    wave_spread: float = 0.0
    ammo_drop_chance: float = 0.0
    supply_drop_chance: float = 0.0
    crate_lifetime: float = NEVER
    supply_cash: int = 0
    supply_repair: int = 0
    scrap_slowdown: float = 1.0
    start_cash: int = 0
    upgrade_damage: float = 0.0
    trap_cost: int = 0
    trap_damage: float = 0.0
    trap_charges: int = 0
    trap_distance: float = 0.0
    two_star_health: float = 0.0
    three_star_health: float = 0.0
    hp_growth: Formula[float] = formula(no_growth, level=int, wave=int)
    hit_damage: Formula[float] = formula(less_armor, damage=float, armor=float)
    jam_chance: Formula[float] = formula(whatever_the_heat, base=float, heat=float)
    upgrade_cost: Formula[int] = formula(no_upgrades, upgrades=int)
    pay: Formula[float] = formula(reward_for_a_win, kills=int, reward=int, stars=int)


class Trouble(IntEnum):
    """The gun's fault, or why a run was lost."""

    NONE = 0
    JAMMED = 1
    OVERHEATED = 2
    OUT_OF_AMMO = 3
    OVERRUN = 4


class Enemy(Record):
    kind: EnemyKind
    lane: int
    x: float
    speed: float
    hp: float
    born: float
    past_trap: bool
    attack_at: float


class Shot(Record):
    lane: int
    x: float
    damage: float
    fired_at: float
    lands_at: float  # no sooner than this; 0 unless `leap` has worked it out


class Crate(Record):
    holds_ammo: bool
    expires: float
    reach_at: float


class Gun(Record):
    weapon: Weapon
    fired_at: float
    heat_when_fired: float
    ready_at: float
    fault: Trouble
    fault_taps: int
    fault_ends: float


class Battle(Run):
    level: Level = given()
    mode: Mode | None = given()
    weapon: Weapon | None = given(None)
    damage_bonus: float = given(0.0)
    barricade_bonus: int = given(0)
    ammo_bonus: float = given(0.0)
    cash_bonus: int = given(0)

    spawns: Stream
    combat: Stream
    drops: Stream
    enemies: Pool[Enemy] = capacity(256)
    shots: Pool[Shot] = capacity(64)
    crates: Pool[Crate] = capacity(64)
    traps: Pool[int] = capacity(16)  # the charges in each lane
    gun: Gun
    time: float
    ticks: float  # a whole number; `leap` would wait on each conversion of an int
    delta: float
    grade: int
    wave: Wave
    night_strength: float
    strength: float
    to_spawn: int
    spawn_at: float
    any_dead: bool
    threat_at: float  # no attacker reaches a trap or strikes sooner; only `leap` uses it
    landing_at: float  # the least `lands_at` of the shots
    max_barricade: int
    upgrades: int
    trap_is_next: bool
    price: int  # of the player's next purchase
    tap_at: float
    buy_at: float

    currency: int = metric()
    kills: int = metric()
    waves_cleared: int = metric()
    barricade_left: int = metric()
    faults: int = metric()
    taps_needed: float = metric()
    cash_gained: int = metric()
    cash_spent: int = metric()
    ammo_gained: int = metric()
    ammo_spent: int = metric()
    ammo_empty: bool = metric()
    loss_cause: Trouble = tag()
    loss_wave: int = tag()
    loss_enemy: EnemyKind = tag()


@kernel
def start(game: Game, run: Battle) -> None:
    weapon = run.level.weapon if run.weapon is None else run.weapon
    run.gun.weapon = game.weapons[0] if weapon is None else weapon
    run.ammo_gained = int(run.gun.weapon.ammo * (1.0 + run.ammo_bonus))
    scale = 1.0 if run.mode is None else run.mode.barricade_scale
    health = int(run.level.barricade_health * scale) + run.barricade_bonus
    run.barricade_left = run.max_barricade = health
    run.cash_gained = game.start_cash + run.cash_bonus
    plan_purchase(game, run, False)
    run.delta = 1.0 / game.tick_rate
    for _ in range(game.lanes):
        run.traps.append(0)
    run.night_strength = 1.0 + game.night_spread * (2.0 * run.spawns.randf() - 1.0)
    start_wave(game, run)


@kernel
def step(game: Game, run: Battle) -> None:
    run.ticks += 1
    run.time = run.ticks * run.delta
    if run.to_spawn > 0 and run.time >= run.spawn_at:
        spawn(game, run)
    move_enemies(game, run)
    if run.gun.fault != Trouble.NONE and run.time >= run.gun.fault_ends:
        run.gun.fault = Trouble.NONE
    if run.time >= run.gun.ready_at and run.gun.fault == Trouble.NONE and len(run.enemies) > 0:
        fire(game, run)
    if run.time >= run.landing_at:
        move_shots(game, run)
    if run.any_dead:
        remove_dead(game, run)
    while len(run.crates) > 0 and run.crates[0].expires <= run.time:
        run.crates.remove_at(0)
    if run.barricade_left <= 0:
        end(game, run, False)
    elif run.to_spawn == 0 and len(run.enemies) == 0:
        run.waves_cleared += 1
        if run.waves_cleared == len(run.level.waves) and (run.mode is None or not run.mode.endless):
            end(game, run, True)
        else:
            start_wave(game, run)
    if not run.finished() and not run.player.away(run.time):
        act(game, run)


@kernel
def start_wave(game: Game, run: Battle) -> None:
    run.wave = run.level.waves[run.waves_cleared % len(run.level.waves)]
    run.to_spawn, run.spawn_at = run.wave.count, run.time + run.wave.delay
    run.strength = run.night_strength * (1.0 + game.wave_spread * (2.0 * run.spawns.randf() - 1.0))
    note(f"wave {run.waves_cleared + 1} at {int(100.0 * run.strength)}% strength")


@kernel
def spawn(game: Game, run: Battle) -> None:
    enemy, kind, mode = run.enemies.add(), run.wave.enemy, run.mode
    if kind is None:
        enemy.kind = run.wave.enemies[run.spawns.randi_range(0, len(run.wave.enemies) - 1)]
    else:
        enemy.kind = kind
    enemy.lane, enemy.born = run.spawns.randi_range(0, game.lanes - 1), run.time
    enemy.speed = enemy.kind.speed * (1.0 if mode is None else mode.speed_scale)
    hp = enemy.kind.max_hp * run.level.hp_scale * (1.0 if mode is None else mode.hp_scale)
    hp *= 1.0 if mode is None else 1.0 + mode.hp_per_wave * run.waves_cleared
    enemy.hp = hp * game.hp_growth(run.level.id, run.waves_cleared) * run.strength
    run.to_spawn -= 1
    run.spawn_at = run.time + run.wave.spawn_interval
    run.threat_at = min(run.threat_at, threat_time(game, enemy))
    forget_landings(run, enemy.lane)


@kernel
def fire(game: Game, run: Battle) -> None:
    gun, weapon, leader = run.gun, run.gun.weapon, run.enemies[0]
    for enemy in run.enemies:
        if enemy.x < leader.x:
            leader = enemy
    shot = run.shots.add()
    shot.lane, shot.fired_at = leader.lane, run.time
    if run.landing_at > run.time:  # never without `leap`, so plain steps remain a check on it
        shot.lands_at = landing_time(game, run, shot)
        run.landing_at = min(run.landing_at, shot.lands_at)
    shot.damage = weapon.damage * (1.0 + (run.damage_bonus + game.upgrade_damage * run.upgrades))
    if run.combat.randf() < weapon.crit_chance:
        shot.damage *= weapon.crit_scale
    loaded = run.ammo_spent < run.ammo_gained
    run.ammo_spent += loaded
    gun.ready_at = run.time + weapon.fire_interval * (1.0 if loaded else game.scrap_slowdown)
    heat = max(gun.heat_when_fired - weapon.cooling * (run.time - gun.fired_at), 0.0)
    gun.fired_at, gun.heat_when_fired = run.time, heat + weapon.heat_per_shot
    if run.combat.randf() < game.jam_chance(weapon.jam_chance, heat):
        start_fault(run, Trouble.JAMMED, weapon.jam_taps, weapon.jam_time)
    elif gun.heat_when_fired >= 1.0:
        gun.heat_when_fired = 0.0
        start_fault(run, Trouble.OVERHEATED, weapon.vent_taps, weapon.vent_time)


@kernel
def start_fault(run: Battle, fault: Trouble, taps: int, seconds: float) -> None:
    run.gun.fault, run.gun.fault_taps, run.gun.fault_ends = fault, taps, run.time + seconds
    run.tap_at = run.time + run.player.reaction()
    run.faults += 1
    # Tapping any slower than this is no better than waiting.
    run.taps_needed = max(run.taps_needed, taps / seconds)
    note("the gun jams" if fault == Trouble.JAMMED else "the gun overheats")


@kernel
def move_shots(game: Game, run: Battle) -> None:
    index = 0
    while index < len(run.shots):
        shot = run.shots[index]
        if run.time >= shot.lands_at and is_spent(game, run, shot):
            run.shots.remove_at(index)
        else:
            index += 1


@kernel
def is_spent(game: Game, run: Battle, shot: Shot) -> bool:
    shot.x = run.gun.weapon.shot_speed * (run.time - shot.fired_at)
    return strikes(game, run, shot) or shot.x >= game.field_length


@kernel
def strikes(game: Game, run: Battle, shot: Shot) -> bool:
    struck, x = -1, NEVER
    for index, enemy in enumerate(run.enemies):
        if enemy.x <= shot.x and enemy.lane == shot.lane and enemy.x < x and enemy.hp > 0.0:
            struck, x = index, enemy.x
    if struck >= 0 and run.gun.weapon.splash <= 0.0:
        hurt(game, run, run.enemies[struck], shot.damage)
    elif struck >= 0:
        for enemy in run.enemies:
            if abs(enemy.x - x) < run.gun.weapon.splash and abs(enemy.lane - shot.lane) <= 1:
                hurt(game, run, enemy, shot.damage)
    return struck >= 0


@kernel
def hurt(game: Game, run: Battle, enemy: Enemy, damage: float) -> None:
    enemy.hp -= game.hit_damage(damage, enemy.kind.armor)
    run.any_dead |= enemy.hp <= 0.0


@kernel
def move_enemies(game: Game, run: Battle) -> None:
    time, length, trap_distance = run.time, game.field_length, game.trap_distance
    for enemy in run.enemies:
        enemy.x = max(length - enemy.speed * (time - enemy.born), 0.0)
        if enemy.x > trap_distance:
            continue
        if not enemy.past_trap:
            enemy.past_trap = True
            if run.traps[enemy.lane] > 0:
                run.traps[enemy.lane] -= 1
                hurt(game, run, enemy, game.trap_damage)
        if enemy.x == 0.0 and time >= enemy.attack_at and run.barricade_left > 0:
            enemy.attack_at = time + enemy.kind.attack_interval
            run.barricade_left = max(run.barricade_left - enemy.kind.damage, 0)
            run.loss_enemy = enemy.kind
            note(f"{enemy.kind} hits the barricade: {run.barricade_left} left")


@kernel
def remove_dead(game: Game, run: Battle) -> None:
    run.any_dead, index = False, 0
    while index < len(run.enemies):
        if run.enemies[index].hp <= 0.0:
            reward_kill(game, run, run.enemies[index].kind)
            forget_landings(run, run.enemies[index].lane)
            run.enemies.remove_at(index)
        else:
            index += 1


@kernel
def reward_kill(game: Game, run: Battle, kind: EnemyKind) -> None:
    run.kills += 1
    run.cash_gained += kind.bounty
    roll = run.drops.randf()
    if roll < game.ammo_drop_chance + game.supply_drop_chance and not run.player.misses_pickup():
        crate = run.crates.add()
        crate.holds_ammo = roll < game.ammo_drop_chance
        crate.expires = run.time + game.crate_lifetime
        crate.reach_at = run.time + run.player.pickup_reaction()


@kernel
def act(game: Game, run: Battle) -> None:
    """The player clears a fault, picks up a crate, and buys upgrades and traps in turn."""
    if run.gun.fault != Trouble.NONE:
        if run.time >= run.tap_at:
            run.tap_at = run.time + run.player.tap_interval()
            run.gun.fault_taps -= run.player.tap_lands()
            if run.gun.fault_taps <= 0:
                run.gun.fault = Trouble.NONE
        if run.player.hands < 2 and run.gun.fault != Trouble.NONE:
            return
    for index, crate in enumerate(run.crates):
        if run.time >= crate.reach_at:
            if crate.holds_ammo:
                run.ammo_gained += run.gun.weapon.ammo_per_crate
            else:
                run.cash_gained += game.supply_cash
                run.barricade_left = min(run.barricade_left + game.supply_repair, run.max_barricade)
            note("picks up ammo" if crate.holds_ammo else "picks up supplies")
            run.crates.remove_at(index)
            break
    if run.time >= run.buy_at:
        buy(game, run)
    budget = run.player.spend_share * run.cash_gained
    if run.cash_spent + run.price <= budget and run.buy_at == NEVER and run.price > 0:
        run.buy_at = run.time + run.player.reaction()


@kernel
def buy(game: Game, run: Battle) -> None:
    run.cash_spent += run.price
    if run.trap_is_next:
        blunder, lane = run.player.blunders(), 0
        for other, charges in enumerate(run.traps):
            if charges > run.traps[lane] if blunder else charges < run.traps[lane]:
                lane = other
        run.traps[lane] += game.trap_charges
    else:
        run.upgrades += 1
    note("lays a trap" if run.trap_is_next else f"buys upgrade {run.upgrades}")
    plan_purchase(game, run, not run.trap_is_next)


@kernel
def plan_purchase(game: Game, run: Battle, wants_trap: bool) -> None:
    cost = game.upgrade_cost(run.upgrades)  # 0 in a game without upgrades
    run.trap_is_next = game.trap_charges > 0 and (wants_trap or cost == 0)
    run.price, run.buy_at = game.trap_cost if run.trap_is_next else cost, NEVER


@kernel
def end(game: Game, run: Battle, won: bool) -> None:
    run.ammo_empty = run.gun.weapon.ammo > 0 and run.ammo_spent == run.ammo_gained
    if won:
        left = run.barricade_left / run.max_barricade
        run.grade = 1 + (left >= game.two_star_health) + (left >= game.three_star_health)
    else:
        cause = Trouble.OUT_OF_AMMO if run.ammo_empty else Trouble.OVERRUN
        run.loss_cause = cause if run.gun.fault == Trouble.NONE else run.gun.fault
        run.loss_wave = run.waves_cleared + 1
    earned = game.pay(run.kills, run.level.reward, run.grade)
    run.currency = int(earned * (1.0 if run.mode is None else run.mode.pay_scale))
    note("the barricade holds" if won else "the barricade falls")
    run.finish(won)


@kernel
def leap(game: Game, run: Battle) -> int:
    """Skip to the tick before the next one in which anything but movement can happen."""
    wave_is_empty = run.to_spawn == 0 and len(run.enemies) == 0
    if run.ticks == 0 or wave_is_empty or run.player.away(run.time):
        return 0
    gun, due = run.gun, run.buy_at
    if run.to_spawn > 0:
        due = min(due, run.spawn_at)
    if gun.fault != Trouble.NONE:
        due = min(due, gun.fault_ends, run.tap_at)
    elif len(run.enemies) > 0:
        due = min(due, gun.ready_at)
    for crate in run.crates:
        due = min(due, crate.reach_at)
    if run.threat_at <= run.time:
        run.threat_at = NEVER
        for enemy in run.enemies:
            run.threat_at = min(run.threat_at, threat_time(game, enemy))
    if run.landing_at <= run.time:
        soonest = NEVER
        for shot in run.shots:
            if shot.lands_at <= run.time:
                shot.lands_at = landing_time(game, run, shot)
            soonest = min(soonest, shot.lands_at)
        run.landing_at = soonest
    due = min(due, run.threat_at, run.landing_at)
    tick, before = np.floor(due * game.tick_rate), run.ticks
    run.ticks = max(tick if tick * run.delta < due else tick - 1.0, before)
    return int(run.ticks - before)


@kernel
def threat_time(game: Game, enemy: Enemy) -> float:
    """When an attacker will next reach a trap, or strike."""
    walk = game.field_length - SLACK - (0.0 if enemy.past_trap else game.trap_distance)
    return max(enemy.born + walk / max(enemy.speed, SLACK), enemy.attack_at)


@kernel
def forget_landings(run: Battle, lane: int) -> None:
    """An attacker has come or gone, so what `leap` foresaw in that lane no longer holds."""
    for shot in run.shots:
        if shot.lane == lane:
            shot.lands_at = run.landing_at = 0.0


@kernel
def landing_time(game: Game, run: Battle, shot: Shot) -> float:
    """When a shot will meet an attacker who is now on the field, or leave it."""
    speed = run.gun.weapon.shot_speed
    reach = game.field_length - SLACK + speed * shot.fired_at
    soonest = reach / speed
    for enemy in run.enemies:
        if enemy.lane == shot.lane:
            soonest = min(soonest, (reach + enemy.speed * enemy.born) / (speed + enemy.speed))
    return soonest


MODEL = Model(Game, Battle, start=start, step=step, leap=leap)
