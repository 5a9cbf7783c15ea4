//! Runs a workload from docs/benchmarks.md on bevy_replicon, on one thread, and prints one line of JSON.
//!
//!     cargo run --release -- WORKLOAD [SEED] [TICKS]
//!
//! The last TICKS of the run are timed, after half as many to warm up. Before those, the simulation runs alone.

mod clients;
mod components;
mod server;
mod sight;
mod simulation;

use std::{
    process::ExitCode,
    time::{Duration, Instant},
};

use clients::Clients;
use server::Server;
use simulation::{Simulation, Workload};

const LAST_TICK: usize = 192;

fn main() -> ExitCode {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let workload = args.first().and_then(|name| Workload::named(name));
    let seed = args.get(1).map_or(Ok(1), |text| text.parse());
    let ticks = args.get(2).map_or(Ok(128), |text| text.parse());
    let (Some(workload), Ok(seed), Ok(ticks @ 4..=128), ..=3) = (workload, seed, ticks, args.len()) else {
        eprintln!("usage: replicon-peer-bench arena|royale|mmo|crowd[3d] [SEED] [TICKS, from 4 to 128]");
        return ExitCode::from(2);
    };
    run(&args[0], Simulation::new(workload, seed), ticks);
    ExitCode::SUCCESS
}

fn run(name: &str, mut simulation: Simulation, ticks: usize) {
    let last_untimed = LAST_TICK - ticks;
    let last_alone = last_untimed - ticks / 2;
    for t in 1..=last_alone {
        simulation.tick(t);
    }
    let (mut server, mut clients) = (Server::new(&simulation), Clients::new(&simulation));
    let (mut total, mut worst, mut bytes) = (Duration::ZERO, Duration::ZERO, 0);
    for t in last_alone + 1..=LAST_TICK {
        let start = Instant::now();
        simulation.tick(t);
        server.tick(&simulation, t);
        let took = start.elapsed();
        let sent = clients.receive(&mut server);
        if t > last_untimed {
            (total, worst, bytes) = (total + took, worst.max(took), bytes + sent);
        }
    }
    clients.check(&simulation);
    println!(
        r#"{{"peer":"bevy_replicon","workload":"{name}","ms_per_tick":{},"worst_ms":{},"bytes_per_player_tick":{},"pairs":{}}}"#,
        total.as_secs_f64() * 1e3 / ticks as f64,
        worst.as_secs_f64() * 1e3,
        bytes as f64 / (ticks * simulation.workload.players) as f64,
        server.sight.views.iter().map(Vec::len).sum::<usize>(),
    );
}
