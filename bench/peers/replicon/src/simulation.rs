//! The rules of the workloads, on plain vectors. Nothing here touches Bevy.

use std::f64::consts::PI;

#[derive(Clone, Copy)]
pub struct Workload {
    pub players: usize,
    pub entities: usize,
    mover_every: usize,
    /// The side and the sight are in units.
    pub side: i32,
    pub sight: i32,
    pub is_3d: bool,
}

impl Workload {
    pub fn named(name: &str) -> Option<Self> {
        let is_3d = name.ends_with("3d");
        let (players, entities, mover_every, side, sight) = match name.strip_suffix("3d").unwrap_or(name) {
            "arena" => (10, 500, 1, 256, 48),
            "royale" => (100, 50_000, 20, 2048, 128),
            "mmo" => (1000, 100_000, 5, 2048, 64),
            "crowd" => (1000, 2000, 1, 128, 64),
            _ => return None,
        };
        let unit = if is_3d { 1024 } else { 32 };
        Some(Self { players, entities, mover_every, side: side * unit, sight: sight * unit, is_3d })
    }

    pub fn moves(&self, i: usize) -> bool {
        i < self.players || i.is_multiple_of(self.mover_every)
    }
}

#[derive(Clone, Copy, Default)]
pub struct Thing {
    pub x: i32,
    pub y: i32,
    pub z: i32,
    pub velocity: [i32; 3],
    heading: i32,
    pitch: i32,
    turn: i32,
    pub gait: u8,
    pub kind: u8,
    pub health: u8,
    pub ammo: u16,
    pub born_at: usize,
}

struct Dice(u32);

impl Dice {
    fn below(&self, limit: usize, i: usize, t: usize, k: usize) -> i32 {
        fn mix(mut x: u32) -> u32 {
            x = (x ^ x >> 16).wrapping_mul(0x7feb352d);
            x = (x ^ x >> 15).wrapping_mul(0x846ca68b);
            x ^ x >> 16
        }
        let stream = mix(self.0.wrapping_mul(0x9e3779b1).wrapping_add((i * 8 + k) as u32));
        (mix(stream.wrapping_add(t as u32)) % limit as u32) as i32
    }
}

struct Cosines([i32; 2048]);

impl Cosines {
    fn cos(&self, a: i32) -> i32 {
        self.0[(a & 2047) as usize]
    }

    fn sin(&self, a: i32) -> i32 {
        self.cos(a - 512)
    }
}

fn ground(x: i32, z: i32) -> i32 {
    (((x & 65535) - 32768).abs() + ((z & 65535) - 32768).abs()) / 8
}

pub struct Simulation {
    pub workload: Workload,
    pub things: Vec<Thing>,
    pub movers: Vec<usize>,
    /// The numbers that lost health in the last tick, and those that changed hands.
    pub hurt: Vec<usize>,
    pub respawned: Vec<usize>,
    dice: Dice,
    cosines: Cosines,
}

impl Simulation {
    pub fn new(workload: Workload, seed: u32) -> Self {
        let mut simulation = Self {
            workload,
            things: vec![Thing::default(); workload.entities],
            movers: (0..workload.entities).filter(|&i| workload.moves(i)).collect(),
            hurt: Vec::new(),
            respawned: Vec::new(),
            dice: Dice(seed),
            cosines: Cosines(std::array::from_fn(|a| (16384.0 * (PI * a as f64 / 1024.0).cos()).round() as i32)),
        };
        for i in 0..workload.entities {
            simulation.place(i, 0);
        }
        simulation
    }

    pub fn rotation(&self, thing: &Thing) -> [f32; 4] {
        let halves = |a| (self.cosines.cos(a) as f32 / 16384.0, self.cosines.sin(a) as f32 / 16384.0);
        let ((cos_h, sin_h), (cos_p, sin_p)) = (halves(thing.heading), halves(thing.pitch));
        [cos_h * sin_p, sin_h * cos_p, -sin_h * sin_p, cos_h * cos_p]
    }

    fn place(&mut self, i: usize, t: usize) {
        let draw = |limit, k| self.dice.below(limit, i, t, k);
        let side = self.workload.side as usize;
        let (x, z, kind) = (draw(side, 0), draw(side, 1), draw(8, 2) as u8);
        let mut thing = Thing { x, z, kind, health: 100, ammo: 1000, born_at: t, ..Thing::default() };
        if self.workload.is_3d {
            (thing.y, thing.heading) = (ground(x, z), draw(1024, 7));
        }
        self.things[i] = thing;
        if self.workload.moves(i) {
            self.steer(i, t);
        }
    }

    fn steer(&mut self, i: usize, t: usize) {
        let (thing, draw) = (&mut self.things[i], |limit, k| self.dice.below(limit, i, t, k));
        if self.workload.is_3d {
            let n = draw(34, 4);
            (thing.gait, thing.turn) = (draw(4, 3) as u8, if n < 17 { n - 8 } else { 0 });
        } else {
            thing.velocity = [draw(13, 3) - 6, 0, draw(13, 4) - 6];
        }
    }

    fn bounce(&mut self, i: usize) {
        let Thing { x, z, velocity: [vx, _, vz], .. } = &mut self.things[i];
        for (at, speed) in [(x, vx), (z, vz)] {
            if !(0..self.workload.side).contains(&(*at + *speed)) {
                *speed = -*speed;
            }
            *at += *speed;
        }
    }

    fn walk(&mut self, i: usize, t: usize) {
        let (thing, map) = (&mut self.things[i], 0..self.workload.side);
        thing.heading += thing.turn;
        if i < self.workload.players {
            thing.heading += self.dice.below(7, i, t, 2) - 3;
        } else if (i / self.workload.mover_every).is_multiple_of(8) {
            thing.pitch = (thing.pitch + 16) & 1023;
        }
        let speed = [0, 51, 102, 205][thing.gait as usize];
        let mut vx = (speed * self.cosines.sin(2 * thing.heading)) >> 14;
        let mut vz = (speed * self.cosines.cos(2 * thing.heading)) >> 14;
        if !map.contains(&(thing.x + vx)) || !map.contains(&(thing.z + vz)) {
            (thing.heading, vx, vz) = (thing.heading + 512, 0, 0);
        }
        (thing.heading, thing.x, thing.z) = (thing.heading & 1023, thing.x + vx, thing.z + vz);
        let y = ground(thing.x, thing.z);
        (thing.velocity, thing.y) = ([vx, y - thing.y, vz], y);
    }

    pub fn tick(&mut self, t: usize) {
        let Workload { players, entities, is_3d, .. } = self.workload;
        for m in 0..self.movers.len() {
            let i = self.movers[m];
            if (t + i).is_multiple_of(64) {
                self.steer(i, t);
            }
            if is_3d { self.walk(i, t) } else { self.bounce(i) }
        }
        self.hurt.clear();
        for j in 0..entities / 100 {
            let i = self.dice.below(entities, j, t, 5) as usize;
            self.things[i].health = (self.things[i].health + 99) % 100;
            self.hurt.push(i);
        }
        self.respawned.clear();
        for j in 0..(entities / 1000).max(1) {
            let i = players + self.dice.below(entities - players, j, t, 6) as usize;
            if self.things[i].born_at != t {
                self.respawned.push(i);
            }
            self.place(i, t);
        }
        for i in ((30 - t % 30) % 30..players).step_by(30) {
            self.things[i].ammo = (self.things[i].ammo + 999) % 1000;
        }
    }
}
