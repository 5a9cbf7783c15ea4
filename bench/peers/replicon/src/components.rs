//! The replicated components. They hold quantized values, so a change too small to send marks nothing.

use bevy::prelude::*;
use bevy_replicon::{
    bytes::{Buf, Bytes},
    prelude::*,
    shared::replication::registry::ctx::{SerializeCtx, WriteCtx},
};
use serde::{Deserialize, Serialize};

use crate::simulation::{Thing, Workload};

/// All the axes in one number, of which only the bytes that the map needs are sent.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place(u64);

/// The smallest three parts of a quaternion, in ten bits each.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Rotation([u8; 4]);

/// In steps of 0.05 m/s.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Velocity([i8; 3]);

/// The health, and then the kind and the gait. They are one component, since each costs a lookup for every player.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Status(u8, u8);

#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Ammo(pub u16);

const HEIGHT_BITS: u32 = 10;

/// Turns units into centimetres in the 3d form.
fn steps(workload: &Workload, units: i32) -> u64 {
    if workload.is_3d { (units as u64 * 100 + 512) >> 10 } else { units as u64 }
}

fn axis_bits(workload: &Workload) -> u32 {
    steps(workload, workload.side - 1).ilog2() + 1
}

impl Place {
    pub fn of(workload: &Workload, thing: &Thing) -> Self {
        let bits = axis_bits(workload);
        Self(steps(workload, thing.x) | steps(workload, thing.z) << bits | steps(workload, thing.y) << (2 * bits))
    }

    fn rule<const BYTES: usize>() -> RuleFns<Self> {
        RuleFns::new(
            |_: &mut SerializeCtx, place: &Self, message: &mut Vec<u8>| {
                message.extend_from_slice(&place.0.to_le_bytes()[..BYTES]);
                Ok(())
            },
            |_: &mut WriteCtx, message: &mut Bytes| Ok(Self(message.try_get_uint_le(BYTES).map_err(|error| error.to_string())?)),
        )
    }
}

impl Rotation {
    pub fn of(q: [f32; 4]) -> Self {
        let largest = (1..4).fold(0, |best, i| if q[i].abs() > q[best].abs() { i } else { best });
        let scale = (511.0 * std::f32::consts::SQRT_2).copysign(q[largest]);
        let others = (0..4).filter(|&i| i != largest);
        Self(others.fold(largest as u32, |bits, i| bits << 10 | (q[i] * scale + 511.5) as u32).to_le_bytes())
    }
}

impl Velocity {
    pub fn of(thing: &Thing) -> Self {
        Self(thing.velocity.map(|units| ((units * 600 + 512) >> 10) as i8))
    }
}

impl Status {
    pub fn of(thing: &Thing) -> Self {
        Self(thing.health, thing.kind << 2 | thing.gait)
    }
}

/// Makes an app that is a server or a client, and that sends in every update.
pub fn new_app(workload: &Workload) -> App {
    let place_bits = 2 * axis_bits(workload) + if workload.is_3d { HEIGHT_BITS } else { 0 };
    let place_rule = match place_bits.div_ceil(8) {
        ..=3 => Place::rule::<3>(),
        4 => Place::rule::<4>(),
        5 => Place::rule::<5>(),
        6 => Place::rule::<6>(),
        _ => Place::rule::<8>(),
    };
    let plugins = RepliconPlugins.set(RepliconSharedPlugin { auth_method: AuthMethod::None }).set(ServerPlugin::new(PostUpdate));
    let mut app = App::new();
    app.add_plugins((bevy::time::TimePlugin, bevy::state::app::StatesPlugin, plugins))
        .replicate_with(place_rule)
        .replicate::<Rotation>()
        .replicate::<Velocity>()
        .replicate::<Status>()
        .replicate::<Ammo>()
        .finish();
    app
}
