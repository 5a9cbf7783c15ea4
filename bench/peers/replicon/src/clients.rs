//! The other ends of the connections. Every message is acked before the next tick, and the first player's are decoded.

use bevy::prelude::*;
use bevy_replicon::{
    prelude::*,
    shared::backend::channels::{ClientChannel, ServerChannel},
};

use crate::{components::*, server::Server, simulation::Simulation};

pub struct Clients {
    first: App,
}

impl Clients {
    pub fn new(simulation: &Simulation) -> Self {
        let mut first = new_app(&simulation.workload);
        first.world_mut().resource_mut::<NextState<ClientState>>().set(ClientState::Connected);
        first.update();
        Self { first }
    }

    /// Takes a tick's messages from the server, and returns their bytes.
    pub fn receive(&mut self, server: &mut Server) -> usize {
        let mut messages = server.app.world_mut().resource_mut::<ServerMessages>();
        let sent: Vec<_> = messages.drain_sent().collect();
        let mut inbox = self.first.world_mut().resource_mut::<ClientMessages>();
        for to_one in sent.chunk_by(|a, b| a.0 == b.0) {
            let (client, mut acks) = (to_one[0].0, Vec::new());
            for (_, channel, message) in to_one {
                if *channel == usize::from(ServerChannel::Mutations) {
                    acks.extend_from_slice(&message[1..3]); // its index follows a byte of flags
                }
                if client == server.clients[0] {
                    inbox.insert_received(*channel, message.clone());
                }
            }
            messages.insert_received(client, ClientChannel::MutationAcks, acks);
        }
        self.first.update();
        self.first.world_mut().resource_mut::<ClientMessages>().drain_sent().for_each(drop);
        sent.iter().map(|(_, _, message)| message.len()).sum()
    }

    /// Compares the first player's world with a search of every entity.
    pub fn check(&mut self, simulation: &Simulation) {
        let (workload, eye) = (&simulation.workload, &simulation.things[0]);
        let mut want = Vec::new();
        for (i, thing) in simulation.things.iter().enumerate() {
            if i64::from(thing.x - eye.x).pow(2) + i64::from(thing.z - eye.z).pow(2) <= i64::from(workload.sight).pow(2) {
                want.push((
                    Place::of(workload, thing),
                    Status::of(thing),
                    workload.is_3d.then(|| Rotation::of(simulation.rotation(thing))),
                    (workload.is_3d && workload.moves(i)).then(|| Velocity::of(thing)),
                    (i == 0).then_some(Ammo(thing.ammo)),
                ));
            }
        }
        let world = self.first.world_mut();
        let mut held = world.query::<(&Place, &Status, Option<&Rotation>, Option<&Velocity>, Option<&Ammo>)>();
        let mut got: Vec<_> = held.iter(world).map(|(p, s, r, v, a)| (*p, *s, r.copied(), v.copied(), a.copied())).collect();
        want.sort();
        got.sort();
        assert_eq!(got, want, "the first player's world");
    }
}
