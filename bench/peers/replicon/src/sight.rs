//! Who sees what. bevy_replicon has no spatial index, so this is the glue that a game would have to write.

use crate::simulation::Simulation;

#[derive(Clone, Copy)]
struct Spot {
    x: i32,
    z: i32,
    number: u32,
}

/// A uniform grid whose cells hold their coordinates, and a list for each player that is compared by stamps.
pub struct Sight {
    cell_size: i32,
    columns: i32,
    cells: Vec<Vec<Spot>>,
    /// By number: the cell, and the place in it.
    homes: Vec<Option<(usize, usize)>>,
    stamps: Vec<u32>,
    stamp: u32,
    pub views: Vec<Vec<u32>>,
    spare: Vec<u32>,
}

impl Sight {
    pub fn new(simulation: &Simulation) -> Self {
        let workload = simulation.workload;
        let cell_size = workload.sight / 2;
        let columns = workload.side / cell_size + 1;
        let mut sight = Self {
            cell_size,
            columns,
            cells: vec![Vec::new(); (columns * columns) as usize],
            homes: vec![None; workload.entities],
            stamps: vec![0; workload.entities],
            stamp: 0,
            views: vec![Vec::new(); workload.players],
            spare: Vec::new(),
        };
        for i in 0..workload.entities {
            sight.index(simulation, i);
        }
        sight
    }

    pub fn index(&mut self, simulation: &Simulation, i: usize) {
        let thing = &simulation.things[i];
        let spot = Spot { x: thing.x, z: thing.z, number: i as u32 };
        let cell = (spot.z / self.cell_size * self.columns + spot.x / self.cell_size) as usize;
        if let Some((old, place)) = self.homes[i] {
            if old == cell {
                self.cells[cell][place] = spot;
                return;
            }
            self.cells[old].swap_remove(place);
            if let Some(moved) = self.cells[old].get(place) {
                self.homes[moved.number as usize] = Some((old, place));
            }
        }
        self.homes[i] = Some((cell, self.cells[cell].len()));
        self.cells[cell].push(spot);
    }

    /// Tells of each number that came into a player's sight at tick t, or left it. What was born at t was never in it.
    pub fn look(&mut self, simulation: &Simulation, player: usize, t: usize, mut changed: impl FnMut(usize, bool)) {
        let (eye, reach) = (&simulation.things[player], simulation.workload.sight);
        let span =
            |at: i32| (at - reach).max(0) / self.cell_size..=(at + reach).min(simulation.workload.side - 1) / self.cell_size;
        self.stamp += 2;
        let (held, kept) = (self.stamp, self.stamp + 1);
        for &i in &self.views[player] {
            if simulation.things[i as usize].born_at != t {
                self.stamps[i as usize] = held;
            }
        }
        self.spare.clear();
        for row in span(eye.z) {
            for spot in span(eye.x).flat_map(|column| &self.cells[(row * self.columns + column) as usize]) {
                let (dx, dz) = (i64::from(spot.x - eye.x), i64::from(spot.z - eye.z));
                if dx * dx + dz * dz > i64::from(reach).pow(2) {
                    continue;
                }
                self.spare.push(spot.number);
                if std::mem::replace(&mut self.stamps[spot.number as usize], kept) != held {
                    changed(spot.number as usize, true);
                }
            }
        }
        for &i in &self.views[player] {
            if self.stamps[i as usize] == held {
                changed(i as usize, false);
            }
        }
        std::mem::swap(&mut self.views[player], &mut self.spare);
    }
}
