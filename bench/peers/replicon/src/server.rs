//! Feeds the simulation and each player's sight to bevy_replicon.

use bevy::{ecs::query::QueryState, prelude::*};
use bevy_replicon::{
    prelude::*,
    server::visibility::{client_visibility::ClientVisibility, filters_mask::FilterBit, registry::FilterRegistry},
    shared::replication::registry::ReplicationRegistry,
};

use crate::{components::*, sight::Sight, simulation::Simulation};

#[derive(Component)]
struct Mover(usize);

type MoverData = (
    &'static Mover,
    &'static mut Place,
    &'static mut Status,
    Option<(&'static mut Rotation, &'static mut Velocity)>,
    Option<&'static mut Ammo>,
);

pub struct Server {
    pub app: App,
    pub sight: Sight,
    /// By player.
    pub clients: Vec<Entity>,
    /// By number.
    entities: Vec<Entity>,
    /// The numbers whose entities are not yet hidden from anyone.
    newborn: Vec<usize>,
    in_sight: FilterBit,
    movers: QueryState<MoverData>,
}

fn register_scope<S: FilterScope>(world: &mut World) -> FilterBit {
    world.resource_scope(|world, mut filters: Mut<FilterRegistry>| {
        world.resource_scope(|world, mut registry: Mut<ReplicationRegistry>| {
            filters.register_scope::<S>(world, &mut registry, ScopeLifetime::WhileVisible)
        })
    })
}

impl Server {
    pub fn new(simulation: &Simulation) -> Self {
        let workload = simulation.workload;
        let mut app = new_app(&workload);
        app.world_mut().resource_mut::<NextState<ServerState>>().set(ServerState::Running);
        app.update();
        let world = app.world_mut();
        let (in_sight, owned) = (register_scope::<Entity>(world), register_scope::<SingleComponent<Ammo>>(world));
        let mut server = Self {
            movers: world.query(),
            app,
            sight: Sight::new(simulation),
            clients: Vec::new(),
            entities: vec![Entity::PLACEHOLDER; workload.entities],
            newborn: Vec::new(),
            in_sight,
        };
        // Movers come first, which gives them the shortest ids on the wire.
        for i in simulation.movers.iter().copied().chain((0..workload.entities).filter(|&i| !workload.moves(i))) {
            server.spawn(simulation, i);
        }
        for player in 0..workload.players {
            let mut client = server.app.world_mut().spawn(ConnectedClient { max_size: 1200 });
            let mut visibility = client.get_mut::<ClientVisibility>().expect("a client is authorized at once");
            for other in (0..workload.players).filter(|&other| other != player) {
                visibility.set(server.entities[other], owned, false);
            }
            server.clients.push(client.id());
        }
        server
    }

    fn spawn(&mut self, simulation: &Simulation, i: usize) {
        let (workload, thing) = (&simulation.workload, &simulation.things[i]);
        let mut entity = self.app.world_mut().spawn((Replicated, Place::of(workload, thing), Status::of(thing)));
        if workload.is_3d {
            entity.insert(Rotation::of(simulation.rotation(thing)));
        }
        match (workload.moves(i), workload.is_3d) {
            (true, true) => entity.insert((Mover(i), Velocity::of(thing))),
            (true, false) => entity.insert(Mover(i)),
            (false, _) => &mut entity,
        };
        if i < workload.players {
            entity.insert(Ammo(thing.ammo));
        }
        self.entities[i] = entity.id();
        self.newborn.push(i);
    }

    /// Follows the simulation's tick t, and leaves the messages in ServerMessages.
    pub fn tick(&mut self, simulation: &Simulation, t: usize) {
        self.write_state(simulation);
        self.update_visibility(simulation, t);
        self.app.update();
    }

    fn write_state(&mut self, simulation: &Simulation) {
        for &i in &simulation.respawned {
            self.app.world_mut().despawn(self.entities[i]);
            self.spawn(simulation, i);
            self.sight.index(simulation, i);
        }
        let world = self.app.world_mut();
        for (&Mover(i), mut place, mut status, motion, ammo) in self.movers.iter_mut(world) {
            let thing = &simulation.things[i];
            place.set_if_neq(Place::of(&simulation.workload, thing));
            status.set_if_neq(Status::of(thing));
            if let Some((mut rotation, mut velocity)) = motion {
                rotation.set_if_neq(Rotation::of(simulation.rotation(thing)));
                velocity.set_if_neq(Velocity::of(thing));
            }
            if let Some(mut ammo) = ammo {
                ammo.set_if_neq(Ammo(thing.ammo));
            }
            self.sight.index(simulation, i);
        }
        for &i in &simulation.hurt {
            let mut status = world.get_mut::<Status>(self.entities[i]).expect("every entity has a status");
            status.set_if_neq(Status::of(&simulation.things[i]));
        }
    }

    /// An entity is visible until it is hidden, so each new one is hidden from everyone first. After that, only the
    /// changes of sight are passed on.
    fn update_visibility(&mut self, simulation: &Simulation, t: usize) {
        for (player, &client) in self.clients.iter().enumerate() {
            let mut visibility = self.app.world_mut().get_mut::<ClientVisibility>(client).expect("a client stays");
            for &i in &self.newborn {
                visibility.set(self.entities[i], self.in_sight, false);
            }
            self.sight.look(simulation, player, t, |i, seen| visibility.set(self.entities[i], self.in_sight, seen));
        }
        self.newborn.clear();
    }
}
