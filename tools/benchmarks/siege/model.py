"""A plain tick loop, as a user would first write one. `twin.rs` has the same rules in Rust."""

from balance_lab.model import Data, Model, Pool, Record, Run, Stream, Table

# isort: split
from balance_lab.model import capacity, kernel, metric


class Kind(Data):
    hp: float
    speed: float
    armor: float
    damage: int
    attack_interval: float
    bounty: int


class Game(Data):
    kinds: Table[Kind]
    delta: float
    field_length: float
    lanes: int
    attackers: int
    spawn_interval: float
    hp_growth: float
    wall: int
    fire_interval: float
    shot_speed: float
    shot_damage: float
    crit_chance: float


class Enemy(Record):
    kind: Kind
    lane: int
    x: float
    hp: float
    cooldown: float


class Shot(Record):
    lane: int
    x: float
    damage: float


class Siege(Run):
    spawns: Stream
    combat: Stream
    enemies: Pool[Enemy] = capacity(256)
    shots: Pool[Shot] = capacity(64)
    time: float
    spawned: int
    spawn_timer: float
    reload: float
    wall: int = metric()
    cash: int = metric()


@kernel
def start(game: Game, run: Siege) -> None:
    run.wall = game.wall


@kernel
def step(game: Game, run: Siege) -> None:
    run.time += game.delta
    run.spawn_timer -= game.delta
    if run.spawn_timer <= 0.0 and run.spawned < game.attackers:
        spawn(game, run)
    move_enemies(game, run)
    run.reload -= game.delta
    if run.reload <= 0.0 and len(run.enemies) > 0:
        fire(game, run)
    move_shots(game, run)
    run.enemies.remove_if(is_dead)
    if run.wall <= 0 or (run.spawned == game.attackers and len(run.enemies) == 0):
        run.finish(run.wall > 0)


@kernel
def spawn(game: Game, run: Siege) -> None:
    enemy = run.enemies.add()
    enemy.kind = game.kinds[run.spawns.randi_range(0, len(game.kinds) - 1)]
    enemy.lane = run.spawns.randi_range(0, game.lanes - 1)
    enemy.x = game.field_length
    enemy.hp = enemy.kind.hp * (1.0 + game.hp_growth * run.spawned)
    run.spawned += 1
    run.spawn_timer = game.spawn_interval * (0.5 + run.spawns.randf())


@kernel
def move_enemies(game: Game, run: Siege) -> None:
    for enemy in run.enemies:
        if enemy.x > 0.0:
            enemy.x -= enemy.kind.speed * game.delta
        else:
            enemy.cooldown -= game.delta
            if enemy.cooldown <= 0.0:
                enemy.cooldown = enemy.kind.attack_interval
                run.wall -= enemy.kind.damage


@kernel
def fire(game: Game, run: Siege) -> None:
    leader = run.enemies[0]
    for enemy in run.enemies:
        if enemy.x < leader.x:
            leader = enemy
    shot = run.shots.add()
    shot.lane = leader.lane
    shot.damage = game.shot_damage * (2.0 if run.combat.randf() < game.crit_chance else 1.0)
    run.reload = game.fire_interval


@kernel
def move_shots(game: Game, run: Siege) -> None:
    index = 0
    while index < len(run.shots):
        shot = run.shots[index]
        shot.x += game.shot_speed * game.delta
        if strikes(run, shot) or shot.x >= game.field_length:
            run.shots.remove_at(index)
        else:
            index += 1


@kernel
def strikes(run: Siege, shot: Shot) -> bool:
    for enemy in run.enemies:
        if enemy.lane == shot.lane and enemy.x <= shot.x and enemy.hp > 0.0:
            enemy.hp -= max(shot.damage - enemy.kind.armor, 1.0)
            if enemy.hp <= 0.0:
                run.cash += enemy.kind.bounty
            return True
    return False


@kernel
def is_dead(enemy: Enemy) -> bool:
    return enemy.hp <= 0.0


MODEL = Model(Game, Siege, start=start, step=step)
