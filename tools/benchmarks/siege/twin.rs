//! The rules of `model.py` in safe Rust. Python calls `play` with the game's numbers and the seeds.

const RUNS: usize = 250;
const MAX_STEPS: usize = 1_000_000;

#[repr(C)]
pub struct Kind {
    hp: f64,
    speed: f64,
    armor: f64,
    damage: i64,
    attack_interval: f64,
    bounty: i64,
}

#[repr(C)]
pub struct Game {
    kinds: [Kind; 3],
    delta: f64,
    field_length: f64,
    lanes: i64,
    attackers: i64,
    spawn_interval: f64,
    hp_growth: f64,
    wall: i64,
    fire_interval: f64,
    shot_speed: f64,
    shot_damage: f64,
    crit_chance: f64,
}

/// Godot's PCG32.
struct Stream(u64);

impl Stream {
    const MULTIPLIER: u64 = 6364136223846793005;
    const INCREMENT: u64 = 2885390081777926815;

    fn new(seed: u64) -> Self {
        let mut stream = Self(seed.wrapping_add(Self::INCREMENT));
        stream.randi();
        stream
    }

    fn randi(&mut self) -> u32 {
        let old = self.0;
        self.0 = old.wrapping_mul(Self::MULTIPLIER).wrapping_add(Self::INCREMENT);
        ((((old >> 18) ^ old) >> 27) as u32).rotate_right((old >> 59) as u32)
    }

    fn below(&mut self, choices: u32) -> u32 {
        if choices == 1 {
            return 0;
        }
        loop {
            let draw = self.randi();
            if draw >= choices || draw >= choices.wrapping_neg() % choices {
                return draw % choices;
            }
        }
    }

    fn randf(&mut self) -> f64 {
        match self.randi() {
            0 => 0.0,
            exponent => {
                let significand = f64::from((self.randi() | 0x8000_0001) as f32);
                significand / (1u64 << (32 + exponent.leading_zeros())) as f64
            }
        }
    }
}

struct Enemy<'a> {
    kind: &'a Kind,
    lane: u32,
    x: f64,
    hp: f64,
    cooldown: f64,
}

struct Shot {
    lane: u32,
    x: f64,
    damage: f64,
}

struct Siege<'a> {
    game: &'a Game,
    spawns: Stream,
    combat: Stream,
    enemies: Vec<Enemy<'a>>,
    shots: Vec<Shot>,
    time: f64,
    spawned: i64,
    spawn_timer: f64,
    reload: f64,
    wall: i64,
    cash: i64,
}

impl<'a> Siege<'a> {
    fn new(game: &'a Game, [spawns, combat]: [u64; 2]) -> Self {
        Self {
            game,
            spawns: Stream::new(spawns),
            combat: Stream::new(combat),
            enemies: Vec::with_capacity(256),
            shots: Vec::with_capacity(64),
            time: 0.0,
            spawned: 0,
            spawn_timer: 0.0,
            reload: 0.0,
            wall: game.wall,
            cash: 0,
        }
    }

    /// Whether the run has ended.
    fn step(&mut self) -> bool {
        let game = self.game;
        self.time += game.delta;
        self.spawn_timer -= game.delta;
        if self.spawn_timer <= 0.0 && self.spawned < game.attackers {
            self.spawn();
        }
        self.move_enemies();
        self.reload -= game.delta;
        if self.reload <= 0.0 && !self.enemies.is_empty() {
            self.fire();
        }
        self.move_shots();
        self.enemies.retain(|enemy| enemy.hp > 0.0);
        self.wall <= 0 || (self.spawned == game.attackers && self.enemies.is_empty())
    }

    fn spawn(&mut self) {
        let game = self.game;
        let kind = &game.kinds[self.spawns.below(game.kinds.len() as u32) as usize];
        self.enemies.push(Enemy {
            kind,
            lane: self.spawns.below(game.lanes as u32),
            x: game.field_length,
            hp: kind.hp * (1.0 + game.hp_growth * self.spawned as f64),
            cooldown: 0.0,
        });
        self.spawned += 1;
        self.spawn_timer = game.spawn_interval * (0.5 + self.spawns.randf());
    }

    fn move_enemies(&mut self) {
        for enemy in &mut self.enemies {
            if enemy.x > 0.0 {
                enemy.x -= enemy.kind.speed * self.game.delta;
            } else {
                enemy.cooldown -= self.game.delta;
                if enemy.cooldown <= 0.0 {
                    enemy.cooldown = enemy.kind.attack_interval;
                    self.wall -= enemy.kind.damage;
                }
            }
        }
    }

    fn fire(&mut self) {
        let mut leader = &self.enemies[0];
        for enemy in &self.enemies {
            if enemy.x < leader.x {
                leader = enemy;
            }
        }
        let scale = if self.combat.randf() < self.game.crit_chance { 2.0 } else { 1.0 };
        self.shots.push(Shot { lane: leader.lane, x: 0.0, damage: self.game.shot_damage * scale });
        self.reload = self.game.fire_interval;
    }

    fn move_shots(&mut self) {
        let game = self.game;
        let mut index = 0;
        while index < self.shots.len() {
            let shot = &mut self.shots[index];
            shot.x += game.shot_speed * game.delta;
            if strikes(&mut self.enemies, &mut self.cash, shot) || shot.x >= game.field_length {
                self.shots.remove(index);
            } else {
                index += 1;
            }
        }
    }
}

fn strikes(enemies: &mut [Enemy], cash: &mut i64, shot: &Shot) -> bool {
    for enemy in enemies {
        if enemy.lane == shot.lane && enemy.x <= shot.x && enemy.hp > 0.0 {
            enemy.hp -= (shot.damage - enemy.kind.armor).max(1.0);
            if enemy.hp <= 0.0 {
                *cash += enemy.kind.bounty;
            }
            return true;
        }
    }
    false
}

/// Each run has a seed for each of its streams, and ends with its time, wall and cash.
#[no_mangle]
pub extern "C" fn play(game: &Game, seeds: &[[u64; 2]; RUNS], outcomes: &mut [[f64; 3]; RUNS]) {
    for (&seeds, outcome) in seeds.iter().zip(outcomes) {
        let mut run = Siege::new(game, seeds);
        for _ in 0..MAX_STEPS {
            if run.step() {
                break;
            }
        }
        *outcome = [run.time, run.wall as f64, run.cash as f64];
    }
}
